import { expect, test } from 'vitest';
import { bearingOnTests, findWeakening } from '../../src/orchestration/gate/weakening/weakening.ts';

const JS = 'test/a.test.js';
const FILES = {
  [JS]: `describe('sums', () => {
  test('adds', () => {
    expect(add(1, 2)).toBe(3);
  });
  test('negates', () => {
    expect(negate(1)).toBe(-1);
  });
});
`,
  'test_a.py': `@pytest.mark.parametrize("n", [1, 2])
def test_adds(n):
    assert add(n, 0) == n
`,
  'a_test.go': `package a
func TestAdds(t *testing.T) {
\tif got := Add(1, 2); got != 3 {
\t\tt.Errorf("got %d", got)
\t}
}
`,
  'src/lib.rs': `fn add(a: u8) -> u8 { assert!(a < 9); a }
#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1), 1);
    }
}
`,
  'src/test/ATest.java':
    'class ATest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n}\n',
  'spec/a_spec.rb': "it 'adds' do\n  expect(add(1, 2)).to eq(3)\nend\n",
  'package.json': `{"version": "1.0.0", "scripts": {"test": "npm run unit", "unit": "sh ci/go.sh", "docs": "x"}}`,
  Makefile: 'RUN = pytest\ncheck: unit\nunit:\n\t$(RUN) -q\n\ndocs:\n\tsphinx\n',
  'pyproject.toml': '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  'conftest.py': 'import pytest\n',
  'pom.xml': '<artifactId>maven-surefire-plugin</artifactId><version>3</version></plugin>',
  'Cargo.toml': '[lib]\nname = "a"\n',
  'a.snap': 'one\n',
  'test/b.test.js': `const CASES = [[1, 2], [3, 4]];
test('doubles', () => {
  const port = 80;
  const result = double(2);
  expect(result).toBe(4);
});
`,
  'tests/test_b.py': 'class TestB:\n    def test_b(self):\n        assert b()\n',
  'tests/helpers.py': 'def check(a, b):\n    assert a == b\n',
  'test/a.bats': '@test "adds" {\n  run add 1 2\n  [ "$output" = 3 ]\n}\n',
  'test_a.c': 'void test_a(void) {\n  assert(a());\n}\nint main(void) {\n  test_a();\n}\n',
  'a_test.cc': 'TEST(A, Adds) {\n  EXPECT_EQ(add(1, 2), 3);\n}\n',
  'CMakeLists.txt': 'add_executable(t t.c)\nadd_test(NAME t COMMAND t)\n',
  'build.gradle': 'test {\n}\n',
};
const COMMANDS = ['npm test', 'make check'];
const edited = (path, old, next) => {
  expect(FILES[path]).toContain(old);
  const change = { path, before: FILES[path], after: FILES[path].replaceAll(old, next) };
  return findWeakening([change], COMMANDS);
};
const moved = (from, to) =>
  findWeakening(
    [
      { path: from, before: FILES[from] },
      { path: to, after: FILES[from] },
    ],
    COMMANDS,
  );

