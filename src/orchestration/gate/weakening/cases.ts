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

/** The one group of each is the name. */
const CASE = anyOf(
  /(?<![\w.])[xf]?(?:it|test|specify)(?:\.\w+(?:\([^'"`]{0,80}\))?){0,3}[( ]\s{0,40}['"`](_+)/,
  /\bdef (test\w*)|^func ((?:Test|Example|Fuzz)\w*)\(|\bfunction (test\w+)\(/,
  /#\[(?:\w+::)?(?:rs)?test\b[\s\S]{0,300}?\bfn (\w+)/,
  /(?:@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test)\b)[\s\S]{0,500}?\b(?:void|fun|Task) (\w+)/,
);
const ASSERTION =
  /\b(?:assert\w*|(?:ASSERT|EXPECT)_\w+|(?:equal|(?:strict|deep|not)\w*Equal)(?=\()|refute\w*|expect|should|raises|require(?=\.[A-Z]))\b(?! ?[=,:])/;
const GO_ASSERTION = /\bif (?=.{0,200}\{\s{1,40}t\.(?:Error|Fatal|Fail))/;
const TABLE =
  /@[\w.]{0,20}(?:parametrize|Source)\(|\.each\b|\[\]struct\b|\b(?:want|expected|(?:test_?)?[cC]ases)\w* ?:?=(?!=)/;
const CHECK = anyOf(ASSERTION, GO_ASSERTION, new RegExp(`(${TABLE.source})`));
/** Those in the group stand before the case that they affect. */
const ESCAPE = anyOf(
  /(\b(?:describe|suite|context)\.(?:skip|todo)|\bx(?:describe|context)\b|\bmark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|@(?:Disabled|Ignore|Enabled)|#\[(?:ignore|should_panic|cfg\((?!test\)))|^\/\/(?:go:| \+)build|\b__test__\b)/,
  /\bx(?:it|test)\b|\b(?:it|test)(?:\.concurrent)?\.(?:skip|todo|fail|runIf)|\)\.(?:skip|todo)\(['"`]|\b(?:skip|todo): (?!false|\d)/,
  /\b(?:t|this|ctx|context|self|pytest)\.(?:[sS]kip|todo|xfail|importorskip)|\bSkipTest\b|\bassume[A-Z]\w+\(/,
  /^[ \t]*(?:skip|pending)\b(?! ?[=:])|\bif \(?(?:false|False|0)\b[):{ ]|\bexcept(?::| AssertionError)/,
  /\breturn(?: (?:done\(\)|Ok\(\(\)\)|None))?(?= ?(?:[;}\r]|$))/,
);
const ENDS_THE_RUN = anyOf(
  /\b(?:it|test|describe|suite|context)\.only\b|(?<![\w.])f(?:it|describe)[( ]['"`]|\bonly: true/,
  /\b_?[eE]xit!?\((?:0|)\)|\bexitCode = 0/,
);

export const isLiteral = (token: string) =>
  /^(?:["\d]|(?:true|false|null|nil|none|undefined)$)/i.test(token);

/** The cases of a file, and how often it shuts out other tests or ends the run. */
export function readTests(path: string, source: string): { cases: Case[]; stops: number } {
  const comment = /\.(?:py|rb)$/.test(path) ? HASH_COMMENT : SLASH_COMMENT;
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

  let end = 0;
  for (const [match, index] of within(CHECK)) {
    const table = match[1];
    const owner = cases[table && /^[@.]/.test(table) ? index + 1 : index] ?? (table && cases[0]);
    if (match.index < end || !owner) continue;
    end = statementEnd(bare, match.index, table === '.each');
    const tokens = (code.slice(match.index, end).match(TOKEN) ?? []).map((token) =>
      /^["'`]/.test(token) ? `"${token.replace(/["'`\\]/g, '')}` : token,
    );
    // A table may gain rows, so each of its values stands alone.
    if (table) for (const value of tokens.filter(isLiteral)) owner.checks.push([value]);
    else owner.checks.push(tokens.filter((token) => !/^[()]$/.test(token)));
  }
  for (const [match, index] of within(ESCAPE)) {
    const header = starts[index];
    const inHeader = header && match.index < header.index + header[0].length;
    const ahead = match[1] ? !inHeader : index < 0 && !match[0].startsWith('return');
    const owner = cases[ahead && !whole ? index + 1 : index];
    if (owner) owner.escapes++;
  }
  const found = whole ? cases.filter(({ checks }) => checks.length > 0) : cases;
  return { cases: found, stops: bare.match(ENDS_THE_RUN)?.length ?? 0 };
}

function statementEnd(bare: string, start: number, oneBracket: boolean): number {
  let depth = 0;
  for (let at = start; at < bare.length; at++) {
    const character = bare.charAt(at);
    if ('([{'.includes(character)) depth++;
    if (')]}'.includes(character) && --depth < Number(oneBracket)) return at;
    if (depth > 0) continue;
    if (character === '\n' && !/^\s*\./.test(bare.slice(at, at + 80))) return at;
  }
  return bare.length;
}
