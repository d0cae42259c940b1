import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitAll } from '../support/lab.js';
import { scratchFolder } from '../support/scratch.js';
import { callerIn } from '../support/tool-calls.js';

async function searcherIn(root, options) {
  const call = await callerIn(root, { role: 'reader', ...options });
  return async (query, more) => (await call('code_search', { query, ...more })).output;
}

const searcherOf = (files, options) => searcherIn(scratchFolder(files), options);

test('a name gives its definition, then its uses by file, and what is left out is counted', async () => {
  const search = await searcherOf({
    'a.js': 'import { total } from "./z.js";\n\n  total(1);\nsubtotal(2);\n',
    'z.js': '// Adds up.\nexport function total(x) {}\n',
  });
  const definition = 'z.js:1-2 total | export function total(x) | Adds up.';
  const uses = 'a.js\n 1: import { total } from "./z.js";\n 3: total(1);';
  expect(await search('total')).toBe(`${definition}\n${uses}\n 4: subtotal(2);`);
  expect(await search('total', { limit: 2 })).toBe(
    `${definition}\n${uses}\n[1 more line, in: a.js (1). limit: 3 shows all.]`,
  );
});

test('a definition is found by any way of naming it, and a function comes before methods', async () => {
  const methods = Array.from({ length: 25 }, (_, at) => [
    `solve${at}.py`,
    `class Solver${at}:\n    def solve(self):\n        solve(solve)\n`,
  ]);
  const search = await searcherOf({
    ...Object.fromEntries(methods),
    'algebra.py': 'def _solve():\n    pass\n\ndef solve():\n    pass\n',
    'utils.js': 'exports.fill = function fill(a) {\n  return a;\n};\n',
    'model.js': 'Model.prototype.fill = function (b) {\n  return b;\n};\n',
  });
  for (const [query, first] of [
    ['solve', 'algebra.py:4-5 solve |'],
    ['algebra.solve', 'algebra.py:4-5 solve |'],
    ['Solver7.solve', 'solve7.py:2-3 Solver7.solve |'],
    ['exports.fill', 'utils.js:1-3 fill |'],
    ['utils.fill', 'utils.js:1-3 fill |'],
    ['Model.fill', 'model.js:1-3 Model.prototype.fill |'],
    ['this.fill', 'model.js:1-3 Model.prototype.fill |'],
    ['other.fill', 'No match'],
  ]) {
    expect.soft((await search(query)).slice(0, first.length), query).toBe(first);
  }
});

test('two words that are a whole line of code give the lines', async () => {
  const search = await searcherOf({ 'a.py': 'import os\n\ndef import_all(os):\n    pass\n' });
  expect(await search('import os')).toBe('a.py\n 1: import os');
});

