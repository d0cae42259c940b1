import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openSqlite } from '../../src/store/sqlite.ts';
import { Store } from '../../src/store/store.ts';
import { retryKey } from '../../src/store/task-records.ts';
import { creation, scratchFolder } from './scratch.js';

export const START = Date.parse('2030-03-10T12:00:00Z');

/** A real store, whose logs and clock a test writes by hand. */
export async function handWrittenLogs() {
  const clock = { now: START };
  const store = await Store.open(
    await openSqlite(join(scratchFolder(), 'test.db')),
    () => clock.now,
  );
  onTestFinished(() => store.close());

  /** Returns how to append to the task's log: `add(ms, ...drafts)`, at `ms` after the start. */
  async function task(name, ms, { teamId = 'team', ...spec } = {}) {
    const { log, records } = store.team(teamId);
    const id = name.padEnd(16, '0');
    const [parent, earlier] = await Promise.all(
      [spec.parent_id, spec.retry_of].map((other) => other && records.get(other)),
    );
    const trace_id = (parent ?? earlier)?.trace_id ?? id.padEnd(32, 'f');
    clock.now = START + ms;
    await log.append(
      {
        create: { task_id: id, trace_id, idempotency_key: earlier && retryKey(earlier.task_id) },
        drafts: [creation({ root_id: parent?.root_id ?? id, ...spec })],
      },
      ...(parent ? [{ to: parent, drafts: [{ type: 'child.started', child_id: id }] }] : []),
    );
    const add = async (at, ...drafts) => {
      clock.now = START + at;
      await log.append({ to: await records.get(id), drafts: drafts.flat() });
    };
    return { id, trace_id, add };
  }
  return { store, team: store.team('team'), task };
}

export const enter = (step, round = 1) => ({ type: 'task.progress', step, round, percent: 0 });
export const leave = (step, outcome = 'done') => ({
  type: 'step.finished',
  step,
  outcome,
  summary: '',
});
export const prompt = (agent, text, more) => ({ type: 'agent.prompted', agent, text, ...more });
export const end = (status, more) => ({ type: `task.${status}`, summary: 'The end.', ...more });

export function reply(agent, duration_ms, { text = 'Done.', model = 'lab/model', ...counts } = {}) {
  const cached = { cache_read_tokens: 0, cache_write_tokens: 0 };
  const usage = { input_tokens: 100, ...cached, output_tokens: 10, cost_usd: 0.25, ...counts };
  return [
    { type: 'model.called', agent, model, usage, duration_ms },
    { type: 'message.completed', agent, model, content: [{ type: 'text', text }] },
  ];
}

export function outage(agent, duration_ms, failure = 'transient') {
  return {
    type: 'model.failed',
    agent,
    model: 'lab/model',
    error: 'HTTP 529',
    failure,
    duration_ms,
  };
}

export function toolCall(tool, duration_ms, { title = tool, ...result } = {}) {
  const call = { call_id: 'call', tool };
  return [
    { type: 'tool.started', ...call, title },
    { type: 'tool.executed', ...call, status: 'ok', output: '', duration_ms, ...result },
  ];
}

/** A plan of 1 s, then coders that each work for 4 s at the same time, then a review of 1 s. */
export async function fanOut(task, coders, turns = 1) {
  const root = await task('aa', 0);
  await root.add(0, enter('plan'), prompt('planner', 'Plan it.'));
  await root.add(1000, reply('planner', 1000), leave('plan'), enter('code'));
  const children = [];
  for (let index = 0; index < coders; index++) {
    const job = { id: `part${index}`, agent: 'coder', kind: 'code' };
    const child = await task(`c${index}f`, 1000, { parent_id: root.id, job });
    await child.add(1000, enter('code'), prompt('coder', `Write part ${index}.`));
    const share = 4000 / turns;
    for (let turn = 1; turn <= turns; turn++) {
      await child.add(1000 + turn * share, reply('coder', share), toolCall('read_file', 0));
    }
    await child.add(5000, leave('code'), end('succeeded'));
    children.push(child);
  }
  await root.add(5000, leave('code'), enter('review'), prompt('reviewer', 'Review it.'));
  await root.add(6000, reply('reviewer', 1000), leave('review', 'approve'), end('succeeded'));
  return { root, children };
}
