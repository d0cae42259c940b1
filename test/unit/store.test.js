import { join } from 'node:path';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { follow } from '../../src/store/follow.ts';
import { openSqlite } from '../../src/store/sqlite.ts';
import { Store } from '../../src/store/store.ts';
import { ClaimLost, LogMoved, untilCommitted } from '../../src/store/task-log.ts';
import { creation, scratchFolder, scratchStore } from '../support/scratch.js';

const note = (text) => ({ type: 'agent.prompted', agent: 'coder', text });
const END = { type: 'task.failed', summary: '' };

async function create(team, task_id = 'a1') {
  await team.log.append({ create: { task_id, trace_id: 't' }, drafts: [creation()] });
  return team.records.get(task_id);
}
const add = async (team, ...drafts) =>
  team.log.append({ to: await team.records.get('a1'), drafts });

test('an append holds only if the log is as its writer saw it', async () => {
  const team = (await scratchStore()).team('t');
  const to = await create(team);
  await team.log.append({ to, drafts: [note('first')] });
  await expect(team.log.append({ to, drafts: [note('second')] })).rejects.toThrow(LogMoved);
  expect(await team.log.read('a1', 1)).toMatchObject([{ seq: 2, text: 'first' }]);
});

test('a driver whose task has been claimed by another can no longer write', async () => {
  const team = (await scratchStore()).team('t');
  const to = await create(team);
  const [old, current] = [await team.log.claim('a1'), await team.log.claim('a1')];
  await expect(team.log.append({ to, claim: old, drafts: [note('stale')] })).rejects.toThrow(
    ClaimLost,
  );
  expect(await team.log.append({ to, claim: current, drafts: [note('ok')] })).toMatchObject([
    [{ seq: 2 }],
  ]);
});

test('appends to several tasks commit together or not at all', async () => {
  const team = (await scratchStore()).team('t');
  const [parent, child] = [await create(team), await create(team, 'b1')];
  await add(team, note('moved'));
  await expect(
    team.log.append({ to: child, drafts: [END] }, { to: parent, drafts: [note('woken')] }),
  ).rejects.toThrow(LogMoved);
  expect(await team.records.get('b1')).toEqual(child);
});

test('nothing follows the end of a task', async () => {
  const team = (await scratchStore()).team('t');
  await create(team);
  await add(team, END);
  await expect(add(team, note('late'))).rejects.toThrow('cannot follow');
});

test("a team sees nothing of another's", async () => {
  const store = await scratchStore();
  const [ours, theirs] = [store.team('ours'), store.team('theirs')];
  const to = await create(ours);
  const hash = await ours.blobs.put(Buffer.from([0, 255]));
  const { token, ...info } = await ours.tokens.create('me', 'ci', 'reader');
  await ours.permissions.grant('/project', ['run x'], 'me');
  await ours.permissions.trust('/project', ['reach x'], 'me');

  expect([
    await theirs.log.read('a1'),
    await theirs.records.newest(9),
    await theirs.tokens.list(),
    await theirs.permissions.grants(),
    await theirs.permissions.trustedSettings('/project'),
    await theirs.audit.page({ limit: 9 }),
  ]).toEqual(Array(6).fill([]));
  await theirs.tokens.revoke(info, 'them');
  await expect(theirs.records.get('a1')).rejects.toThrow('No task');
  await expect(theirs.blobs.get(hash)).rejects.toThrow('no blob');
  await expect(theirs.log.append({ to, drafts: [END] })).rejects.toThrow(LogMoved);
  expect(await ours.blobs.get(hash)).toEqual(Buffer.from([0, 255]));
  expect(await store.authenticate(token)).toMatchObject({ teamId: 'ours', role: 'reader' });
});

test('a prefix finds a task only if it is unique', async () => {
  const team = (await scratchStore()).team('t');
  for (const id of ['a1ff', 'a2']) await create(team, id);
  expect((await team.records.get('a1')).task_id).toBe('a1ff');
  await expect(team.records.get('a')).rejects.toThrow('More than one');
});

test('data reopens, and data from a newer version is refused', async () => {
  const file = join(scratchFolder(), 'test.db');
  const first = await Store.open(await openSqlite(file));
  const record = await create(first.team('t'));
  await first.close();
  expect(await (await scratchStore(file)).unfinishedTasks()).toEqual([{ teamId: 't', record }]);

  const db = await openSqlite(file);
  await sql`insert into kysely_migration values ('9999-future', '2099-01-01')`.execute(db);
  await expect(Store.open(db)).rejects.toThrow('newer version');
  await db.destroy();
});

