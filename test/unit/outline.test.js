import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { outlineOf } from '../../src/memory/blocks/outline.ts';
import { splitLines } from '../../src/memory/lines.ts';

/** A line that ends in `« kind name length` is where such a block starts. */
const SAMPLES = {
  'a.js': `
const fs = require('fs');
/** Saves it. */ « function Model.prototype.save 5

Model.prototype.save = function (options) {
  const inner = () => 1;
};
exports.load = async (id) => { « function load 3
  return id;
};
export const LIMIT = 3; « value LIMIT 1
const api = { « value api 5
  size: 1,
  get(key) {}, « function api.get 1
  put: (key) => key, « function api.put 1
};
module.exports = {
  parse() {}, « function parse 1
};
export default function () {} « function default 1
app.get('/cart', (request) => {}); « function get /cart 1
describe('cart', () => { « module cart 5
  it('adds up', () => { « function cart.adds up 3
    expect(1).toBe(1);
  });
});`,
  'umd.js': `
(function (root, factory) {
  root.lib = factory();
})(this, function () {
  function first() {} « function first 1
  ${'\n'.repeat(10)}
  class Second {} « class Second 1
});`,
  'a.ts': `
export interface Shape { « type Shape 3
  area(): number; « method Shape.area 1
}
export function pick(a: string): string; « function pick 1
export function pick(a: unknown) {} « function pick 1
@Component({ « class Panel 9
  name: 'panel',
})
export abstract class Panel {
  private size = 1;
  @Input() « method Panel.open 2
  open() {}
  close = () => {}; « method Panel.close 1
}
namespace Tools { « module Tools 3
  export type Id = string; « type Tools.Id 1
}`,
  'a.TSX': 'export const App = memo(() => <p>hi</p>); « function App 1',
  'a.py': `
LIMIT = 3 « value LIMIT 1
@dataclass « class Cart 11
class Cart:
    size = 1
    @property « method Cart.total 7
    def total(
        self,
    ) -> int:
        return len("""
def not_code():
""")
    async def save(self): ... « method Cart.save 1
if WINDOWS:
    def sep(): « function sep 3
        x = 1
        return x`,
  'a.go': `
package cart
// Cart holds items. « class Cart 4
type Cart[T any] struct {
\titems []T
}
func (c *Cart[T]) Add(item T) { « method Cart.Add 5
\ts := \`{
}
\`
}
const (
\tSmall = 1 « value Small 1
\tLarge = 2 « value Large 1
)`,
  'a.rs': `
mod other;
/// A lock. « class Lock 3
#[derive(Debug)]
pub struct Lock<T>(T);
impl<T> fmt::Display for Lock<T> { « class Lock 6
    fn empty() {} « method Lock.empty 1
    fn fmt(&self) { « method Lock.fmt 3
        todo!()
    }
}
trait Wait { « type Wait 3
    fn wait(&self); « method Wait.wait 1
}
macro_rules! ready { () => {}; } « function ready 1
cfg_rt! {
    pub mod task { « module task 3
        pub fn spawn() {} « function task.spawn 1
    }
}
cfg_if::cfg_if! {
    if #[cfg(unix)] {
        fn pipe() {} « function pipe 1
    } else {
        fn handle() {} « function handle 1
    }
}`,
  'A.java': `
public class Cart { « class Cart 11
  int size;
  @Override « method Cart.toString 4
  public String toString() {
    return "}";
  }
  enum State { « type Cart.State 4
    OPEN;
    void close() {} « method Cart.State.close 1
  }
}`,
  'a.h': `
#ifndef A_H
#define A_H
#ifdef __cplusplus
extern "C" {
#endif
#define MAX(a, b) ((a) > (b) ? (a) : (b)) « function MAX 1
typedef struct { int x; } point; « type point 1
static char * « function name_of 5
name_of(int id)
{
  return 0;
}
#ifdef __cplusplus
}
#endif
#endif`,
  'a.cc': `
namespace db { « module db 9
class DB_EXPORT Table { « class db.Table 3
  void Lock() LOCKS_EXCLUDED(mutex_); « method db.Table.Lock 1
};
namespace {
template <typename T> « method db.List.Push 2
T& List<T>::Push(T item) { return item; }
}
}
TEST(Table, Opens) {} « function Table.Opens 1`,
  'a.cs': `
namespace Shop « module Shop 14
{
    public class Cart « class Shop.Cart 11
    {
        public int Size { get; } « value Shop.Cart.Size 1
#if DEBUG
        [Obsolete] « method Shop.Cart.Add 5
        public void Add(int item)
        {
            Size++;
        }
#endif
    }
}`,
  'a.rb': `
module Shop « module Shop 10
  class Cart < Base « class Shop.Cart 8
    class << self
      def build; end « method Shop.Cart.build 1
    end
    private def empty? « method Shop.Cart.empty? 3
      true
    end
  end
end
RSpec.describe Cart do « module Cart 5
  it 'adds' do « function Cart.adds 3
    add
  end
end`,
  'a.php': `
<?php
namespace Shop;
final class Cart « class Cart 7
{
    public function add(int $item): void « method Cart.add 4
    {
        $this->items[] = $item;
    }
}
if (!function_exists('total')) {
    function total() {} « function total 1
}`,
  'a.md': `
# Guide « section Guide 8
## Install « section Guide.Install 4
\`\`\`sh
# not a heading
\`\`\`

使用 « section Guide.使用 2
---`,
  'a.rst':
    '===== « section Guide 7\nGuide\n=====\n\nInstall « section Guide.Install 3\n-------\nRun it.',
  'a.yml': `
name: ci
# When it runs. « section on 4
on:
- push
- tag
jobs: « section jobs 33
  test: « section jobs.test 32${'\n    key: value'.repeat(31)}`,
  'a.json': '{\n  "name": "a",\n  "scripts": { « section scripts 3\n    "test": "t"\n  }\n}',
  'a.toml': 'a = 1\n[tool.lint] « section tool.lint 2\nb = 2\n\n[[bin]] « section bin 2\nc = 3',
  'a.ini': '; The server. « section server 3\n[server]\nport = 1',
  'a.kt': `
data class Cart(val size: Int) { « class Cart 6
    @Test « method Cart.add 4
    override suspend fun <T> add(item: T) {
        if (full) { return }
    }
}
/** « class Till 4
 * Takes money.
 */
class Till internal constructor()`,
  'a.swift': 'extension Cart { « class Cart 3\n  public func add() {} « method Cart.add 1\n}',
  'a.scala': 'object Main: « class Main 2\n  def run(): Unit = go() « method Main.run 1',
  'a.sh': 'set -e\nclean_up() { « function clean_up 3\n  rm x\n}',
  'a.sql': 'CREATE TABLE IF NOT EXISTS "users" « type users 4\n(\n  id int\n);\nSELECT 1;',
  'a.lua':
    'local function add(a) « function add 3\n  return a\nend\nfunction M:go() end « function M.go 1',
  'a.ex': 'defmodule A.B do « module A.B 4\n  def ok?(x) do « function A.B.ok? 2\n  end\nend',
  NOTES: 'type the command below\nobject to it if you must',
};

