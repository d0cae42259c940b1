import { ATTACHMENT_REF } from '../agents/briefing.ts';
import { type Conversation, NEW_CONVERSATION } from '../agents/conversation.ts';
import type { EventOf } from '../protocol/events.ts';
import type { ToolCall } from '../protocol/models.ts';
import type { PlanStep } from '../protocol/plans.ts';
import type { Failure, TaskRecord, TaskSpec } from '../protocol/task.ts';
import type { ToolIntent, ToolResult } from '../protocol/tools.ts';
import type { GateRequest } from '../tools/gate.ts';
import { type Ledger, newLedger } from '../tools/ledger.ts';
import type { Standings } from './jobs/standing.ts';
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
  jobs: Standings;
  /** What a person said at a gate. */
  answer?: EventOf<'human.approval.resolved'>;
}

/** All that is known of a task. It is a pure fold over the task's events. */
export interface TaskState extends StepState {
  spec: TaskSpec;
  record: TaskRecord;
  rounds: ReadonlyMap<string, number>;
  /** The newest result of each step, of any step, and of any that had something to say. */
  results: ReadonlyMap<string, StepResult>;
  lastStep?: StepResult;
  handover?: StepResult;
  /** The newest plan, until it has been carried out. */
  plan?: PlanStep[];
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

  /** How each check that has failed fared before the task's changes. */
  baselines: ReadonlyMap<number, ToolResult>;
  /** The newest result of the checks, and whether files have changed since they began. */
  verdict?: StepResult;
  unchecked: boolean;
  /** Whether checks have failed, and no agent has changed anything since. */
  declined: boolean;
  /** Whether the pipeline had come to its end when the last step began, and how often it has. */
  closing?: boolean;
  closingChecks: number;
  /** Whether a person has accepted a verdict that is not good. */
  accepted?: boolean;

  /** For a retry: where it goes on, and why the task before it stopped. */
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

export function newState(spec: EventOf<'task.created'>, record: TaskRecord): TaskState {
  const { attachment, assignment, time } = spec;
  const logs = { ...(attachment && { [ATTACHMENT_REF]: attachment.hash }), ...assignment?.logs };
  return {
    ...BETWEEN_STEPS,
    spec,
    record,
    rounds: new Map(),
    results: new Map(),
    conversations: new Map(),
    calls: [],
    ledger: newLedger(Date.parse(time), new Map(Object.entries(logs))),
    openChildren: [],
    childCount: 0,
    workMs: assignment?.work_before_ms ?? 0,
    report: '',
    baselines: new Map(),
    unchecked: false,
    declined: false,
    closingChecks: 0,
  };
}

export function conversationOf(state: TaskState, agent: string): Conversation {
  return state.conversations.get(agent) ?? NEW_CONVERSATION;
}
