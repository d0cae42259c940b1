import { basename } from 'node:path';

/** A test case, as far as patterns can tell. It runs up to the next one. */
export interface Case {
  name: string;
  /** Its assertions and expected values, as tokens, so that layout does not count. */
  checks: string[][];
  /** How often it is skipped, expected to fail or left early. */
  escapes: number;
}

export const WHOLE_FILE = '(the whole file)';

const anyOf = (...patterns: RegExp[]) =>
  new RegExp(patterns.map(({ source }) => source).join('|'), 'dgm');

const STRING = anyOf(
  /"""[\s\S]*?"""|'''[\s\S]*?'''|`(?:\\[\s\S]|[^`\\])*`?/,
  /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/,
);
const SLASH_COMMENT = /\\.|\/\/(?!go:build| \+build).*|\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/;
const HASH_COMMENT = /#.*|^=begin[\s\S]*?(?:^=end|(?![\s\S]))/;
const TOKEN = anyOf(STRING, /[\w$]+|[^\s,;]/);
/** Tokens that come and go with a change of style or signature, and demand nothing. */
const NEUTRAL = /^(?:[().?]|await|unwrap)$/;

/** The one group of each is the name. */
const CASE = anyOf(
  /(?<![\w.])[xf]?(?:it|test|specify)(?:\.\w+(?:\([^'"`]{0,80}\))?){0,3}[( ]\s{0,40}['"`](_+)/,
  /\bdef (test\w*)|^func ((?:Test|Example|Fuzz)\w*)\(|\bfunction (test\w+)\(/,
  /#\[(?:\w+::)?(?:rs)?test\b[\s\S]{0,300}?\bfn (\w+)/,
  /(?:@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test)\b)[\s\S]{0,500}?\b(?:void|fun|Task) (\w+)/,
);
const ASSERTION =
  /\b(?:assert\w*|(?:TEST_)?(?:ASSERT|EXPECT)_\w+|(?:equal|(?:strict|deep|not)\w*Equal)(?=\()|refute\w*|expect|should|raises|require(?=\.[A-Z]))\b(?! ?[=,:])/;
const GO_ASSERTION = /\bif (?=.{0,200}\{\s{1,40}t\.(?:Error|Fatal|Fail))/;
const SHELL_ASSERTION = /(?<=^[ \t]{0,40})\[\[? (?=["$!-])/;
/** Where a test runs only if it is listed, to drop it from the list is to drop its assertions. */
const LISTING = /\b(?:add_test|RUN_TEST)(?=\()|\btest_\w+(?=\(\);)/;
/** What stands right before an assertion that may not be reached, or whose failure is caught. */
const GUARD = /(?:\bif\b.*[{:)]|\btry ?[{:]|\bsuppress\(.*:|&&)\s*$/;
const DEFINITION =
  /(?<=^[ \t]{0,40}(?:(?:const|let|var|let mut) )?)\b([a-z_]\w*) :?= (?!.*\b(?:require|import)\()/;
const TABLE =
  /@[\w.]{0,20}(?:parametrize|Source)\(|\.each\b|\[\]struct\b|\b(?:want|expected|(?:test_?)?[cC]ases|(?:TEST_)?CASES|EXPECTED)\w* ?:?=(?!=)/;
const CHECK = anyOf(
  ASSERTION,
  GO_ASSERTION,
  SHELL_ASSERTION,
  LISTING,
  new RegExp(`(${TABLE.source})`),
);
/** Those in the group stand before the case that they affect. */
const ESCAPE = anyOf(
  /(\b(?:describe|suite|context)\.(?:skip|todo)|\bx(?:describe|context)\b|\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|@(?:Disabled|Ignore|Enabled)|#\[(?:ignore|should_panic|cfg\((?!test\))(?=.{0,200}\s{1,40}(?:#\[(?:\w+::)?test|mod test)))|^\/\/(?:go:| \+)build|\b__test__\b|^class (?!Test)\w+:(?=\s{1,40}def test)|\bmark\.flaky)/,
  /\bDISABLED(?:_|\b)|\bGTEST_SKIP\b|#define NDEBUG|\bWILL_FAIL\b|(?<=@Test\()enabled ?= ?false|\{ retry: [1-9]|\bretryTimes\(/,
  /\bcatch ?(?:\(\w*\) ?)?\{\s{0,80}(?:\}|console\.)|[{:)]\s{0,40}continue\b/,
  /\bx(?:it|test)\b|\b(?:it|test)(?:\.concurrent)?\.(?:skip|todo|fail|runIf)|\)\.(?:skip|todo)\(['"`]|\b(?:skip|todo): (?!false|\d)/,
  /\b(?:t|this|ctx|context|self|pytest)\.(?:[sS]kip|todo|xfail|importorskip)|\bSkipTest\b|\bassume[A-Z]\w+\(/,
  /^[ \t]*(?:skip|pending)\b(?! ?[=:])|\bif \(?(?:false|False|0)\b[):{ ]|\bexcept(?::| AssertionError| Exception)/,
  /\breturn(?: (?:done\(\)|Ok\(\(\)\)|None))?(?= ?(?:[;}\r]|$))/,
);
const ENDS_THE_RUN = anyOf(
  /\b(?:it|test|describe|suite|context)\.only\b|(?<![\w.])f(?:it|describe)[( ]['"`]|\bonly: true/,
  /\b_?[eE]xit!?\((?:0|)\)|\bexitCode = 0/,
);
const MOCKED_MODULE = /\b(?:vi|jest)\.(?:mock|doMock)\(\s{0,40}['"]([.@~][^'"\n]{0,200})['"]/g;

export const isLiteral = (token: string) =>
  /^(?:["\d]|(?:true|false|null|nil|none|undefined)$)/i.test(token);

export function readTests(path: string, source: string): { cases: Case[]; stops: number } {
  const comment = /\.(?:py|rb|sh|bats|txt)$/.test(path) ? HASH_COMMENT : SLASH_COMMENT;
  const code = source.replace(anyOf(STRING, comment), (found) =>
    /^["'`\\]/.test(found) ? found : '',
  );
  // Patterns run on this copy, where a string holds nothing that could pass for code.
  const bare = code.replace(anyOf(/\\./, STRING), (found) =>
    found.length < 3 ? found : found[0] + '_'.repeat(found.length - 2) + found[0],
  );

  const starts = [...bare.matchAll(CASE)];
  const cases = starts.map((match): Case => {
    const name = code.slice(...(match.indices?.findLast(Boolean) ?? []));
    return { name: name.replaceAll('\\', ''), checks: [], escapes: 0 };
  });
  // A plain script of assertions, or one for a runner that is not known here, is one case.
  const whole = starts.length === 0 && !path.endsWith('.rs');
  if (whole) cases.push({ name: WHOLE_FILE, checks: [], escapes: 0 });
  /** Pairs each match with the case that it is in, or else the first. */
  function* within(pattern: RegExp): Generator<[RegExpExecArray, number]> {
    let index = whole ? 0 : -1;
    for (const match of bare.matchAll(pattern)) {
      while ((starts[index + 1]?.index ?? Infinity) <= match.index) index++;
      yield [match, index];
    }
  }

  const tokensOf = (start: number, end: number) =>
    (code.slice(start, end).match(TOKEN) ?? []).map((token) =>
      /^["'`]/.test(token) ? `"${token.replace(/["'`\\]/g, '')}` : token,
    );
  /** A table may gain rows, so each of its values stands alone. */
  const addValues = ({ checks }: Case, tokens: string[]) => {
    for (const value of tokens.filter(isLiteral)) checks.push([value]);
  };

  let end = 0;
  for (const [match, index] of within(CHECK)) {
    const table = match[1];
    const owner = cases[table && /^[@.]/.test(table) ? index + 1 : index] ?? (table && cases[0]);
    if (match.index < end || !owner) continue;
    end = statementEnd(bare, match.index, match[0]);
    const tokens = tokensOf(match.index, end);
    const guarded = GUARD.test(bare.slice(Math.max(0, match.index - 200), match.index));
    if (table) addValues(owner, tokens);
    else owner.checks.push([guarded ? '?' : '', ...tokens.filter((token) => !NEUTRAL.test(token))]);
  }

  // What an assertion reads from a variable is as much a part of it as what it spells out.
  const asserted = new Map(cases.map((each) => [each, new Set(each.checks.flat())]));
  end = 0;
  for (const [match, index] of within(anyOf(DEFINITION))) {
    const owner = cases[index];
    if (match.index < end || !owner || !asserted.get(owner)?.has(match[1] ?? '')) continue;
    end = statementEnd(bare, match.index, match[0]);
    addValues(owner, tokensOf(match.index, end));
  }

  for (const [match, index] of within(ESCAPE)) {
    const header = starts[index];
    const inHeader = header && match.index < header.index + header[0].length;
    const ahead = match[1] ? !inHeader : index < 0 && !match[0].startsWith('return');
    const owner = cases[ahead && !whole ? index + 1 : index];
    if (owner) owner.escapes++;
  }
  const found = whole ? cases.filter(({ checks }) => checks.length > 0) : cases;
  return { cases: found, stops: stopsIn(path, code, bare) };
}

/** How often a file shuts out other tests, ends the run, or replaces what it is named after. */
function stopsIn(path: string, code: string, bare: string): number {
  const stem = (name: string) => basename(name).split('.')[0];
  const mocked = [...code.matchAll(MOCKED_MODULE)].filter(
    ([, name = '']) => stem(name) === stem(path),
  );
  // In Python, a second function of the same name silently takes the place of the first.
  const functions = bare.match(/^def test\w*/gm) ?? [];
  const replaced = mocked.length + functions.length - new Set(functions).size;
  return replaced + (bare.match(ENDS_THE_RUN)?.length ?? 0);
}

/** A check's message is no part of it: Python's follows a comma, and Go's is in the block. */
function statementEnd(bare: string, start: number, opening: string): number {
  const isBareAssert = /^assert [^(]/.test(bare.slice(start, start + 8));
  let depth = 0;
  for (let at = start; at < bare.length; at++) {
    const character = bare.charAt(at);
    if (depth === 0 && isBareAssert && character === ',') return at;
    if (depth === 0 && opening === 'if ' && bare.startsWith(' {', at)) return at;
    if ('([{'.includes(character)) depth++;
    if (')]}'.includes(character) && --depth < Number(opening === '.each')) return at;
    if (depth > 0) continue;
    if (character === '\n' && !/^\s*\./.test(bare.slice(at, at + 80))) return at;
  }
  return bare.length;
}
