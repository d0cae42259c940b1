import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { countTokens } from '../../bench/tokens.js';
import { blocksNamed } from '../../src/memory/blocks/symbols.ts';
import { scratchFolder } from '../support/scratch.js';
import { callerIn } from '../support/tool-calls.js';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join('');
const body = (lines) => times(lines, (i) => `    total += price(${i}) * quantity(${i});\n`);
const method = (name, lines = 20) => `  ${name}(order) {\n${body(lines)}  }\n`;
const LARGE = `class Cart {\n${times(20, (i) => method(`step${i}`))}${method('save', 1)}}
/** Keeps a user. */\nclass User {\n${method('save', 1)}}\n`;

/** Calls as one agent makes them, which remembers what it has seen. */
async function agentWith(files, options) {
  const [root, seen] = [scratchFolder(files), new Map()];
  const caller = await callerIn(root, { seen, ...options });
  async function call(tool, input) {
    const result = await caller(tool, { path: Object.keys(files)[0], ...input });
    if (result.seen) seen.set(result.seen.path, result.seen.hash);
    return result.output;
  }
  return { root, call, read: (input) => call('read_file', input) };
}

test('a large file gives its outline, and a symbol or a range exactly its text', async () => {
  const { read } = await agentWith({ 'a.js': LARGE });
  const outline = await read();
  expect(outline).toMatch(/^\[outline of 451 lines; .*\n1-445 class Cart\n 2-23 step0\(order\)\n/);
  expect(outline).toContain('446-451 class User · Keeps a user.');
  const save = method('save', 1).trimEnd();
  expect(await read({ symbol: 'User#save' })).toBe(`[User.save, lines 448-450 of 451]\n${save}`);
  expect(await read({ line_range: '448-450' })).toBe(`[lines 448-450 of 451]\n${save}`);
  expect(await read({ line_range: '1-', symbol: '' })).toBe(LARGE.trimEnd());

  expect(await read({ symbol: 'Cart' })).toMatch(/^\[outline of Cart; .*"1-445" is all/);
  expect(await read({ symbol: 'save' })).toMatch(
    /ambiguous.*\n442-444 Cart.save\n448-450 User.save$/,
  );
  expect(await read({ symbol: 'save', line_range: '449' })).toContain('[User.save,');
  expect(await read({ symbol: 'saveAll' })).toMatch(/no saveAll. Like it:\n442-444 Cart.save\n/);
  expect(await read({ symbol: 'quantity' })).toContain('"quantity" is on lines 3, 4,');
});

test.each([
  ['save', ['save']],
  ['Model.save', ['Model.save']],
  ['Model.prototype.save', ['Model.prototype.save']],
  ['Model#save', ['Model.prototype.save']],
  ['Model.remove', ['Model.prototype.remove']],
  ['Table::get', ['db.Table.get']],
  ['(*Table).get', ['db.Table.get']],
  ['def remove()', ['Model.prototype.remove']],
  ['REMOVE', ['Model.prototype.remove']],
  ['get', ['db.Table.get', 'Map.get']],
  ['utils.save', ['save']],
  ['ave', []],
])('the symbol %s names %j', (symbol, expected) => {
  const names = [
    'save',
    'Model.save',
    'Model.prototype.save',
    'Model.prototype.remove',
    'db.Table.get',
    'Map.get',
  ];
  const blocks = names.map((name, at) => ({ name, start: at + 1, end: at + 1 }));
  expect(blocksNamed(blocks, symbol).map(({ name }) => name)).toEqual(expected);
});

test('overloads come together, at the lines of the real file though a key is masked', async () => {
  const key = times(3, (i) => `${'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'.repeat(2)}${i}\r\n`);
  const pem = `/*\r\n-----BEGIN PRIVATE KEY-----\r\n${key}-----END PRIVATE KEY-----\r\n*/\r\n`;
  const java = `${pem}class A {\r\n  void f() {}\r\n  void f(int a) {}\r\n}\r\n`;
  const { read } = await agentWith({ 'A.java': java });
  expect(await read({ symbol: 'f' })).toBe(
    '[A.f, lines 9-9 of 11]\n  void f() {}\n[A.f, lines 10-10 of 11]\n  void f(int a) {}',
  );
  expect(await read({ symbol: 'A' })).not.toContain('MIIE');
});

test('the outline of 20,000 lines stays small, whatever their shape', async () => {
  const { read } = await agentWith({
    'flat.py': times(10_000, (i) => `def handle_request_${i}(a):\n    pass\n`),
    'one.js': `class One {\n${times(4000, (i) => method(`m${i}`, 3))}}`,
    'many.js': times(100, (i) => `class C${i} {\n${times(40, (j) => method(`m${j}`, 3))}}\n`),
  });
  const last = { 'flat.py': 'handle_request_9999', 'one.js': 'm3999', 'many.js': 'C99' };
  for (const [path, name] of Object.entries(last)) {
    const outline = await read({ path });
    expect(outline).toContain(name);
    expect(countTokens(outline)).toBeLessThan(1000);
  }
});

test('a small file is read without a parser', async () => {
  const { read } = await agentWith({ 'a.js': 'function f() {\n}\n' }, { indexes: undefined });
  expect(await read()).toBe('function f() {\n}');
});

test.each([{ allowed: ['read_file'] }, { role: 'reader' }])(
  'an agent that cannot edit gets line numbers: %j',
  async (options) => {
    const { read } = await agentWith({ 'a.js': 'function f() {\n\n  g();\n}\n' }, options);
    expect(await read()).toBe('1:function f() {\n\n3:  g();\n}');
  },
);

describe('a large file', () => {
  const replace = { content: 'new\n' };

  test('can be edited after its outline, and not replaced', async () => {
    const { root, read, call } = await agentWith({ 'a.js': LARGE });
    await read();
    await read({ symbol: 'User' });
    expect(await call('write_file', replace)).toContain('you have not read all of a.js');
    await call('edit_file', { edits: [{ old: 'class User', new: 'class Member' }] });
    expect(await call('write_file', replace)).toMatch(/Nothing was written.*line_range "1-"/);
    expect(readFileSync(join(root, 'a.js'), 'utf8')).toBe(
      LARGE.replace('class User', 'class Member'),
    );
  });

  test('can be replaced once it is read to its end, in any number of ranges', async () => {
    const { read, call } = await agentWith({ 'a.js': LARGE });
    await read({ line_range: '1-100' });
    await read({ line_range: '200-' });
    expect(await call('write_file', replace)).toContain('line_range "101-"');
    await read({ line_range: '101-' });
    await read();
    expect(await call('write_file', replace)).toContain('Replaced');
  });
});
