import { ATTACHMENT_REF, ISSUE_REF } from '../agents/briefing.ts';
import { type Conversation, NEW_CONVERSATION } from '../agents/conversation.ts';
import type { EventOf } from '../protocol/events.ts';
import type { ToolCall } from '../protocol/models.ts';
import type { PlanStep } from '../protocol/plans.ts';
import type { Failure, TaskRecord, TaskSpec } from '../protocol/task.ts';
import type { ToolIntent } from '../protocol/tools.ts';
import type { GateRequest } from '../tools/gate.ts';
import { type Ledger, ledgerOfJob, newLedger } from '../tools/ledger.ts';
import { type Testing, UNTESTED } from './gate/progress.ts';
import type { JobStates } from './jobs/job-state.ts';
import { carriesOutPlan, stepNamed } from './pipelines/exits.ts';
import type { Purpose, Requested } from './requests.ts';

/** A call that has no result yet. */
export interface OpenCall {
  call: ToolCall;
  /** Who made the call. The server's own calls have a purpose instead. */
  agent?: string;
  purpose?: Purpose;
  check?: number;
  /** Set once the call has begun to act. */
  intent?: ToolIntent;
  startedAt?: number;
  answer?: GateRequest['answer'];
}

export type StepResult = EventOf<'step.finished'>;

/** What is known only for as long as one step lasts. */
interface StepState {
  /** Between steps there is none. */
  step?: string;
  /** The agent at work, and how often it has been given something to do. */
  agent?: string;
  prompts: number;
  requested: readonly Requested[];
  /** Whether the checks have started over because one of them changed the task's files. */
  reformatted: boolean;
  jobs: JobStates;
  /** What a person said at a gate. */
  answer?: EventOf<'human.approval.resolved'>;
}

/** All that is known of a task. It is a pure fold over the task's events. */
export interface TaskState extends StepState {
  spec: TaskSpec;
  record: TaskRecord;
  rounds: ReadonlyMap<string, number>;
  /** The newest result of each step, oldest first; that of any step; and the last that said anything. */
  results: ReadonlyMap<string, StepResult>;
  lastStep?: StepResult;
  handover?: StepResult;
  /** The result with the newest plan, until it has been carried out. */
  plan?: StepResult;
  conversations: ReadonlyMap<string, Conversation>;
  /** They run one at a time, so the first is the one that events speak of. */
  calls: readonly OpenCall[];
  ledger: Ledger;
  openChildren: readonly string[];
  childCount: number;
  /** The time of work along the longest path through the task and its children. */
  workMs: number;
  /** The agents' own account of the work, round by round. */
  report: string;
  testing: Testing;
  cache?: Pick<EventOf<'cache.consulted'>, 'key' | 'hit'>;

  /** For a retry: where it goes on, and why it had stopped, until an agent has heard that. */
  resumeAt?: string;
  stoppedBy?: string;
  /** Once set, the task only tidies up. The first reason stands. */
  ending?: Ending;
}

export interface Ending {
  status: 'failed' | 'cancelled';
  summary: string;
  failure?: Failure;
  /** The file for which a job gives way to a sibling. */
  contested?: string;
}

export const BETWEEN_STEPS: StepState = {
  step: undefined,
  agent: undefined,
  prompts: 0,
  requested: [],
  reformatted: false,
  jobs: new Map(),
  answer: undefined,
};

export function newState(created: EventOf<'task.created'>, record: TaskRecord): TaskState {
  const { task_id, seq, type, time, trace_id, ...spec } = created;
  const { attachment, issue, assignment } = spec;
  const logs = new Map(attachment && [[ATTACHMENT_REF, attachment.hash]]);
  if (issue) logs.set(ISSUE_REF, issue.hash);
  return {
    ...BETWEEN_STEPS,
    spec,
    record,
    rounds: new Map(),
    results: new Map(),
    conversations: new Map(),
    calls: [],
    ledger: assignment
      ? ledgerOfJob(assignment.ledger, task_id)
      : newLedger(Date.parse(time), logs),
    openChildren: [],
    childCount: 0,
    workMs: assignment?.work_before_ms ?? 0,
    report: '',
    testing: UNTESTED,
  };
}

/** The plan's steps, if the step under way is to carry one out. */
export function planUnderWay({ spec, step = '', plan }: TaskState): PlanStep[] | undefined {
  return carriesOutPlan(stepNamed(spec.pipeline, step)) ? plan?.plan : undefined;
}

export function conversationOf(state: TaskState, agent: string): Conversation {
  return state.conversations.get(agent) ?? NEW_CONVERSATION;
}
