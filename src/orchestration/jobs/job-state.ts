import { isOwnChange, pathsOf } from '../../protocol/changes.ts';
import type { EventOf } from '../../protocol/events.ts';
import type { Failure } from '../../protocol/task.ts';

const MAX_CONFLICTS = 3;

/** How a job stands after all of its attempts so far. */
export interface JobState {
  /** A job is `stuck` if only another plan can help. */
  status: 'running' | 'done' | 'due' | 'stuck' | 'failed';
  /** Its last attempt. */
  child_id: string;
  agent: string;
  summary: string;
  outcome?: string;
  failure?: Failure;
  changed: string[];
  /** The files that it wanted while another job held them. */
  contested: string[];
  /** The jobs that were running when it gave way. */
  behind: string[];
  /** Whether it must run by itself, since others' half-done work may have failed its proof. */
  alone: boolean;
  /** The agents that have timed out on it. */
  passedOver: string[];
}

export type JobStates = ReadonlyMap<string, JobState>;

const UNTRIED = {
  summary: '',
  changed: [],
  contested: [],
  behind: [],
  alone: false,
  passedOver: [],
};

export function afterStart(
  jobs: JobStates,
  { job, child_id }: EventOf<'child.started'>,
): JobStates {
  if (!job) return jobs;
  const before = jobs.get(job.id) ?? UNTRIED;
  return new Map(jobs).set(job.id, { ...before, status: 'running', child_id, agent: job.agent });
}

export function afterEnd(jobs: JobStates, event: EventOf<'child.finished'>): JobStates {
  const [id, before] = [...jobs].find(([, { child_id }]) => child_id === event.child_id) ?? [];
  if (!id || !before) return jobs;
  const { summary, outcome, failure } = event;
  const changed = [...new Set([...before.changed, ...pathsOf(event.changed.filter(isOwnChange))])];
  const others = [...jobs].flatMap(([other, { status }]) =>
    status === 'running' && other !== id ? other : [],
  );
  const now = { ...before, summary, outcome, failure, changed, ...remedy(before, event, others) };
  return new Map(jobs).set(id, now);
}

function remedy(
  before: JobState,
  { status, failure, contested: path }: EventOf<'child.finished'>,
  running: string[],
): Partial<JobState> {
  if (status === 'succeeded') return { status: 'done' };
  if (path) {
    const contested = [...before.contested, path];
    return {
      status: contested.length > MAX_CONFLICTS ? 'stuck' : 'due',
      contested,
      behind: running,
    };
  }
  if (failure === 'unproven') return { status: before.alone ? 'stuck' : 'due', alone: true };
  if (failure !== 'timeout') return { status: 'failed' };
  return { status: 'due', passedOver: [...before.passedOver, before.agent] };
}

/** For a retry: what is done stays done, and all else gets another chance. */
export function forgiven(jobs: JobStates): JobStates {
  const again = ({ child_id, agent, changed }: JobState): JobState => {
    return { ...UNTRIED, status: 'due', child_id, agent, changed };
  };
  return new Map([...jobs].map(([id, job]) => [id, job.status === 'done' ? job : again(job)]));
}
