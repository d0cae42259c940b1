import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Snapshots } from '../../src/workspace/snapshots/snapshots.ts';
import { Watch } from '../../src/workspace/snapshots/watch.ts';
import { writeFiles } from '../support/files.js';
import { has } from '../support/needs.js';
import { scratchFolder, scratchStore, walkTree } from '../support/scratch.js';

const [ALWAYS, NEVER] = [0, Number.POSITIVE_INFINITY];

async function watched(files) {
  const { blobs } = (await scratchStore()).team('t');
  const root = scratchFolder(files);
  const snapshots = new Snapshots(root, blobs, ALWAYS);
  onTestFinished(() => snapshots.close());
  const changedBy = async (change) => {
    const before = await snapshots.take([]);
    await change();
    return (await snapshots.changesSince(before, [])).changes.map(({ path }) => path);
  };
  return { root, blobs, snapshots, changedBy };
}

function watchesOfThisProcess() {
  const infoOf = (descriptor) => {
    const file = `/proc/self/fdinfo/${descriptor}`;
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  };
  return fs.readdirSync('/proc/self/fd').map(infoOf).join('').split('inotify wd:').length - 1;
}

const OPERATIONS = {
  write: (path, _, text) => fs.writeFileSync(path, text),
  append: (path, _, text) => fs.appendFileSync(path, text),
  mkdir: (path) => fs.mkdirSync(path, { recursive: true }),
  fill: (path, _, text) => writeFiles(path, { 'a/b': text, b: text }),
  remove: (path) => fs.rmSync(path, { recursive: true }),
  rename: (path, other) => fs.renameSync(path, other),
  swap: (path, other) => {
    for (const [from, to] of [
      [path, `${path}~`],
      [other, path],
      [`${path}~`, other],
    ])
      fs.renameSync(from, to);
  },
  link: (path, other) => fs.linkSync(path, other),
  symlink: (path, other) => fs.symlinkSync(other, path),
  chmod: (path, _, text) => fs.chmodSync(path, text === 'a' ? 0o755 : 0o700),
  ignore: (path, _, text) => fs.writeFileSync(join(path, '.gitignore'), text),
  exclude: (path, _, text) => writeFiles(path, { '.git/info/exclude': text }),
  oddName: (path, _, text) => fs.writeFileSync(Buffer.from(`${path}/\xff`, 'latin1'), text),
};

