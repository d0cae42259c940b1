import { ATTACHMENT_REF } from '../agents/briefing.ts';
import { type Conversation, foldConversation, NEW_CONVERSATION } from '../agents/conversation.ts';
import { isOwnChange } from '../protocol/changes.ts';
import type { EventOf, TaskEvent } from '../protocol/events.ts';
import type { ToolCall } from '../protocol/models.ts';
import { callsOf } from '../protocol/parts.ts';
import type { TaskRecord, TaskSpec } from '../protocol/task.ts';
import { foldRecord, questionOf, summarize } from '../protocol/task-record.ts';
import type { ToolIntent, ToolResult } from '../protocol/tools.ts';
import type { GateRequest } from '../tools/gate.ts';
import { type Ledger, newLedger, noteInLedger } from '../tools/ledger.ts';

export type Purpose = EventOf<'call.requested'>['purpose'];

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

/** A call that the server made, with its result. */
export interface Requested extends Pick<OpenCall, 'purpose' | 'check'> {
  /** The state of the files when it began. */
  snapshot?: string;
  result: ToolResult;
}

/** All that is known of a task. It is a pure fold over the task's events. */
export interface TaskState {
  spec: TaskSpec;
  record: TaskRecord;
  /** The step under way. Between steps there is none. */
  step?: string;
  lastStep?: EventOf<'step.finished'>;
  rounds: ReadonlyMap<string, number>;
  conversations: ReadonlyMap<string, Conversation>;
  /** They run one at a time, so the first is the one that events speak of. */
  calls: readonly OpenCall[];
  /** Those of the step under way. */
  requested: readonly Requested[];
  /** How each check that has failed fared before the task's changes. */
  baselines: ReadonlyMap<number, ToolResult>;
  /** Whether checks have failed, and the agent has changed nothing since. */
  declined: boolean;
  /** What has changed the task's files since the step began, so that checks must run again. */
  outdatedBy?: 'check' | 'child';
  ledger: Ledger;
  openChildren: readonly string[];
  childCount: number;
  /** The files that children have changed. */
  childPaths: readonly string[];
  /** The agents' own account of the work, round by round. */
  report: string;
  /** Whether a person has accepted the last step's outcome. */
  accepted?: boolean;
  /** Once set, the task only tidies up. The first reason stands. */
  ending?: { status: 'failed' | 'cancelled'; summary: string };
}

export function foldState(state: TaskState | undefined, event: TaskEvent): TaskState {
  const record = foldRecord(state?.record, event);
  if (state) return { ...state, ...effectOf(event, state), record };

  const spec = event as EventOf<'task.created'>;
  const logs = new Map(spec.attachment && [[ATTACHMENT_REF, spec.attachment.hash]]);
  return {
    spec,
    record,
    rounds: new Map(),
    conversations: new Map(),
    calls: [],
    requested: [],
    baselines: new Map(),
    declined: false,
    ledger: newLedger(Date.parse(event.time), logs),
    openChildren: [],
    childCount: 0,
    childPaths: [],
    report: '',
  };
}

export function stateOf(events: readonly TaskEvent[]): TaskState {
  return events.reduce(foldState, undefined as TaskState | undefined) as TaskState;
}

export function conversationOf(state: TaskState, agent: string): Conversation {
  return state.conversations.get(agent) ?? NEW_CONVERSATION;
}

export function resultOf({ requested }: TaskState, purpose: Purpose, check?: number) {
  return requested.find((call) => call.purpose === purpose && call.check === check)?.result;
}

