import { type Conversation, freshStart } from '../agents/conversation.ts';
import type { TaskEvent } from '../protocol/events.ts';
import { summarize } from '../protocol/task-record.ts';
import type { TaskLog } from '../store/task-log.ts';
import { bequestOf, takeOver } from '../tools/ledger.ts';
import { foldState } from './fold.ts';
import { testingOfRetry } from './gate/progress.ts';
import { forgiven } from './jobs/job-state.ts';
import { agentsAt, agentsIn, stepNamed } from './pipelines/exits.ts';
import { whereToGoOn } from './pipelines/resumption.ts';
import type { TaskState } from './task-state.ts';

/** A task's state. That of a retry begins with what the task before it had come to. */
export async function loadState(log: TaskLog, taskId: string): Promise<TaskState> {
  const [created, ...events] = await log.read(taskId);
  const fresh = foldState(undefined, created as TaskEvent);
  const { retry_of, carries_on } = fresh.spec;
  const start = retry_of && carries_on ? carryOver(await loadState(log, retry_of), fresh) : fresh;
  return events.reduce(foldState, start);
}

/** The work stays, and every count towards a limit starts again. */
function carryOver(earlier: TaskState, fresh: TaskState): TaskState {
  const { results, lastStep, handover, plan, report, ledger } = earlier;
  const resumeAt = whereToGoOn(earlier, fresh.spec.note !== undefined);
  return {
    ...fresh,
    ...{ results, lastStep, handover, plan, report },
    testing: testingOfRetry(earlier.testing),
    conversations: conversationsFor(earlier, fresh),
    ledger: {
      ...takeOver(ledger, bequestOf(fresh.ledger)),
      job: fresh.ledger.job,
      lingeringSince: undefined,
    },
    jobs: resumeAt === earlier.step ? forgiven(earlier.jobs) : fresh.jobs,
    resumeAt,
    stoppedBy: summarize(earlier.ending?.summary ?? ''),
  };
}

/** An agent that has taken another's place in the pipeline takes over its conversation. */
function conversationsFor(earlier: TaskState, fresh: TaskState): Map<string, Conversation> {
  const { pipeline } = fresh.spec;
  const staying = agentsIn(pipeline);
  const conversations = new Map<string, Conversation>();
  for (const [id, conversation] of earlier.conversations) {
    const [step = ''] =
      Object.entries(earlier.spec.pipeline.steps).find(([, each]) => agentsAt(each).includes(id)) ??
      [];
    const [heir = id] = staying.includes(id) ? [id] : agentsAt(stepNamed(pipeline, step));
    if (!conversations.has(heir))
      conversations.set(heir, { ...freshStart(conversation), replies: 0, window: undefined });
  }
  return conversations;
}
