import { execFileSync } from 'node:child_process';
import { chmodSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { netChanges } from '../../src/protocol/changes.ts';
import { renderPatch } from '../../src/workspace/changes/patch.ts';
import {
  changesAtPaths,
  MAX_PATH_FILES,
  snapshotPaths,
} from '../../src/workspace/snapshots/paths-snapshot.ts';
import { Snapshots } from '../../src/workspace/snapshots/snapshots.ts';
import { diffTrees } from '../../src/workspace/snapshots/trees.ts';
import { writeFiles } from '../support/files.js';
import { scratchFolder, scratchStore, walkTree } from '../support/scratch.js';

function git(folder, command) {
  const args = ['-c', 'user.name=t', '-c', 'user.email=t@localhost', ...command.split(' ')];
  execFileSync('git', args, { cwd: folder, env: { PATH: process.env.PATH }, stdio: 'pipe' });
}

async function changesBy(files, change, subfolder = '.', gitCommands = []) {
  const { blobs } = (await scratchStore()).team('t');
  const folder = scratchFolder(files);
  for (const command of gitCommands) git(folder, command);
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

const TRACKED = ['a.log', `out/${'long'.repeat(50)}/中.js`, 'out/z.js'];
const filled = (names, text) => Object.fromEntries(names.map((name) => [name, text]));
const ADD = `add --force ${TRACKED.join(' ')}`;

test.each([
  ['an ordinary index', '.', ['init', ADD]],
  ['an index with extended flags', '.', ['init', `${ADD} --intent-to-add`]],
  ['a compressed index', '.', ['init', ADD, 'update-index --index-version 4']],
  ['a split index', '.', ['init', ADD, 'update-index --split-index']],
  ['an index of long hashes', '.', ['init --object-format=sha256', ADD]],
  ['a worktree', 'linked', ['init', ADD, 'add .gitignore', 'commit -m x', 'worktree add linked']],
])('ignored files that git tracks are covered, in %s', async (_, root, commands) => {
  const names = [...TRACKED, 'b.log', 'out/new.js'];
  const files = { '.gitignore': '*.log\nout/', ...filled(names, 'old') };
  const change = (folder) => writeFiles(join(folder, root), filled(names, 'new'));
  expect((await changesBy(files, change, root, commands)).paths).toEqual(TRACKED);
});

test('so are those of a repository above the root, or inside it', async () => {
  const names = ['app/a.log', 'app/lib/b.log', 'app/lib/c.log'];
  const commands = ['init', 'add -f app/a.log', '-C app/lib init', '-C app/lib add b.log'];
  const change = (folder) => writeFiles(folder, filled(names, 'new'));
  const { paths } = await changesBy(
    { '.gitignore': '*.log', ...filled(names, '') },
    change,
    'app',
    commands,
  );
  expect(paths).toEqual(['a.log', 'lib/b.log']);
});

test('a damaged index tracks nothing', async () => {
  const files = { '.git/index': Buffer.from(`DIRC\0\0\0\x04${'\xff'.repeat(200)}`, 'latin1') };
  expect((await changesBy(files, (folder) => writeFiles(folder, { a: '' }))).paths).toEqual(['a']);
});

test.each(['.gitignore', '.git/info/exclude'])(
  'a covered file stays covered when %s comes to name it, even across a restart',
  async (rules) => {
    const { blobs } = (await scratchStore()).team('t');
    const root = scratchFolder({ '.git/HEAD': '', a: '', 'src/b': '', 'src/c': '', 'src/d': '' });
    let snapshots = new Snapshots(root, blobs);
    const changedBy = async (change) => {
      const before = await snapshots.take([], undefined, 'task');
      change();
      const { changes } = await snapshots.changesSince(before, []);
      return changes.map(({ path }) => path).filter((path) => path !== rules);
    };
    const restart = () => {
      snapshots = new Snapshots(root, blobs);
    };

    expect(
      await changedBy(() => writeFiles(root, { [rules]: 'a\nsrc/', a: 'x', 'src/new': '' })),
    ).toEqual(['a']);
    expect(await changedBy(() => rmSync(join(root, 'src/b')))).toEqual(['src/b']);
    restart();
    expect(await changedBy(() => rmSync(join(root, 'src/c')))).toEqual(['src/c']);
    expect(await changedBy(() => restart(writeFiles(root, { 'src/d': 'x' })))).toEqual(['src/d']);
  },
);

test('a file that was made unreadable and then deleted has its content kept', async () => {
  const { blobs } = (await scratchStore()).team('t');
  const root = scratchFolder({ file: 'x' });
  const snapshots = new Snapshots(root, blobs);
  await snapshots.take([]);
  chmodSync(root, 0o755);
  chmodSync(join(root, 'file'), 0);
  // Root can read anything.
  const user = process.geteuid();
  process.seteuid(user || 65534);
  const before = await snapshots.take([]).finally(() => process.seteuid(user));
  rmSync(join(root, 'file'));
  const { changes } = await snapshots.changesSince(before, []);
  expect(String(await blobs.get(changes[0].before.hash))).toBe('x');
});

test('a walk lists files, folders and ignored names', async () => {
  const { blobs } = (await scratchStore()).team('t');
  const root = scratchFolder({ 'a/b': '', 'a/node_modules/c': '', '.git/HEAD': '' });
  const listed = [];
  for await (const [path, { mode }] of walkTree(blobs, await new Snapshots(root, blobs).take([]))) {
    listed.push(`${path} ${mode}`);
  }
  expect(listed).toEqual(['.git ignored', 'a folder', 'a/b 100644', 'a/node_modules ignored']);
});

test('a snapshot of given paths has all that is under them, but for what is excluded', async () => {
  const { blobs } = (await scratchStore()).team('t');
  const inData = ['data/.git/HEAD', 'data/.gitignore', 'data/node_modules/a'];
  const top = scratchFolder(filled([...inData, 'data/secret/key', 'file', 'other'], '*'));
  const at = (...names) => names.map((name) => join(top, name));
  const paths = at('data', 'data/node_modules', 'data/secret/key', 'file', 'new/deep', 'other/x');
  const before = await snapshotPaths(blobs, paths, at('data/secret'), 'call');

  rmSync(join(top, 'data'), { recursive: true });
  writeFiles(top, { file: 'x', other: 'x', 'new/deep': 'x' });
  const changes = await changesAtPaths(blobs, before, at('data/secret'));
  expect(changes.map(({ path }) => path)).toEqual(at(...inData, 'file', 'new/deep'));
  expect(String(await blobs.get(changes[0].before.hash))).toBe('*');
});

test('paths with too many files get no snapshot', async () => {
  const { blobs } = (await scratchStore()).team('t');
  const top = scratchFolder({ file: '' });
  const before = await snapshotPaths(blobs, [top], [], 'call');
  for (let i = 0; i < MAX_PATH_FILES; i++) linkSync(join(top, 'file'), join(top, `${i}`));
  expect(await changesAtPaths(blobs, before, [])).toBeUndefined();
  expect(await snapshotPaths(blobs, [top], [], 'call')).toBeUndefined();
});
