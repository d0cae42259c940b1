import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFiles } from '../support/files.js';
import { CHECKOUT, freshLab, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { done, edit, shell, write } from '../support/scripted-model.js';
import {
  approves,
  objects,
  plans,
  promptsOf,
  separateSteps,
  stepOf,
  team,
} from '../support/team.js';

const FILES = { old: 'mine', ...testedBy('cat f1 f2 f3 f4 f5') };
const APPEND = 'echo once >> f2';

/** Like a model, it looks at what an interrupted call has left, and makes it again only if it must. */
function carefully(reply, file) {
  return ({ results }) => {
    const last = results.at(-1);
    if (last === undefined || /Make the call again|no effect/.test(last)) return reply;
    const look = `test -e ${file.name} ${file.stays ? '||' : '&&'} echo no effect`;
    return /interrupted/i.test(last) ? shell(look) : done;
  };
}

const made = (name) => ({ name, stays: true });
const COMMANDS = {
  f2: carefully(shell(APPEND), made('f2')),
  f3: carefully(shell('rm old'), { name: 'old' }),
};

const script = team({
  planner: plans(
    ...separateSteps(5).map((step) =>
      step.id === 's2' ? { ...step, after: ['s1'], check: 'cat f2' } : step,
    ),
  ),
  coder(request) {
    const step = stepOf(request);
    if (!step) return carefully(edit('f1', 'x', 'x reviewed'), made('f1'))(request);
    return (COMMANDS[step] ?? carefully(write(step, 'x'), made(step)))(request);
  },
  reviewer: (request) => (promptsOf(request).length > 1 ? approves : objects('f1', 'Say so.')),
});

async function crashRig() {
  const lab = freshLab();
  const killAt = join(lab.folder, 'kill-at');
  const env = {
    KILL_AT: killAt,
    NODE_OPTIONS: `--require ${join(CHECKOUT, 'test/support/kill-after-event.cjs')}`,
  };
  let server;
  let stored = 0;
  const start = async () => {
    writeFileSync(killAt, '');
    server = lab.spawn(['serve'], { env });
    await expect.poll(() => server.stdout + server.stderr).toContain('http://');
  };
  await start();

  /** Runs the task, with a crash after its nth event, or with none. */
  return async (nth) => {
    const directory = lab.project({ ...FILES, f3: 'x' });
    if (nth) writeFileSync(killAt, String(stored + nth));
    const crash = nth && server.result.then(start);
    const whenUp = (act) =>
      act().catch(async (error) => {
        if (!crash) throw error;
        await crash;
        return act();
      });

    const model = await lab.model(script);
    const request = { pipeline: 'change', directory, idempotency_key: directory };
    const task = await whenUp(() => lab.submit(model, request));
    const isOver = () =>
      whenUp(async () => {
        const { status, approval } = await task.call('task.get');
        if (approval)
          await lab.client.call('approval.resolve', {
            id: approval.approval_id,
            decision: 'approved',
          });
        return /succeeded|failed/.test(status);
      });
    await expect.poll(isOver, { interval: 10 }).toBe(true);
    await crash;

    const tree = (await lab.client.call('task.list', { limit: 20 })).filter(
      ({ root_id }) => root_id === task.id,
    );
    const logs = await Promise.all(
      tree.map(({ task_id }) => lab.client.call('task.events', { task_id })),
    );
    stored += logs.flat().length;
    return {
      events: logs.flat(),
      record: await task.call('task.get'),
      files: readFiles(directory),
    };
  };
}

test.runIf(has('namespaces'))(
  'killed after each event in turn, a change ends with the same files, and nothing runs or is paid for twice',
  async () => {
    const rigs = await Promise.all([crashRig(), crashRig()]);
    const calm = await rigs[0]();
    expect(calm.files).toMatchObject({ f1: 'x reviewed', f2: 'once\n' });
    expect(calm.files.old).toBeUndefined();

    const points = calm.events.map((_, index) => index + 1);
    const check = async (run) => {
      for (let nth = points.shift(); nth; nth = points.shift()) {
        const { events, record, files } = await run(nth);
        const of = (type) => events.filter((event) => event.type === type);
        const callsIn = (type) => of(type).map(({ task_id, call_id }) => `${task_id} ${call_id}`);
        expect({ nth, files, ...record }).toMatchObject({
          nth,
          status: 'succeeded',
          verification: { verified: true },
          model_calls: of('message.completed').length,
          usage: { input_tokens: 100 * of('message.completed').length },
        });
        expect({ nth, files }).toEqual({ nth, files: calm.files });
        expect(callsIn('tool.started')).toEqual([...new Set(callsIn('tool.executed'))]);

        // Only an interrupted call costs more replies, or asks once more.
        const cut = of('tool.executed').filter(({ status }) => status === 'interrupted').length;
        expect(record.model_calls - calm.record.model_calls).toBeLessThanOrEqual(2 * cut);
        expect(of('human.approval.required').length).toBeOneOf([1, 1 + Math.sign(cut)]);
      }
    };
    await Promise.all(rigs.map(check));
  },
  600_000,
);