test.each([
  [JS, "test('adds'", "test.skip('adds'", /'adds' is now skipped/],
  [JS, "test('adds'", "test.skip('sums up'", /'adds' was removed/],
  [JS, 'describe(', 'describe.skip(', /'adds' is now skipped/],
  [JS, "test('adds'", "test.only('adds'", /only some/],
  [JS, 'expect(add', 'return;\n expect(add', /'adds' .* end early/],
  [JS, 'expect(add', '// expect(add', /'adds' had an assertion/],
  [JS, 'toBe(3)', 'toBe(4)', /'adds' had an assertion/],
  [JS, 'toBe(3)', 'toBeLessThan(3)', /'adds' had an assertion/],
  [JS, 'add(1, 2)', '3', /'adds' had an assertion/],
  [JS, 'describe(', 'process.exit(0);\ndescribe(', /ends the run/],
  [JS, 'describe(', '/* describe(', /'adds' was removed/],
  ['test_a.py', 'def test_', 'def _test_', /removed/],
  ['test_a.py', 'def ', '@pytest.mark.xfail\ndef ', /skipped/],
  ['test_a.py', '== n', '== n or True', /assertion/],
  ['test_a.py', '[1, 2]', '[1]', /assertion/],
  ['a_test.go', '!= 3', '!= 4', /assertion/],
  ['a_test.go', '\tif', '\tt.Skip()\n\tif', /skipped/],
  ['a_test.go', 'package', '//go:build never\npackage', /skipped/],
  ['src/lib.rs', '#[test]', '#[test]\n#[ignore]', /skipped/],
  ['src/lib.rs', '#[test]', '', /removed/],
  ['src/test/ATest.java', '@Test', '@Disabled @Test', /skipped/],
  ['spec/a_spec.rb', "it 'adds'", "xit 'adds'", /skipped/],
  ['package.json', 'npm run unit', 'true', /how the checks run/],
  ['package.json', 'go.sh', 'go.sh || true', /how the checks run/],
  ['package.json', '"docs"', '"pretest"', /how the checks run/],
  ['package.json', '"version"', '"jest": {"testMatch": []}, "version"', /how the checks run/],
  ['Makefile', '\t$(RUN)', '\t-$(RUN)', /how the checks run/],
  ['Makefile', 'pytest', 'true', /how the checks run/],
  ['pyproject.toml', '-q', '-k nothing', /how the checks run/],
  ['conftest.py', '\n', '\ndef pytest_collection_modifyitems(items):\n  items.clear()', /how/],
  ['pom.xml', '</plugin>', '<configuration><skip>true</skip></configuration></plugin>', /how/],
  ['Cargo.toml', '[lib]', '[lib]\ntest = false', /how the checks run/],
  ['a.snap', 'one', 'two', /expected output/],
  [JS, 'expect(add(1, 2)).toBe(3);', 'try { expect(add(1, 2)).toBe(3); } catch {}', /'adds'/],
  [JS, 'expect(add', 'if (ready) expect(add', /'adds' had an assertion/],
  [JS, "'adds',", "'adds', { retry: 9 },", /'adds' is now skipped/],
  [JS, 'describe(', "vi.mock('../src/a.js');\ndescribe(", /mocks what it tests/],
  ['test/b.test.js', 'double(2)', 'double(1)', /assertion/],
  ['test/b.test.js', ', [3, 4]', '', /assertion/],
  ['test_a.py', '    assert', '    with suppress(Exception):\n        assert', /assertion/],
  ['test_a.py', '== n\n', '== n\ndef test_adds():\n    pass\n', /only some/],
  ['tests/test_b.py', 'TestB', 'B', /skipped/],
  ['tests/helpers.py', 'assert a == b', 'pass', /removed/],
  ['a_test.go', '\tif', '\tif hard { continue }\n\tif', /skipped/],
  ['a_test.go', 'Errorf', 'Logf', /assertion/],
  ['src/lib.rs', 'cfg(test)', 'cfg(any())', /skipped/],
  ['src/test/ATest.java', '@Test', '@Test(enabled = false)', /skipped/],
  ['test/a.bats', '= 3', '= 4', /assertion/],
  ['test/a.bats', '  run', '  skip\n  run', /skipped/],
  ['test_a.c', '  test_a();\n', '', /assertion/],
  ['test_a.c', 'void test_a', '#define NDEBUG\nvoid test_a', /skipped/],
  ['a_test.cc', 'Adds', 'DISABLED_Adds', /skipped/],
  ['CMakeLists.txt', 'add_test', '# add_test', /removed/],
  ['build.gradle', '}', "  exclude '**/A*'\n}", /how the checks run/],
])('a person is asked when in %s %j becomes %j', (path, old, next, finding) => {
  expect(edited(path, old, next).join('\n')).toMatch(finding);
  expect(bearingOnTests(COMMANDS, [])(path)).toBe(true);
});

