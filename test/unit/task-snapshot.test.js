import { expect, test } from 'vitest';
import { BUILT_IN } from '../../src/server/definitions.ts';
import { snapshotOf } from '../../src/server/snapshots/progress.ts';
import { end, enter, handWrittenLogs, leave, prompt, reply, toolCall } from '../support/logs.js';

test('the first piece is small for a task of 10,000 events, and holds nothing after its cursor', async () => {
  const { team, task } = await handWrittenLogs();
  const { id, add } = await task('aa', 0);
  const round = (_, i) => [
    ...[enter('code', i + 1), prompt('coder', 'Go on. '.repeat(100))],
    ...[
      reply('coder', 1, { text: `Round ${i + 1}.` }),
      toolCall('read_file', 1),
      leave('code'),
    ].flat(),
  ];
  const [started, executed] = toolCall('run_command', 1, { title: '$ make' });
  await add(1, ...Array.from({ length: 1430 }, round), started);
  const record = await team.records.get(id);
  await add(2, executed, reply('coder', 1, { text: 'Too late.' }));

  const snapshot = await snapshotOf(team, record);
  expect(snapshot).toMatchObject({
    cursor: 10_012,
    earlier: { outcomes: 1410 },
    last_words: 'Round 1430.',
    under_way: [{ title: '$ make' }],
  });
  expect(snapshot.outcomes.at(-1).round).toBe(1430);
  expect(JSON.stringify(snapshot).length).toBeLessThan(5000);
});

test("a retry's snapshot has the plan that it carries on with, and the note", async () => {
  const { team, task } = await handWrittenLogs();
  const pipeline = BUILT_IN.pipelines.get('change');
  const planOf = async ({ id }) => (await snapshotOf(team, await team.records.get(id))).plan;
  const first = await task('aa', 0, { pipeline });
  await first.add(1, enter('plan'), { ...leave('plan'), plan: [{ id: 's1', goal: 'Add it.' }] });
  await first.add(2, enter('code'), end('failed'));
  expect(await planOf(first)).toEqual([{ id: 's1', goal: 'Add it.', status: 'failed' }]);

  const retry = await task('bb', 3, {
    pipeline,
    retry_of: first.id,
    carries_on: true,
    note: 'Use B.',
  });
  await retry.add(4, enter('code'));
  expect(await snapshotOf(team, await team.records.get(retry.id))).toMatchObject({
    plan: [{ status: 'running' }],
    decisions: [{ decision: 'retried', note: 'Use B.' }],
  });
  await retry.add(5, leave('code'));
  expect(await planOf(retry)).toMatchObject([{ status: 'done' }]);
});
