import { basename } from 'node:path';
import {
  anyOf,
  CASE,
  CHECK,
  DEFINITION,
  ENDS_THE_RUN,
  ESCAPE,
  GUARD,
  HASH_COMMENT,
  MOCKED_MODULE,
  NEUTRAL,
  SLASH_COMMENT,
  STRING,
  TOKEN,
} from './patterns.ts';

/** A test case, as far as patterns can tell. It runs up to the next one. */
export interface Case {
  name: string;
  /** Its assertions and expected values, as tokens, so that layout does not count. */
  checks: string[][];
  /** How often it is skipped, expected to fail or left early. */
  escapes: number;
}

export const WHOLE_FILE = '(the whole file)';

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
  for (const [match, index] of within(DEFINITION)) {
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