test('a query is sought as text, or else as a pattern, with smart case', async () => {
  const search = await searcherOf({ f: '\ufeffgetName(a[0])\r\nGETNAME\r\n--force 中文\r\n' });
  for (const [query, output] of [
    ['getname', 'f\n 1: getName(a[0])\n 2: GETNAME'],
    ['getName', 'f\n 1: getName(a[0])'],
    ['getName(', 'f\n 1: getName(a[0])'],
    ['--force', 'f\n 3: --force 中文'],
    ['中文', expect.stringContaining('f\n 3: --force 中文')],
    ['^get\\w+\\(|^nothing', 'f\n 1: getName(a[0])'],
    ['^GET.*E$', 'f\n 2: GETNAME'],
    ['a[0]', expect.stringMatching(/^f\n 1: .*\n\[Found as text/)],
    ['absent(', 'No match in 1 file.'],
    ['a\\nb', expect.stringMatching(/: a match cannot span lines$/)],
    ['absent[', expect.stringContaining('no regular expression: unclosed character class')],
  ]) {
    expect.soft(await search(query), query).toEqual(output);
  }
});

test('words give blocks, a method its calls on any object, and a misspelt name the nearest', async () => {
  const call = await callerIn(
    scratchFolder({
      'cart.py':
        'class Cart:\n    def add_item(self, item):\n        """Puts goods in the basket."""\n',
      'shop.py': '# See add_item.\ndef buy(cart):\n    cart.add_item(1)\n',
    }),
  );
  const search = (query, more) => call('code_search', { query, ...more });
  const place = 'cart.py:2-3 Cart.add_item';
  expect(await search('what puts goods in a basket?', { limit: 1 })).toMatchObject({
    output: `${place} | Puts goods in the basket.`,
    hits: [{ path: 'cart.py', start_line: 2, end_line: 3, name: 'Cart.add_item' }],
  });
  const definition = `${place} | def add_item(self, item) | Puts goods in the basket.`;
  expect((await search('Cart::add_item', { limit: 1 })).output).toBe(
    `${definition}\nshop.py\n 3: cart.add_item(1)\n[1 more line, in: shop.py (1). limit: 2 shows all.]`,
  );
  expect((await search('def add_item')).output).toBe(definition);
  expect((await search('addItems')).output).toContain(`No match in 2 files.\nNearest:\n${place}`);
  expect((await search('an issue\n(with [odd *signs) on goods')).output).toContain(place);
});

test.each([
  ['a plain folder', (root) => root],
  ['a repository', commitAll],
])('in %s, a scope leaves out what is ignored, unless it names that', async (_, prepare) => {
  const names = 'a.ts .github/ci.yml src/b.ts src/c.js src/d.log out/e.ts node_modules/p/f.js';
  const files = Object.fromEntries(names.split(' ').map((name) => [name, 'needle']));
  const search = await searcherIn(prepare(scratchFolder({ ...files, '.gitignore': 'out\n*.log' })));
  for (const [scope, found] of [
    [undefined, '.github/ci.yml a.ts src/b.ts src/c.js'],
    ['src', 'src/b.ts src/c.js'],
    ['src/c.js', 'src/c.js'],
    ['*.ts', 'a.ts src/b.ts'],
    ['src/**/*.{ts,tsx}', 'src/b.ts'],
    ['out', 'out/e.ts'],
    ['node_modules/p', 'node_modules/p/f.js'],
  ]) {
    for (const query of ['needle', 'ne+dle']) {
      const output = await search(query, { scope });
      expect.soft(output.match(/^\S+/gm).sort().join(' '), scope).toBe(found);
    }
  }
  expect(await search('needle', { scope: '*.py' })).toContain('No file matches');
});

test("a worktree's own files are searched, and named from the working folder", async () => {
  const root = scratchFolder({ 'src/a': 'old needle' });
  const folder = scratchFolder({ 'src/a': 'new needle', b: 'needle' });
  const spec = { directory: join(root, 'src'), worktree: { folder, borrowed: [] } };
  expect(await (await searcherIn(root, { spec }))('needle')).toBe(
    '../b\n 1: needle\na\n 1: new needle',
  );
});

test("a project's files do not configure the search", async () => {
  const search = await searcherOf({
    ...{ '.ignore': '*', '.rgignore': '*', '.ripgreprc': '--invert-match' },
    ...{ '--invert-match': '', '-': '', 'a b\nc': 'needle' },
  });
  expect(await search('needle')).toBe('"a b\\nc"\n 1: needle');
});

test('nothing shows that read_file would refuse', async () => {
  const outside = scratchFolder({ f: 'needle' });
  const root = scratchFolder({ 'private/f': 'needle', binary: 'needle\0', '.git/f': 'needle' });
  symlinkSync(outside, join(root, 'folder'));
  symlinkSync(join(outside, 'f'), join(root, 'file'));
  execFileSync('mkfifo', [join(root, 'pipe')]);
  const search = await searcherIn(root, { hide: [join(root, 'private')] });

  expect(await search('needle')).toBe('No match in 0 files.');
  expect(await search('needle', { scope: 'private' })).toContain('hidden from agents');
  for (const scope of ['folder', 'file', 'folder/*', outside]) {
    expect(await search('needle', { scope })).toContain('outside the project');
  }
});

test('a secret is masked, and a right guess at it gets the same answer as a wrong one', async () => {
  const secret = 'q7Zk2Lw9Xv4Rt8Bn';
  const search = await searcherOf({ '.env': `API_TOKEN=${secret}\n`, 'a.js': `f("${secret}")` });
  expect(await search('API_TOKEN=')).toMatch(/^\.env\n 1: API_TOKEN=\[secret:\w{8}\]$/);

  const others = ['', '|\\[secret', '|TOKEN=\\B', '|=.s', '|\\]$', '|"\\W', '|^$', '|\\B"\\)'];
  const guesses = fc.tuple(fc.integer({ min: 2, max: 16 }), fc.constantFrom(...others));
  await fc.assert(
    fc.asyncProperty(guesses, async ([length, other]) => {
      const right = secret.slice(0, length);
      expect(await search(right + other)).toBe(await search(`${right.slice(0, -1)}J${other}`));
    }),
    { numRuns: 30 },
  );
});

test('no pattern hangs it, and floods and large files are reported', async () => {
  const search = await searcherOf({
    trap: `${'a'.repeat(3000)}!`,
    many: 'row\n'.repeat(100_000),
    large: 'row\n'.repeat(1_000_000),
  });
  expect(await search('^(a+)+$', { scope: 'trap' })).toBe('No match in 1 file.');
  expect(await search('a!', { scope: 'trap' })).toMatch(/^trap\n 1: …a{80}a!$/);
  expect(await search('row', { limit: 1 })).toBe(
    'many\n 1: row\n[At least 4,999 more lines, in: many (4999). Narrow the scope: limit goes up to 300.]\n[Too large to search: large]',
  );
});
