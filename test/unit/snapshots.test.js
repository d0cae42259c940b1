import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { netChanges, renderPatch } from '../../src/workspace/patch.ts';
import { Snapshots } from '../../src/workspace/snapshots/snapshots.ts';
import { diffTrees } from '../../src/workspace/snapshots/trees.ts';
import { writeFiles } from '../support/files.js';
import { scratchFolder, scratchStore } from '../support/scratch.js';

async function changesBy(files, change, subfolder = '.') {
  const { blobs } = (await scratchStore()).team('t');
  const folder = scratchFolder(files);
  const snapshots = new Snapshots(join(folder, subfolder), blobs);
  const before = await snapshots.take([]);
  change(folder);
  const changes = await diffTrees(blobs, before, await snapshots.take([]));
  return { blobs, changes, paths: changes.map(({ path }) => path) };
}

test('the change sets of any run of changes lead from the first state to the last, and back', async () => {
  const { blobs } = (await scratchStore()).team('t');
  // "a" is a file in some states and a folder in others, and all contents have one size.
  const state = fc
    .dictionary(
      fc.constantFrom('a', 'a/b', 'a/c/d', '中 文', '__proto__x'),
      fc.constantFrom('one', 'two', 'six'),
    )
    .map((files) =>
      'a' in files
        ? Object.fromEntries(Object.entries(files).filter(([name]) => !name.startsWith('a/')))
        : { ...files },
    );

  const property = fc.asyncProperty(
    fc.array(state, { minLength: 2, maxLength: 5 }),
    async (states) => {
      const folder = scratchFolder();
      const snapshots = new Snapshots(folder, blobs);
      const [changes, hashes] = [[], []];
      for (const [index, files] of states.entries()) {
        const gone = Object.keys(states[index - 1] ?? {}).filter((name) => !(name in files));
        for (const name of gone) rmSync(join(folder, name));
        if ('a' in files && !states[index - 1]?.a)
          rmSync(join(folder, 'a'), { recursive: true, force: true });
        writeFiles(folder, files);
        hashes.push(await snapshots.take([]));
        if (index > 0) changes.push(...(await diffTrees(blobs, hashes.at(-2), hashes.at(-1))));
      }

      const replay = async (from, side) => {
        const files = { ...from };
        for (const change of netChanges(changes)) {
          if (change[side]) files[change.path] = String(await blobs.get(change[side].hash));
          else delete files[change.path];
        }
        return files;
      };
      expect(await replay(states[0], 'after')).toEqual(states.at(-1));
      expect(await replay(states.at(-1), 'before')).toEqual(states[0]);
    },
  );
  await fc.assert(property, { numRuns: 100 });
});

test('ignore files are honoured at every level, from above the root too', async () => {
  const files = {
    '.git/info/exclude': '*.tmp',
    '.gitignore': '\ufeff*.log\r\n',
    'app/sub/.gitignore': '!keep.log',
  };
  const added = Object.fromEntries(
    ['a.log', 'a.tmp', 'a.js', 'sub/keep.log', 'node_modules/x/y.js', 'sub/.git/HEAD'].map(
      (name) => [name, ''],
    ),
  );
  const { paths } = await changesBy(
    files,
    (folder) => writeFiles(join(folder, 'app'), added),
    'app',
  );
  expect(paths.sort()).toEqual(['a.js', 'sub/keep.log']);
});

test('a change to the ignore rules makes no file seem created or deleted', async () => {
  const files = { '.gitignore': 'was-ignored', 'was-ignored': 'x', 'now-ignored': 'x' };
  const { paths } = await changesBy(files, (folder) =>
    writeFiles(folder, { '.gitignore': 'now-ignored' }),
  );
  expect(paths).toEqual(['.gitignore']);
});

test('a large or binary file is listed without its content, and an empty folder is not', async () => {
  const { blobs, changes } = await changesBy({}, (folder) => {
    writeFiles(folder, { large: 'x'.repeat(5_000_000), binary: Buffer.from([0, 1]) });
    mkdirSync(join(folder, 'empty'));
  });
  expect(changes).toMatchObject([{ path: 'binary' }, { path: 'large', after: { omitted: true } }]);
  expect((await renderPatch(blobs, '/', changes)).match(/Binary files .*differ/g)).toHaveLength(2);
});

test('a folder that a nearer ignore file takes back is seen', async () => {
  const files = { '.gitignore': 'build/', 'pkg/.gitignore': '!build/' };
  const added = { 'build/a': '', 'pkg/build/b': '' };
  expect((await changesBy(files, (folder) => writeFiles(folder, added))).paths).toEqual([
    'pkg/build/b',
  ]);
});
