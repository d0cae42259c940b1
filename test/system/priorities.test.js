import { expect, test } from 'vitest';
import { freshLab, LabTask, providerOf } from '../support/lab.js';
import { done } from '../support/scripted-model.js';

const WORKERS = 2;
const QUEUED = 200;

test('a P0 task passes 200 queued P2 tasks, pre-empts none, and all of them finish', async () => {
  const lab = freshLab();
  const held = [];
  let holding = true;
  const model = await lab.model(() =>
    holding ? new Promise((resolve) => held.push(() => resolve(done))) : done,
  );
  lab.configure({
    server: { max_running_tasks: WORKERS },
    providers: { lab: providerOf(model) },
    models: { default: 'lab/model' },
  });
  const { client } = await lab.startServer();
  const directory = lab.project();
  const ask = (goal, priority) =>
    client.call('task.create', { goal, priority, directory, pipeline: 'ask' });
  const count = async (status) => (await client.call('task.list', { status, limit: 999 })).length;

  for (let i = 0; i < WORKERS + QUEUED; i++) await ask(`What is routine ${i}?`, 'P2');
  const pressing = new LabTask(lab, (await ask('What is pressing?', 'P0')).task_id);
  await expect.poll(() => held.length).toBe(WORKERS);
  expect(await count('queued')).toBe(QUEUED + 1);

  held[0]();
  await expect.poll(() => held.length).toBe(WORKERS + 1);
  expect(model.requests[WORKERS].raw).toContain('What is pressing?');
  expect(await count('queued')).toBe(QUEUED);

  holding = false;
  for (const release of held) release();
  expect((await pressing.finished()).record.status).toBe('succeeded');
  await expect.poll(() => count('succeeded')).toBe(WORKERS + QUEUED + 1);
  expect(model.requests).toHaveLength(WORKERS + QUEUED + 1);
});
