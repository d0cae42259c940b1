import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Budgets } from '../../src/protocol/budgets.ts';
import { BUILT_IN } from '../../src/server/definitions.ts';
import { openSqlite } from '../../src/store/sqlite.ts';
import { Store } from '../../src/store/store.ts';
import { readTree } from '../../src/workspace/snapshots/trees.ts';
import { writeFiles } from './files.js';

export function scratchFolder(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'agency-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return writeFiles(folder, files);
}

export async function scratchStore(file = join(scratchFolder(), 'test.db')) {
  const store = await Store.open(await openSqlite(file));
  onTestFinished(() => store.close());
  return store;
}

/** Every file, folder and ignored name in a snapshot. */
export async function* walkTree(blobs, hash, prefix = '') {
  for (const [name, entry] of await readTree(blobs, hash)) {
    yield [prefix + name, entry];
    if (entry.mode === 'folder') yield* walkTree(blobs, entry.hash, `${prefix}${name}/`);
  }
}

/** The first event of a task on the real `solo` pipeline. */
export function creation(more) {
  return {
    type: 'task.created',
    ...{ session_id: 's', root_id: 'a1', user: 'me', entry_point: 'test', intent: 'change' },
    ...{ priority: 'P1', role: 'executor', depth: 0, goal: 'Go.', layout: '' },
    workspace: { root: '/project', directory: '/project' },
    checks: [{ name: 'check', command: 'check', timeout_ms: 1000 }],
    pipeline: BUILT_IN.pipelines.get('solo'),
    agents: Object.fromEntries(
      BUILT_IN.agents.ids.map((id) => [id, { ...BUILT_IN.agents.get(id), routes: [] }]),
    ),
    budgets: Budgets.parse({}),
    ...more,
  };
}