describe.runIf(process.platform === 'linux')('a watched project', () => {
  test('has the snapshots that full scans give, whatever happens to its files', async () => {
    const { blobs } = (await scratchStore()).team('t');
    const inside = ['a', 'b', 'a/a', 'a/b', 'b/a', 'a/a/b', '.gitignore', 'node_modules/a'];
    const path = fc.constantFrom(
      '.',
      'out',
      'out/b',
      'root',
      ...inside.map((name) => `root/${name}`),
    );
    const step = fc.tuple(
      fc.constantFrom(...Object.keys(OPERATIONS)),
      path,
      path,
      fc.constantFrom('a', 'b', '*', '!a'),
    );
    const commands = fc.array(fc.array(step, { maxLength: 5 }), { minLength: 4, maxLength: 10 });
    const listed = async (snapshot) => {
      const entries = [];
      for await (const entry of walkTree(blobs, snapshot)) entries.push(entry);
      return entries;
    };

    const property = fc.asyncProperty(commands, async (commands) => {
      const files = ['out/b', 'root/a/a/b', 'root/a/b', 'root/b', 'root/node_modules/c'];
      const top = scratchFolder(Object.fromEntries(files.map((name) => [`top/${name}`, name])));
      const at = (name) => join(top, 'top', name);
      const [quick, full] = [ALWAYS, NEVER].map((from) => new Snapshots(at('root'), blobs, from));
      for (const steps of [[], ...commands]) {
        for (const [operation, path, other, text] of steps) {
          try {
            OPERATIONS[operation](at(path), at(other), text);
          } catch {
            // Many random operations are impossible, or stop halfway.
          }
        }
        const [actual, expected] = [await quick.take([]), await full.take([])];
        if (actual !== expected) expect(await listed(actual)).toEqual(await listed(expected));
        expect(actual).toBe(expected);
      }
      await Promise.all([quick.close(), full.close()]);
    });
    await fc.assert(property, { numRuns: 200 });
  });

  test('holds a watch for each file and folder until it is closed', async () => {
    const { snapshots } = await watched({ a: '', 'b/c': '', 'node_modules/d': '' });
    await snapshots.take([]);
    await expect.poll(watchesOfThisProcess).toBe(4);
    await snapshots.close();
    await expect.poll(watchesOfThisProcess).toBe(0);
  });

  test('sees a write through a hard link that came and went elsewhere', async () => {
    const { root, changedBy } = await watched({ file: 'x' });
    const link = join(scratchFolder(), 'link');
    const paths = await changedBy(() => {
      fs.linkSync(join(root, 'file'), link);
      fs.appendFileSync(link, 'y');
      fs.rmSync(link);
    });
    expect(paths).toEqual(['file']);
  });

  test('sees a write to a file under each of its names', async () => {
    const { root, changedBy } = await watched({ 'a/file': 'x', 'b/other': '' });
    await changedBy(() => fs.linkSync(join(root, 'a/file'), join(root, 'b/link')));
    expect(await changedBy(() => writeFiles(root, { 'b/link': 'y' }))).toEqual([
      'a/file',
      'b/link',
    ]);
  });

  test('reports the old name of a file that a scan met under a new one', async () => {
    const root = scratchFolder({ old: 'x' });
    const watch = await Watch.start(root);
    onTestFinished(() => watch.close());
    watch.add(join(root, 'old'));
    fs.linkSync(join(root, 'old'), join(root, 'new'));
    watch.add(join(root, 'new'));
    expect(watch.changed()).toContain(join(root, 'old'));
  });

  test('trusts no report once its root has become a link', async () => {
    const root = scratchFolder();
    fs.rmdirSync(root);
    fs.symlinkSync(scratchFolder(), root);
    const watch = await Watch.start(root);
    onTestFinished(() => watch.close());
    expect(watch.changed()).toBeUndefined();
  });

  test("sees a change that the kernel's queue had no room for", async () => {
    const { root, changedBy } = await watched({ '.gitignore': '*.log', file: 'x' });
    const room = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
    const paths = await changedBy(() => {
      for (let i = 0; i < room; i++) fs.appendFileSync(join(root, 'a.log'), '.');
      writeFiles(root, { file: 'y' });
    });
    expect(paths).toEqual(['file']);
    expect(await changedBy(() => writeFiles(root, { file: 'z' }))).toEqual(['file']);
  });

  test.runIf(has('python3'))('sees a write to a file that is still mapped', async () => {
    const { root, changedBy } = await watched({ file: 'x' });
    const script = `import mmap; f = open('file', 'r+b'); f.truncate(2); m = mmap.mmap(f.fileno(), 2)
print(flush=True); input(); m[0] = 121; print(flush=True); input()`;
    let writer;
    await changedBy(async () => {
      writer = spawn('python3', ['-c', script], { cwd: root, env: { PATH: process.env.PATH } });
      onTestFinished(() => writer.kill());
      await once(writer.stdout, 'data');
      await setTimeout(60);
    });
    const paths = await changedBy(() => {
      writer.stdin.write('\n');
      return once(writer.stdout, 'data');
    });
    expect(paths).toEqual(['file']);
  });

  test('covers an ignored file once git tracks it', async () => {
    const { root, changedBy } = await watched({ '.gitignore': 'out/', 'out/deep/file': 'x' });
    const git = (...args) =>
      execFileSync('git', args, { cwd: root, env: { PATH: process.env.PATH } });
    git('init', '--quiet');
    expect(await changedBy(() => git('add', '--force', 'out'))).toEqual([]);
    expect(await changedBy(() => fs.rmSync(join(root, 'out'), { recursive: true }))).toEqual([
      'out/deep/file',
    ]);
  });

  test('loses no change to a snapshot that was cancelled, or to others at the same time', async () => {
    const { root, snapshots, changedBy } = await watched({ file: 'x' });
    const paths = await changedBy(async () => {
      writeFiles(root, { file: 'y' });
      await setTimeout(20);
      await expect(snapshots.take([], AbortSignal.abort())).rejects.toThrow('aborted');
      const all = await Promise.all([snapshots.take([]), snapshots.take([]), snapshots.take([])]);
      expect(new Set(all).size).toBe(1);
    });
    expect(paths).toEqual(['file']);
  });

  test('looks again at a path that is no longer excluded', async () => {
    const { root, snapshots } = await watched({ 'a/secret': 'x' });
    const whole = await snapshots.take([]);
    expect(await snapshots.take([join(root, 'a/secret')])).not.toBe(whole);
    expect(await snapshots.take([])).toBe(whole);
  });

  test('has one snapshot for a huge folder, however it came to be', async () => {
    const names = Array.from({ length: 2001 }, (_, i) => `file${i}`);
    const { root, blobs, snapshots, changedBy } = await watched(
      Object.fromEntries(names.map((name) => [name, ''])),
    );
    const changes = {
      file7: () => writeFiles(root, { file7: 'x' }),
      file8: () => fs.rmSync(join(root, 'file8')),
      new: () => writeFiles(root, { new: 'x' }),
    };
    for (const [path, change] of Object.entries(changes)) {
      expect(await changedBy(change)).toEqual([path]);
      expect(await snapshots.take([])).toBe(await new Snapshots(root, blobs, NEVER).take([]));
    }
  });
});