function effectOf(event: TaskEvent, state: TaskState): Partial<TaskState> {
  switch (event.type) {
    case 'task.progress': {
      const rounds = new Map(state.rounds).set(event.step, event.round);
      return { step: event.step, rounds, accepted: false, outdatedBy: undefined };
    }
    case 'step.finished': {
      const adds = event.outcome === 'done' && !state.declined;
      const report = adds ? summarize(`${state.report}\n\n${event.summary}`) : state.report;
      const declined = state.declined || event.outcome === 'failed';
      return { step: undefined, lastStep: event, requested: [], declined, report };
    }
    case 'task.stopping':
      return { ending: state.ending ?? { status: event.status, summary: event.summary } };

    case 'agent.prompted':
    case 'model.failed':
      return tell(state, event.agent, event);
    case 'message.completed': {
      const calls = callsOf(event.content).map((call) => ({ call, agent: event.agent }));
      return { ...tell(state, event.agent, event), calls };
    }
    case 'call.requested':
      return { calls: [{ call: event.call, purpose: event.purpose, check: event.check }] };
    case 'tool.started':
      return withFirstCall(state, { intent: event.intent, startedAt: Date.parse(event.time) });
    case 'tool.executed': {
      const [done, ...calls] = state.calls;
      const heard = done?.agent ? tell(state, done.agent, event) : afterRequest(state, event);
      const declined = state.declined && !(done?.agent && event.changes?.some(isOwnChange));
      const ledger = noteInLedger(state.ledger, event);
      if (done?.intent && done.startedAt)
        ledger.busy = [...ledger.busy, [done.startedAt, Date.parse(event.time)]];
      return { ...heard, calls, declined, ledger };
    }
    case 'background.changed':
      return { ledger: { ...noteInLedger(state.ledger, event), lingeringSince: undefined } };
    case 'human.approval.resolved':
      return afterAnswer(state, event);

    case 'child.started':
      return {
        openChildren: [...state.openChildren, event.child_id],
        childCount: state.childCount + 1,
      };
    case 'child.finished':
      return {
        openChildren: state.openChildren.filter((id) => id !== event.child_id),
        childPaths: [...state.childPaths, ...event.paths],
        outdatedBy: event.paths.length > 0 ? 'child' : state.outdatedBy,
      };
    default:
      return {};
  }
}

function afterRequest(state: TaskState, result: ToolResult): Partial<TaskState> {
  const { calls, ledger, childPaths, outdatedBy } = state;
  const { purpose, check, intent } = calls[0] ?? {};
  // Unlike an agent's command, one of these that a crash cut off is simply requested again.
  if (result.status === 'interrupted') return {};
  // Once, so that the verdict is on the files as a formatter among the checks has left them.
  if (purpose === 'check' && !outdatedBy && result.changes?.some(isOwnChange)) {
    return { requested: [], outdatedBy: 'check' };
  }
  const snapshot = intent?.kind === 'command' ? intent.snapshot : undefined;
  const requested = [...state.requested, { purpose, check, snapshot, result }];

  const untouched = ledger.changed.size === 0 && childPaths.length === 0;
  if (check === undefined || !(purpose === 'baseline' || untouched)) return { requested };
  return { requested, baselines: new Map(state.baselines).set(check, result) };
}

function afterAnswer(
  state: TaskState,
  event: EventOf<'human.approval.resolved'>,
): Partial<TaskState> {
  const { approval } = state.record;
  if (!approval) return {};
  const { kind, title, reason } = approval;
  const approved = event.decision === 'approved';

  if (kind === 'tool') {
    const answer = { question: questionOf(approval), approved, note: event.note };
    return withFirstCall(state, { answer });
  }
  if (!approved) {
    const summary = [`${event.by} said no to: ${title}`, event.note, reason].filter(Boolean);
    return { ending: { status: 'failed', summary: summary.join('\n') } };
  }
  if (kind === 'checks') return { accepted: true };
  const waiting = [...state.conversations].find(([, { outage }]) => outage);
  return waiting ? tell(state, waiting[0], event) : {};
}

function tell(state: TaskState, agent: string, event: TaskEvent): Partial<TaskState> {
  const conversation = foldConversation(conversationOf(state, agent), event);
  return { conversations: new Map(state.conversations).set(agent, conversation) };
}

function withFirstCall({ calls: [first, ...rest] }: TaskState, change: Partial<OpenCall>) {
  return first ? { calls: [{ ...first, ...change }, ...rest] } : {};
}
