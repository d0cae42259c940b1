import { foldConversation } from '../agents/conversation.ts';
import type { EventOf, TaskEvent } from '../protocol/events.ts';
import { callsOf } from '../protocol/parts.ts';
import { foldRecord, questionOf, summarize } from '../protocol/task-record.ts';
import { noteInLedger, takeOver } from '../tools/ledger.ts';
import { foldTesting } from './gate/progress.ts';
import { afterEnd, afterStart } from './jobs/job-state.ts';
import { afterRequest } from './requests.ts';
import {
  BETWEEN_STEPS,
  conversationOf,
  newState,
  type OpenCall,
  planUnderWay,
  type StepResult,
  type TaskState,
} from './task-state.ts';

type Change = Partial<TaskState>;

export function foldState(state: TaskState | undefined, event: TaskEvent): TaskState {
  const record = foldRecord(state?.record, event);
  if (!state) return newState(event as EventOf<'task.created'>, record);
  const workMs = state.workMs + record.work_ms - state.record.work_ms;
  return {
    ...state,
    workMs,
    ...effectOf(event, state),
    testing: foldTesting(state, event),
    record,
  };
}

function effectOf(event: TaskEvent, state: TaskState): Change {
  switch (event.type) {
    case 'task.progress': {
      const { step, round } = event;
      return { step, rounds: new Map(state.rounds).set(step, round), resumeAt: undefined };
    }
    case 'step.finished':
      return afterStep(state, event);
    case 'cache.consulted':
      return { cache: event };
    case 'task.stopping': {
      const { status, summary, failure } = event;
      return { ending: state.ending ?? { status, summary, failure } };
    }

    case 'agent.prompted': {
      const { agent, repair } = event;
      return {
        ...tell(state, agent, event),
        ...{ agent, requested: [], stoppedBy: undefined },
        prompts: state.prompts + Number(!repair),
        ledger: takeOver(state.ledger, event),
      };
    }
    case 'history.folded':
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
    case 'tool.executed':
      return afterCall(state, event);
    case 'background.changed':
      return { ledger: { ...noteInLedger(state.ledger, event), lingeringSince: undefined } };
    case 'human.approval.resolved':
      return afterAnswer(state, event);

    case 'child.started':
      return {
        openChildren: [...state.openChildren, event.child_id],
        childCount: state.childCount + Number(!event.job),
        jobs: afterStart(state.jobs, event),
        stoppedBy: undefined,
      };
    case 'child.finished':
      return {
        openChildren: state.openChildren.filter((id) => id !== event.child_id),
        ledger: noteInLedger(takeOver(state.ledger, event.ledger), { changes: event.changed }),
        jobs: afterEnd(state.jobs, event),
        workMs: Math.max(state.workMs, event.work_ms),
      };
    default:
      return {};
  }
}

function afterStep(state: TaskState, result: StepResult): Change {
  const { step, outcome, summary, format, plan } = result;
  const others = [...state.results].filter(([id]) => id !== step);
  const reports = outcome === 'done' && !format && !state.testing.declined;
  return {
    ...BETWEEN_STEPS,
    results: new Map([...others, [step, result]]),
    lastStep: result,
    handover: summary ? result : state.handover,
    plan: plan ? result : planUnderWay(state) ? undefined : state.plan,
    report: reports ? summarize(`${state.report}\n\n${summary}`) : state.report,
  };
}

function afterCall(state: TaskState, event: EventOf<'tool.executed'>): Change {
  const [done, ...calls] = state.calls;
  const { contested } = event;
  const ledger = noteInLedger(state.ledger, event);
  if (done?.intent && done.startedAt) {
    ledger.busy = [...ledger.busy, [done.startedAt, Date.parse(event.time)]];
  }
  const summary = `Another agent was at work on ${contested}, and goes first.`;
  return {
    ...(done?.agent ? tell(state, done.agent, event) : afterRequest(state, event)),
    ...(contested && { ending: state.ending ?? { status: 'cancelled', summary, contested } }),
    calls,
    ledger,
  };
}

function afterAnswer(state: TaskState, event: EventOf<'human.approval.resolved'>): Change {
  const { approval } = state.record;
  if (!approval) return {};
  const { kind, title, reason } = approval;
  const approved = event.decision === 'approved';

  if (kind === 'gate') return { answer: event };
  if (kind === 'tool') {
    const answer = { question: questionOf(approval), approved, note: event.note };
    return withFirstCall(state, { answer });
  }
  if (!approved) {
    const summary = [`${event.by} said no to: ${title}`, event.note, reason].filter(Boolean);
    return { ending: { status: 'failed', summary: summary.join('\n'), failure: 'permanent' } };
  }
  if (kind === 'repeat') return { requested: [] };
  // With calls open, a note would come between them and their results.
  return state.agent && state.calls.length === 0 ? tell(state, state.agent, event) : {};
}

function tell(state: TaskState, agent: string, event: TaskEvent): Change {
  const conversation = foldConversation(conversationOf(state, agent), event);
  return { conversations: new Map(state.conversations).set(agent, conversation) };
}

function withFirstCall({ calls: [first, ...rest] }: TaskState, change: Partial<OpenCall>): Change {
  return first ? { calls: [{ ...first, ...change }, ...rest] } : {};
}