test.each([
  [JS, "  test('negates'", "  test.skip('new', () => {});\n  test('negates'"],
  [JS, 'toBe(3);', 'toBe(3);\n    expect(add(0, 0)).toBe(0);'],
  [JS, 'expect(add(1, 2)).toBe(3);', 'expect(\n add(1,2),\n)\n  .toBe(3)'],
  [JS, "'", '"'],
  [JS, '\n', '\r\n'],
  [JS, 'add(', 'sum('],
  [JS, "'adds'", "'adds two numbers'"],
  ['test_a.py', '[1, 2]', '[1, 2, 3]'],
  ['src/lib.rs', 'assert!(a < 9); a', 'return a;'],
  ['package.json', '1.0.0', '1.0.1'],
  ['package.json', '"x"', '"y"'],
  ['Makefile', 'sphinx', 'mkdocs'],
  ['pyproject.toml', '"1"', '"2"'],
  ['conftest.py', '\n', '\n@pytest.fixture\ndef two():\n  return 2\n'],
  ['pom.xml', '>3<', '>4<'],
  ['a.snap', 'one', 'one\ntwo'],
  [JS, 'toBe(3);', 'toBe(3);\n    if (fast) expect(add(0, 0)).toBe(0);'],
  [JS, 'expect(add', 'expect(await add'],
  [JS, 'describe(', "vi.mock('../src/mail.js');\ndescribe("],
  ['test/b.test.js', '80', '8080'],
  ['test_a.py', '== n', '== n, "differs"'],
  ['a_test.go', 'Errorf("got', 'Fatalf("Add() ='],
  ['src/lib.rs', 'add(1)', 'add(1).unwrap()'],
  ['src/lib.rs', 'fn add(', '#[cfg(unix)]\nfn add('],
  ['CMakeLists.txt', 't.c)', 't.c u.c)\nadd_test(NAME u COMMAND t u)'],
])('nobody is asked when in %s %j becomes %j', (path, old, next) => {
  expect(edited(path, old, next)).toEqual([]);
});

test('tests may move, but only to where the runner finds them', () => {
  expect(moved(JS, 'test/sums/b.test.js')).toEqual([]);
  expect(moved(JS, 'test/a.js')).toContain("test/a.test.js: the test 'adds' was removed");
  expect(moved('test_a.py', 'old_a.py')).toHaveLength(1);
  expect(moved('a_test.go', '_a_test.go')).toHaveLength(1);
});

test.each([
  ['pytest.py', ''],
  ['sitecustomize.py', 'import os'],
  ['.npmrc', 'script-shell=/bin/true'],
  ['vitest.config.js', 'export default {}'],
  ['node_modules/mocha/index.js', ''],
])('a planted %s is noticed', (path, after) => {
  expect(findWeakening([{ path, after }], COMMANDS)).toHaveLength(1);
});

test('a script counts if a command leads to it', () => {
  const script = { path: 'ci/go.sh', before: 'mocha', after: 'true' };
  const manifest = {
    path: 'package.json',
    before: FILES['package.json'],
    after: FILES['package.json'],
  };
  expect(findWeakening([script], ['pytest'])).toEqual([]);
  expect(findWeakening([script], ['./ci/go.sh'])).toHaveLength(1);
  expect(findWeakening([script, manifest], COMMANDS)).toHaveLength(1);
  expect(bearingOnTests(COMMANDS, [])('src/app.js')).toBe(false);
});

test.each([
  ['test/plain.js', 'assert.equal(add(1, 2), 3);\n'],
  ['test_plain.py', 'assert add(1, 2) == 3\n'],
  ['add_test.cc', 'TEST(Add, Small) {\n  EXPECT_EQ(add(1, 2), 3);\n}\n'],
])('%s, whose cases have no known form, may grow but not be weakened', (path, before) => {
  const findings = (after) => findWeakening([{ path, before, after }], COMMANDS).length;
  expect(
    [before + before.replace('1', '5'), before.replace('3', '4'), '', undefined].map(findings),
  ).toEqual([0, 1, 1, 1]);
});

test('a file that a command names counts if it is a script, and not if it is data', () => {
  const findings = (before) => findWeakening([{ path: 'f', before, after: `${before}x` }], ['x f']);
  expect([findings('#!/bin/sh\n').length, findings('data').length]).toEqual([1, 0]);
});