const textOf = (sample) => sample.replace(/ « .*/g, '');
const namedIn = async (path, text) =>
  (await outlineOf(path, text)).blocks
    .filter(({ kind }) => kind !== 'text')
    .map(({ kind, name, start, end }) => `${start}: ${kind} ${name} ${end - start + 1}`);

test.each(Object.entries(SAMPLES))('finds the blocks of %s', async (path, sample) => {
  const marked = sample
    .split('\n')
    .flatMap((line, at) => (line.includes(' « ') ? `${at + 1}: ${line.split(' « ')[1]}` : []));
  const text = textOf(sample);
  expect(await namedIn(path, text)).toEqual(marked);
  expect(await namedIn(path, `\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(marked);
});

test.each([
  [
    'a.py',
    'def f(\n    a,\n) -> int:\n    """Adds, e.g. sums.\n\n    More."""\n    return a',
    'def f(a) -> int',
    'Adds, e.g. sums.',
  ],
  ['a.py', 'def f():\n    """计算总价。不含税。"""', 'def f()', '计算总价。'],
  [
    'a.js',
    '/**\n * Sends the\n * body\n * @param a\n */\nconst f = (a) => {};',
    'const f = (a) =>',
    'Sends the body',
  ],
  [
    'a.go',
    '// 保存订单，\n// 并通知用户。其余\nfunc F() {\n}',
    'func F()',
    '保存订单，并通知用户。',
  ],
  [
    'a.cs',
    '/// <summary>\n/// Holds <see cref="T"/>.\n/// </summary>\nclass A {}',
    'class A',
    'Holds T.',
  ],
  ['a.c', '/* Copyright 2020 A. */\nint f(void) {}', 'int f(void)', ''],
  [
    'a.py',
    '#: The codes that redirect.\nCODES = (301, 302)',
    'CODES = (301, 302)',
    'The codes that redirect.',
  ],
])('gives a signature and a summary in %s', async (path, text, signature, summary) => {
  expect((await outlineOf(path, text)).blocks.at(-1)).toMatchObject({ signature, summary });
});

test.each([
  [
    'a.py',
    '#!/usr/bin/python\n# Copyright A\n"""Prices of carts. More."""\nX = 1',
    'Prices of carts.',
  ],
  [
    'a.rs',
    '// SPDX-License-Identifier: MIT\n\n//! Timers for tasks.\nfn f() {}',
    'Timers for tasks.',
  ],
  ['a.go', '// Copyright A.\n\n// Package a signs tokens.\npackage a', 'Package a signs tokens.'],
  ['a.js', '/*\n * Licensed under X.\n */\n\nfunction f() {}\nclass B {}', 'f, B'],
  ['a.md', '# Cart\n\n![badge](x)\n\nAdds up [prices](y). More.', 'Cart: Adds up prices.'],
])('sums up %s, never by its licence', async (path, text, summary) => {
  expect((await outlineOf(path, text)).summary).toBe(summary);
});

test.each([
  [
    'a.rb',
    'class A\n  def a\n    <<~SQL\n  end\n    SQL\n  end\n  def b\n  end\nend',
    'A 9, A.a 5, A.b 2',
  ],
  ['a.php', "<?php\nfunction a() {\n  $s = 'a\n}\n';\n}\nfunction b() {\n}", 'a 5, b 2'],
  ['a.py', 'def a():\n  x = \'"\'\n  t = """a\ndef no(): "\n"""\ndef b():\n  pass', 'a 5, b 2'],
  ['a.rs', 'fn a() {\n    if x {\n    y();\n}\n    z();\n}\nfn b() {\n}', 'a 6, b 2'],
  ['a.sh', 'a() {\n  cat <<EOF\nno() {\nEOF\n}\nb() {\n}', 'a 5, b 2'],
  ['a.kt', 'fun a() {\n  val s = """\nfun no() {\n"""\n}\nfun b() {\n}', 'a 5, b 2'],
  ['a.toml', '[a]\nx = """\n[no]\n"""\n[b]\ny = 1', 'a 4, b 2'],
  ['a.md', '# a\n<!--\n# no\n-->\n# b\ntext', 'a 4, b 2'],
])('ends no block in %s at what only looks like its end', async (path, text, expected) => {
  const { blocks } = await outlineOf(path, text);
  const named = blocks.filter(({ name }) => name);
  expect(named.map(({ name, start, end }) => `${name} ${end - start + 1}`).join(', ')).toBe(
    expected,
  );
});

describe('a file that cannot be parsed', () => {
  test('keeps the functions after one that lacks its closing brace', async () => {
    const text =
      'int a() {\n  if (x) {\n    y();\n}\n\nint b() {\n#if X\n  if (z) {\n#endif\n}\n\nint c() {\n}\n';
    const { blocks } = await outlineOf('a.c', text);
    expect(blocks.map(({ name, start }) => `${name} ${start}`)).toEqual(['a 1', 'b 6', 'c 12']);
  });

  test('does not keep the next from being parsed, though it took all memory', async () => {
    const [, next] = await Promise.all([
      outlineOf('A.java', 'a<\n'.repeat(30_000)),
      namedIn('B.java', 'class B {\n  abstract void f();\n}'),
    ]);
    expect(next).toEqual(['1: class B 3', '2: method B.f 1']);
  });

  test('is read by its indentation if it is huge', async () => {
    const text = `def f():\n    return "${'x'.repeat(200)}"\n`.repeat(10_000);
    expect(await namedIn('a.py', text)).toHaveLength(10_000);
  });

  test.each([
    ['minified', 'a.js', 'function a(){return 1};'.repeat(50_000)],
    ['deeply nested', 'a.js', `${'{\n'.repeat(20_000)}${'}\n'.repeat(20_000)}`],
    [
      'deeply indented',
      'a.yml',
      Array.from({ length: 1500 }, (_, i) => `${' '.repeat(i)}a:`).join('\n'),
    ],
  ])('is still covered if it is %s', async (_, path, text) => {
    const { blocks } = await outlineOf(path, text);
    expect([blocks[0].start, blocks.findLast(({ depth }) => depth === 0).end]).toEqual([
      1,
      splitLines(text).length,
    ]);
  });
});

test('blocks nest, keep their order and cover every line, however a file is damaged', async () => {
  const damaged = fc.constantFrom(...Object.entries(SAMPLES)).chain(([path, sample]) => {
    const lines = textOf(sample).split('\n');
    return fc.tuple(fc.constant(path), fc.oneof(fc.subarray(lines), fc.shuffledSubarray(lines)));
  });
  await fc.assert(
    fc.asyncProperty(damaged, async ([path, lines]) => {
      const { blocks } = await outlineOf(path, lines.join('\n'));
      const latest = [];
      for (const block of blocks) {
        const [holder, sibling] = [latest[block.depth - 1], latest[block.depth]];
        expect(block.start).toBeGreaterThan(sibling?.end ?? holder?.start ?? 0);
        expect(block.end).toBeGreaterThanOrEqual(block.start);
        expect(block.end).toBeLessThanOrEqual(holder?.end ?? lines.length);
        latest.splice(block.depth, Infinity, block);
      }
      const covered = (at) => blocks.some(({ start, end }) => start <= at + 1 && at < end);
      expect(lines.filter((line, at) => line.trim() && !covered(at))).toEqual([]);
    }),
    { numRuns: 300 },
  );
});
