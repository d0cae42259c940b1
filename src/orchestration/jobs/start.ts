import type { EventDraft } from '../../protocol/events.ts';
import type { TaskAgent } from '../../protocol/task.ts';
import { headline } from '../../protocol/text.ts';
import { newId } from '../../store/hashes.ts';
import type { Append } from '../../store/task-log.ts';
import { stopProcesses } from '../calls.ts';
import { candidatesFor } from '../pipelines/exits.ts';
import { type Drive, ticketFor } from '../runtime.ts';
import type { Job } from './jobs.ts';
import { specOfJob } from './spec.ts';

/** The children and their parent's word of them commit together. */
export async function startJobs(jobs: Job[], drive: Drive): Promise<void> {
  const { runtime, team, journal } = drive;
  if (await stopProcesses(drive)) return;
  const { record, spec, jobs: states } = journal.state;
  const tickets = jobs.map((job) => ({
    job,
    ticket: { ...ticketFor(team, record), taskId: newId() },
  }));
  const started: EventDraft[] = [];
  const children: Append[] = [];

  try {
    for (const { job, ticket } of tickets) {
      const { passedOver = [] } = states.get(job.id) ?? {};
      const left = candidatesFor(job).filter((id) => !passedOver.includes(id));
      const agent = runtime.load.pick(
        ticket,
        left.map((id) => spec.agents[id] as TaskAgent),
      );
      const child = await specOfJob(job, agent, left.length > 1, drive);
      const create = { task_id: ticket.taskId, trace_id: record.trace_id };
      children.push({ create, drafts: [{ type: 'task.created', ...child }] });
      const title = headline(child.goal, 200);
      started.push({ type: 'child.started', child_id: ticket.taskId, job: child.job, title });
    }
    await journal.commit(started, ...children);
  } catch (error) {
    for (const { ticket } of tickets) runtime.load.leave(ticket.taskId);
    throw error;
  }
  for (const { ticket } of tickets) runtime.queue.enqueue(ticket);
}
