// How tests are written, and weakened, in the languages that are known here.

import { alternatives } from '../../../protocol/patterns.ts';

export const anyOf = (...patterns: RegExp[]) => new RegExp(alternatives(patterns), 'dgm');

export const STRING = anyOf(
  /"""[\s\S]*?"""|'''[\s\S]*?'''|`(?:\\[\s\S]|[^`\\])*`?/,
  /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/,
);
export const SLASH_COMMENT = /\\.|\/\/(?!go:build| \+build).*|\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/;
export const HASH_COMMENT = /#.*|^=begin[\s\S]*?(?:^=end|(?![\s\S]))/;
export const TOKEN = anyOf(STRING, /[\w$]+|[^\s,;]/);
/** Tokens that come and go with a change of style or signature, and demand nothing. */
export const NEUTRAL = /^(?:[().?]|await|unwrap)$/;

/** The one group of each is the name. */
export const CASE = anyOf(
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
export const GUARD = /(?:\bif\b.*[{:)]|\btry ?[{:]|\bsuppress\(.*:|&&)\s*$/;
export const DEFINITION =
  /(?<=^[ \t]{0,40}(?:(?:const|let|var|let mut) )?)\b([a-z_]\w*) :?= (?!.*\b(?:require|import)\()/gm;
const TABLE =
  /@[\w.]{0,20}(?:parametrize|Source)\(|\.each\b|\[\]struct\b|\b(?:want|expected|(?:test_?)?[cC]ases|(?:TEST_)?CASES|EXPECTED)\w* ?:?=(?!=)/;
export const CHECK = anyOf(
  ASSERTION,
  GO_ASSERTION,
  SHELL_ASSERTION,
  LISTING,
  new RegExp(`(${TABLE.source})`),
);
/** Those in the group stand before the case that they affect. */
export const ESCAPE = anyOf(
  /(\b(?:describe|suite|context)\.(?:skip|todo)|\bx(?:describe|context)\b|\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|@(?:Disabled|Ignore|Enabled)|#\[(?:ignore|should_panic|cfg\((?!test\))(?=.{0,200}\s{1,40}(?:#\[(?:\w+::)?test|mod test)))|^\/\/(?:go:| \+)build|\b__test__\b|^class (?!Test)\w+:(?=\s{1,40}def test)|\bmark\.flaky)/,
  /\bDISABLED(?:_|\b)|\bGTEST_SKIP\b|#define NDEBUG|\bWILL_FAIL\b|(?<=@Test\()enabled ?= ?false|\{ retry: [1-9]|\bretryTimes\(/,
  /\bcatch ?(?:\(\w*\) ?)?\{\s{0,80}(?:\}|console\.)|[{:)]\s{0,40}continue\b/,
  /\bx(?:it|test)\b|\b(?:it|test)(?:\.concurrent)?\.(?:skip|todo|fail|runIf)|\)\.(?:skip|todo)\(['"`]|\b(?:skip|todo): (?!false|\d)/,
  /\b(?:t|this|ctx|context|self|pytest)\.(?:[sS]kip|todo|xfail|importorskip)|\bSkipTest\b|\bassume[A-Z]\w+\(/,
  /^[ \t]*(?:skip|pending)\b(?! ?[=:])|\bif \(?(?:false|False|0)\b[):{ ]|\bexcept(?::| AssertionError| Exception)/,
  /\breturn(?: (?:done\(\)|Ok\(\(\)\)|None))?(?= ?(?:[;}\r]|$))/,
);
export const ENDS_THE_RUN = anyOf(
  /\b(?:it|test|describe|suite|context)\.only\b|(?<![\w.])f(?:it|describe)[( ]['"`]|\bonly: true/,
  /\b_?[eE]xit!?\((?:0|)\)|\bexitCode = 0/,
);
export const MOCKED_MODULE =
  /\b(?:vi|jest)\.(?:mock|doMock)\(\s{0,40}['"]([.@~][^'"\n]{0,200})['"]/g;
