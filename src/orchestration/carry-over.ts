import { type Conversation, freshStart } from '../agents/conversation.ts';
import { canEdit } from '../agents/output.ts';
import type { TaskEvent } from '../protocol/events.ts';
import type { Step } from '../protocol/pipelines.ts';
import { summarize } from '../protocol/task-record.ts';
import type { TaskLog } from '../store/task-log.ts';
import { foldState } from './fold.ts';
import { forgiven } from './jobs/standing.ts';
import { agentsIn, stepNamed, targetOf } from './pipelines/exits.ts';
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
export function carryOver(earlier: TaskState, fresh: TaskState): TaskState {
  const { results, lastStep, handover, plan, report, verdict, unchecked, ledger } = earlier;
  const logs = new Map([...fresh.ledger.logs, ...ledger.logs]);
  return {
    ...fresh,
    ...{ results, lastStep, handover, plan, report, verdict, unchecked },
    conversations: conversationsFor(earlier, fresh),
    ledger: { ...ledger, logs, lingeringSince: undefined },
    jobs: forgiven(earlier.jobs),
    resumeAt: earlier.step ?? earlier.resumeAt ?? whereToGoOn(earlier),
    stoppedBy: summarize(earlier.ending?.summary ?? ''),
  };
}

/** An agent that has taken another's place in the pipeline takes over its conversation. */
function conversationsFor(earlier: TaskState, fresh: TaskState): Map<string, Conversation> {
  const [before, now] = [agentsIn(earlier.spec.pipeline), agentsIn(fresh.spec.pipeline)];
  const newcomer = now.find((id) => !before.includes(id));
  return new Map(
    [...earlier.conversations].map(([id, conversation]) => [
      now.includes(id) ? id : (newcomer ?? id),
      { ...freshStart(conversation), replies: 0 },
    ]),
  );
}

/** For a task that stopped between steps. If it had come to an end, whoever last edited goes on. */
function whereToGoOn({ lastStep, results, spec }: TaskState): string | undefined {
  if (!lastStep) return undefined;
  const target = targetOf(stepNamed(spec.pipeline, lastStep.step) as Step, lastStep.outcome);
  if (target && stepNamed(spec.pipeline, target)) return target;
  const edits = [...results.values()]
    .filter(({ agent = '' }) => spec.agents[agent] && canEdit(spec.agents[agent]))
    .sort((a, b) => a.time.localeCompare(b.time));
  return (edits.at(-1) ?? lastStep).step;
}
