import { randomBytes } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MIB } from '../../src/protocol/limits.ts';
import { Blobs } from '../../src/store/blobs.ts';
import { migrate } from '../../src/store/migrations.ts';
import { Quota } from '../../src/store/quota.ts';
import { openSqlite } from '../../src/store/sqlite.ts';
import { Snapshots } from '../../src/workspace/snapshots/snapshots.ts';
import { diffTrees } from '../../src/workspace/snapshots/trees.ts';
import { writeFiles } from '../support/files.js';
import { scratchFolder } from '../support/scratch.js';

const QUOTA = 4 * MIB;
const [LARGE, SMALL] = [MIB / 4, 3000];

async function openStore(file = join(scratchFolder(), 'test.db')) {
  const db = await openSqlite(file);
  onTestFinished(() => db.destroy());
  await migrate(db);
  const quota = new Quota(db, QUOTA);
  const team = (id) => new Blobs(db, id, quota);
  const sizeOnceClosed = async () => {
    await db.destroy();
    return statSync(file).size;
  };
  return { file, team, blobs: team('t'), sizeOnceClosed };
}

function randomFiles(count, bytes) {
  return Object.fromEntries(
    Array.from({ length: count }, (_, i) => [`${bytes}/${i}`, randomBytes(bytes)]),
  );
}

function project(blobs, files) {
  const root = scratchFolder(files);
  const snapshots = new Snapshots(root, blobs);
  onTestFinished(() => snapshots.close());
  const command = async (change) => {
    const before = await snapshots.take([], undefined, root);
    change();
    return (await snapshots.changesSince(before, [])).changes;
  };
  return { root, snapshots, command };
}

/** Stores several times the quota in snapshots that nothing holds. */
async function churn(blobs) {
  const { root, snapshots } = project(blobs, {});
  for (let round = 0; round < 20; round++) {
    writeFiles(root, { ...randomFiles(2, LARGE), ...randomFiles(30, SMALL) });
    await snapshots.take([]);
  }
  await snapshots.close();
}

async function expectStored(blobs, snapshot, files) {
  const changes = await diffTrees(blobs, undefined, snapshot);
  expect(changes).toHaveLength(Object.keys(files).length);
  for (const { path, after } of changes) {
    expect((await blobs.get(after.hash)).equals(files[path])).toBe(true);
  }
}

test('the database stays under the quota, however much several teams churn', async () => {
  const { team, sizeOnceClosed } = await openStore();
  await Promise.all(['a', 'b', 'c'].map((id) => churn(team(id))));
  expect(await sizeOnceClosed()).toBeLessThan(QUOTA);
});

test('the oldest change sets give way to new ones, within the quota', async () => {
  const { blobs, sizeOnceClosed } = await openStore();
  const { root, command } = project(blobs, {});
  const history = [];
  for (let round = 0; round < 40; round++) {
    history.push(
      await command(() => writeFiles(root, { large: randomBytes(LARGE), code: `${round}` })),
    );
  }
  const [code, large] = history.at(-1);
  expect([large.before.omitted, large.after.omitted]).toEqual([undefined, undefined]);
  expect((await blobs.keep(history[0]))[1].after.omitted).toBe(true);
  expect(String(await blobs.get(code.before.hash))).toBe('38');
  expect(code.after.omitted).toBeUndefined();
  expect(await sizeOnceClosed()).toBeLessThan(QUOTA);
});

test('what was put or is in a change set outlives its snapshots, and the rest does not', async () => {
  const { blobs } = await openStore();
  const { root, snapshots, command } = project(blobs, { log: 'put', edited: 'old', other: 'x' });
  const all = await diffTrees(blobs, undefined, await snapshots.take([]));
  await blobs.put(Buffer.from('put'));
  const [{ after }] = await command(() => writeFiles(root, { edited: 'new' }));
  await snapshots.close();
  await blobs.release(root);
  await churn(blobs);

  expect(String(await blobs.get(after.hash))).toBe('new');
  const gone = (await blobs.keep(all)).filter((change) => change.after.omitted);
  expect(gone.map(({ path }) => path)).toEqual(['other']);
});

test('a hold protects its snapshot across a restart, until it is released', async () => {
  const first = await openStore();
  const files = randomFiles(2100, 20);
  const snapshot = await project(first.blobs, files).snapshots.take([], undefined, 'task');
  await first.sizeOnceClosed();

  const { blobs } = await openStore(first.file);
  await churn(blobs);
  await expectStored(blobs, snapshot, files);
  await blobs.release('task');
  await churn(blobs);
  await expect(blobs.get(snapshot)).rejects.toThrow('no blob');
});

test('eviction takes nothing from a snapshot that is being made, or that returns to old contents', async () => {
  const { blobs } = await openStore();
  const states = [randomFiles(1100, 20), randomFiles(1100, 20)];
  const { root, snapshots } = project(blobs, {});
  const alternate = async () => {
    for (const files of [...states, ...states]) {
      writeFiles(root, files);
      await expectStored(blobs, await snapshots.take([]), files);
    }
  };
  await Promise.all([alternate(), churn(blobs).then(() => churn(blobs))]);
});

test('contents that found no room are stored once there is some', async () => {
  const { blobs } = await openStore();
  const hog = project(blobs, randomFiles(7, LARGE));
  await hog.snapshots.take([]);
  const files = randomFiles(2, LARGE);
  const { root, snapshots, command } = project(blobs, files);
  const remove = (name) => command(() => rmSync(join(root, `${LARGE}/${name}`)));
  expect(await remove(0)).toMatchObject([{ before: { omitted: true }, after: null }]);

  await hog.snapshots.close();
  await churn(blobs);
  await snapshots.take([]);
  const [{ before }] = await remove(1);
  expect((await blobs.get(before.hash)).equals(files[`${LARGE}/1`])).toBe(true);
});
