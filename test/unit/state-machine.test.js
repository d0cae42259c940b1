import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from '../../src/orchestration/decide.ts';
import { exitOf } from '../../src/orchestration/gate/checks.ts';
import { verdictOn } from '../../src/orchestration/gate/verdict.ts';
import { foldState, stateOf } from '../../src/orchestration/task-state.ts';
import { callsOf } from '../../src/protocol/parts.ts';
import { isFinished, isLastEvent } from '../../src/protocol/task-record.ts';
import { creation } from '../support/scratch.js';

/**
 * Drives the real `decide` and fold while `choices` play the world: what the model says, how tools
 * end, when the server crashes, and when people answer, cancel or add children. Once the choices
 * run out, the world cooperates.
 */
function simulate(choices) {
  const events = [];
  const effects = [];
  let state;
  let now = 0;
  const pick = (...options) => options[(choices.shift() ?? 0) % options.length];
  const log = (...drafts) => {
    for (const draft of drafts) {
      const event = {
        task_id: 'a1',
        seq: events.length + 1,
        time: new Date(now).toISOString(),
        ...draft,
      };
      events.push(JSON.parse(JSON.stringify(event)));
      state = foldState(state, event);
    }
  };
  const ask = (approval) =>
    log({ type: 'human.approval.required', approval_id: `q${events.length}`, ...approval });
  const endChild = () =>
    log({ type: 'child.finished', child_id: state.openChildren[0], paths: [] });
  const by = { agent: 'coder', model: 'm' };
  const say = (count) => () => {
    const content = Array.from({ length: count }, (_, i) => ({
      type: 'call',
      id: `c${events.length}.${i}`,
      tool: 't',
    }));
    log({ type: 'message.completed', ...by, content });
  };

  const world = {
    append: ({ drafts }) => log(...drafts),
    finish: ({ draft }) => log(draft),
    ask_person: ({ approval }) => ask(approval),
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
      return log({
        type: 'human.approval.resolved',
        by: 'me',
        decision: pick('approved', 'approved', 'rejected'),
      });
    },
    call_model: () =>
      pick(
        ...[say(0), say(1), say(3)],
        () => log({ type: 'model.failed', ...by, retry_at: new Date(now + 1000).toISOString() }),
        () => log({ type: 'model.failed', ...by }),
      )(),
    call_tool({ open: { call, answer } }) {
      const result = (more) =>
        log({ type: 'tool.executed', call_id: call.id, output: '', ...more });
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
    recover_call: ({ open }) =>
      log({ type: 'tool.executed', call_id: open.call.id, status: 'interrupted', output: '' }),
  };

  log(creation());
  for (let turns = 0; !isFinished(state.record.status); turns++) {
    if (turns > 2000) throw new Error('The task does not end.');
    const meddling = (choices.shift() ?? 0) % 40;
    if (meddling === 39 && !state.ending)
      log({ type: 'task.stopping', status: 'cancelled', summary: '' });
    if (meddling >= 36 && !state.ending)
      log({ type: 'child.started', child_id: `k${events.length}` });

    const action = decide(state, now);
    expect(decide(stateOf(events), now)).toEqual(action);
    world[action.kind](action);
  }
  const of = (...types) => events.filter(({ type }) => types.includes(type));
  return { events, effects, of, record: state.record };
}

const always = (check) =>
  fc.assert(
    fc.property(fc.array(fc.nat(119), { maxLength: 150, size: 'max' }), (choices) =>
      check(simulate([...choices])),
    ),
    { numRuns: 150 },
  );

test('a task ends once, with its last event, after all of its children', () => {
  always(({ events, of }) => {
    expect(events.filter(isLastEvent)).toEqual([events.at(-1)]);
    expect(of('child.finished')).toHaveLength(of('child.started').length);
  });
});

test('every call gets exactly one result, and acts at most once', () => {
  always(({ of, effects }) => {
    const calls = of('message.completed', 'call.requested').flatMap(
      (event) => event.call ?? callsOf(event.content),
    );
    expect(of('tool.executed').map(({ call_id }) => call_id)).toEqual(calls.map(({ id }) => id));
    expect(new Set(effects).size).toBe(effects.length);
  });
});

test('work is verified only if the last thing that ran was a check that exited with 0', () => {
  always(({ of, record }) => {
    const last = of('tool.executed', 'message.completed').at(-1);
    const checked = Boolean(last?.call_id?.startsWith('check') && last.exit_code === 0);
    if (record.status !== 'succeeded') return;
    const { verified, detail } = record.verification;
    expect(verified).toBe(checked && !detail.includes('weakened'));
    if (!verified) expect(of('human.approval.required').at(-1).kind).toBe('checks');
  });
});

test('after a cancel nothing more is started, and the task ends as cancelled', () => {
  always(({ events, record }) => {
    const at = events.findIndex(
      ({ type, status }) => type === 'task.stopping' && status === 'cancelled',
    );
    expect(record.status === 'cancelled').toBe(at >= 0);
    const after = at < 0 ? [] : events.slice(at + 1, -1);
    expect(
      after.filter(({ type }) => type !== 'tool.executed' && type !== 'child.finished'),
    ).toEqual([]);
  });
});

test('the simulation reaches every ending', () => {
  const endings = new Set();
  always(
    ({ record }) =>
      void endings.add(`${record.status} ${record.verification?.verified ?? ''}`.trim()),
  );
  expect([...endings].sort()).toEqual(['cancelled', 'failed', 'succeeded false', 'succeeded true']);
});