test('a reader that falls far behind misses live text, and no event', async () => {
  const team = (await scratchStore()).team('t');
  await create(team);
  const batches = follow(team, 'a1', 0, new AbortController().signal);
  const items = (await batches.next()).value;

  for (let i = 0; i < 500; i++) {
    for (let j = 0; j < 20; j++)
      team.log.announce({ type: 'message.delta', task_id: 'a1', text: 'x'.repeat(1000) });
    await add(team, note(String(i)));
  }
  await add(team, END);
  for await (const batch of batches) items.push(...batch);

  expect(items.flatMap(({ seq }) => seq ?? [])).toEqual(
    Array.from({ length: 502 }, (_, i) => i + 1),
  );
  expect(items.filter(({ seq }) => !seq).length).toBeLessThan(100);
});

/** Claims a new task, as a driver does. */
async function claimed(team, taskId) {
  return { to: await create(team, taskId), claim: await team.log.claim(taskId) };
}

/** Appends without a pause, for as long as `goOn` says and five seconds at most. */
async function spin(team, { to, claim }, goOn) {
  for (const end = performance.now() + 5000; goOn() && performance.now() < end; to.last_seq++) {
    await team.log.append({ to, claim, drafts: [note('again')] });
  }
}

test('appends that are ready together each succeed or fail alone, and take effect once', async () => {
  const store = await scratchStore();
  const team = store.team('t');
  const [a, b, c] = await Promise.all(['a1', 'b1', 'c1', 'd1'].map((id) => claimed(team, id)));
  const heard = [];
  store.observe(({ task_id }) => heard.push(task_id));
  const pay = ({ to, claim }) => ({
    ...{ to, claim, audit: [{ action: 'paid', user: 'me', task_id: to.task_id }] },
    drafts: [{ type: 'model.called', agent: 'coder', model: 'm', duration_ms: 7, usage: to.usage }],
  });

  const [, ...outcomes] = await Promise.allSettled([
    // The others gather while this one is under way.
    team.log.claim('d1'),
    team.log.append(pay(a)),
    team.log.append(pay(b), pay(a)),
    team.log.append(pay({ ...b, claim: 99 })),
    team.log.append(pay(c)),
  ]);
  expect(outcomes.map(({ value, reason }) => value ?? reason)).toMatchObject([
    [[{ task_id: 'a1', seq: 2 }]],
    expect.any(LogMoved),
    expect.any(ClaimLost),
    [[{ task_id: 'c1', seq: 2 }]],
  ]);
  expect(heard).toEqual(['a1', 'c1']);
  expect([await team.records.get('b1'), await team.log.read('b1', 1)]).toEqual([b.to, []]);
  expect(await team.usage.since('2000-01-01')).toMatchObject([{ calls: 2, duration_ms: 14 }]);
  expect(await team.audit.page({ limit: 9 })).toMatchObject([
    { seq: 1, task_id: 'a1' },
    { seq: 2, task_id: 'c1' },
  ]);
});

test('an append is committed by the time that its driver goes on', async () => {
  const file = join(scratchFolder(), 'test.db');
  const [ours, other] = [await scratchStore(file), await scratchStore(file)];
  const seen = Array.from({ length: 100 }, async (_, i) => {
    const team = ours.team(`t${i % 2}`);
    await team.log.append({ ...(await claimed(team, `a${i}z`)), drafts: [END] });
    return other.team(team.teamId).log.read(`a${i}z`, 1);
  });
  expect((await Promise.all(seen)).flat()).toHaveLength(100);
});

test('a lone append does not wait for others to join it', async () => {
  const team = (await scratchStore()).team('t');
  const hold = await claimed(team, 'a1');
  await setImmediate();
  await setImmediate();
  const turn = setImmediate('the next turn');
  const first = await Promise.race([turn, team.log.append({ ...hold, drafts: [END] })]);
  expect(first).toMatchObject([[END]]);
});

test.each([1, 100])('a task can be stopped while %i append without a pause', async (count) => {
  const team = (await scratchStore()).team('t');
  const ids = Array.from({ length: count }, (_, i) => `a${i + 1}z`);
  const holds = await Promise.all(ids.map((id) => claimed(team, id)));
  let spinning = true;
  const ends = holds.map((hold) => spin(team, hold, () => spinning).catch((error) => error));
  await sleep(20);
  await untilCommitted(async () =>
    team.log.append({ to: await team.records.get('a1z'), drafts: [END] }),
  );
  const end = await ends[0];
  spinning = false;
  await Promise.all(ends);
  expect(end).toBeInstanceOf(LogMoved);
});

test('a driver of a closed store fails, and does not hang', async () => {
  const store = await scratchStore();
  await store.close();
  await expect(store.team('t').log.claim('a1')).rejects.toThrow('destroyed');
});
