import { expect } from 'vitest';
import { decide } from '../../src/orchestration/decide.ts';
import { foldState } from '../../src/orchestration/fold.ts';
import { exitOf } from '../../src/orchestration/gate/checks.ts';
import { verdictOn } from '../../src/orchestration/gate/verdict.ts';
import { NOTHING_SPENT } from '../../src/protocol/spend.ts';
import { isFinished } from '../../src/protocol/task-record.ts';
import { BUILT_IN } from '../../src/server/definitions.ts';
import { creation } from './scratch.js';

const stateOf = (events) => events.reduce(foldState, undefined);

/**
 * Drives the real `decide` and fold while `choices` play the world: what models say, how tools and
 * jobs end, when the server crashes, and when people answer, cancel or add children. Once the
 * choices run out, the world cooperates.
 */
export function simulate(pipeline, choices) {
  const events = [];
  const effects = [];
  let state;
  let now = 0;
  const pick = (...options) => options[(choices.shift() ?? 0) % options.length];
  const log = (...drafts) => {
    for (const draft of drafts) {
      const time = new Date(now).toISOString();
      const event = { task_id: 'a1', seq: events.length + 1, time, ...draft };
      events.push(JSON.parse(JSON.stringify(event)));
      state = foldState(state, event);
    }
  };
  const ask = (approval) =>
    log({ type: 'human.approval.required', approval_id: `q${events.length}`, ...approval });

  const endChild = () => {
    const succeeded = { status: 'succeeded', outcome: 'done' };
    const end = pick(
      ...Array(8).fill(succeeded),
      { status: 'cancelled', contested: pick('a', 'b') },
      { status: 'failed', failure: 'unproven' },
      { status: 'failed', failure: pick('unproven', 'permanent') },
    );
    const changed = pick([], [{ path: 'f' }]);
    const facts = { summary: '', changed, ledger: {}, spend: NOTHING_SPENT, work_ms: 0 };
    log({ type: 'child.finished', child_id: pick(...state.openChildren), ...facts, ...end });
  };

  const plan = () => {
    const ids = ['1', '2', '3', '4', '5', '6'].slice(0, pick(6, 5, 1, 2));
    // Written last to first, so that a step may need one that stands below it.
    const steps = ids.map((id, index) => ({
      id,
      goal: 'Go.',
      files: pick([id], [], ['a'], ['a', 'b']),
      after: index > 0 ? pick([], [], [pick(...ids.slice(0, index))]) : [],
      check: pick(undefined, 'prove'),
    }));
    return { steps: steps.reverse() };
  };
  const answers = {
    planner: plan,
    tester: () => ({ verdict: pick('code', 'fixture') }),
    reviewer: () => ({
      verdict: pick('approve', 'request_changes'),
      findings: [{ file: 'f', message: 'Look.' }],
    }),
  };

  const world = {
    append: ({ drafts }) => log(...drafts),
    finish: ({ draft }) => log(draft),
    ask_person: ({ approval }) => ask(approval),
    open_gate: () => ask({ kind: 'gate' }),
    brief_agent: ({ step }) => log({ type: 'agent.prompted', agent: step.agent, text: '' }),
    start_jobs({ jobs }) {
      for (const { id, agent, files, after } of jobs) {
        const job = { id, agent, files, after };
        log({ type: 'child.started', child_id: `k${events.length}`, job });
      }
    },
    judge_checks({ step }) {
      const failed = exitOf(state.requested[0].result) === 'failed';
      const failures = new Map(failed ? [[0, { old: ['a'], fresh: pick(['b'], ['b'], []) }]] : []);
      log(verdictOn(state, step, { failures, doubts: pick([], [], [], ['weakened']) }));
    },
    stop_children: endChild,
    sleep({ until }) {
      now = until;
    },
    rest() {
      if (!state.record.approval) return endChild();
      const decision = pick('approved', 'approved', 'rejected');
      return log({ type: 'human.approval.resolved', by: 'me', decision });
    },
    call_model({ agent }) {
      const by = { agent: agent.id, model: 'm' };
      const say = (...content) => log({ type: 'message.completed', ...by, content });
      const call = (index) => ({ type: 'call', id: `c${events.length}.${index}`, tool: 't' });
      pick(
        () => say({ type: 'text', text: JSON.stringify(answers[agent.id]?.() ?? 'Done.') }),
        () => say(call(0)),
        () => say(call(0), call(1), call(2)),
        () => say({ type: 'text', text: '{"verdict": "' }),
        () => log({ type: 'model.failed', ...by, retry_at: new Date(now + 1000).toISOString() }),
        () => log({ type: 'model.failed', ...by }),
      )();
    },
    call_tool({ open: { call, answer } }) {
      const result = (more) =>
        log({ type: 'tool.executed', call_id: call.id, output: '', duration_ms: 0, ...more });
      if (answer && !answer.approved) return result({ status: 'refused' });
      if (pick(false, false, false, true)) return ask({ kind: 'tool' });
      log({ type: 'tool.started', call_id: call.id, intent: { kind: 'command' } });
      effects.push(call.id);
      const exit_code = pick(0, 1, 1, 127, 'crash');
      const changes = call.tool === 't' ? pick([{ path: 'f' }], undefined) : undefined;
      if (exit_code !== 'crash')
        return result({ status: exit_code ? 'error' : 'ok', exit_code, changes });
      state = stateOf(events);
    },
    recover_call({ open }) {
      const result = { status: 'interrupted', output: '', duration_ms: 0 };
      log({ type: 'tool.executed', call_id: open.call.id, ...result });
    },
  };

  log(creation({ pipeline: BUILT_IN.pipelines.get(pipeline) }));
  for (let turns = 0; !isFinished(state.record.status); turns++) {
    if (turns > 2000) throw new Error('The task does not end.');
    const meddling = (choices.shift() ?? 0) % 120;
    if (meddling === 119 && !state.ending)
      log({ type: 'task.stopping', status: 'cancelled', summary: '' });
    if (meddling >= 115 && !state.ending)
      log({ type: 'child.started', child_id: `k${events.length}` });

    const action = decide(state, now);
    expect(decide(stateOf(events), now)).toEqual(action);
    world[action.kind](action);
  }
  const of = (...types) => events.filter(({ type }) => types.includes(type));
  return { events, effects, of, record: state.record };
}
