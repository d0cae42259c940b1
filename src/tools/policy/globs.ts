import { absolute, type Files } from './files.ts';
import { type Findings, TooComplex } from './findings.ts';
import { isKnown, SOME } from './marks.ts';

/** Patterns here have a backslash before each character that was quoted. */

const MAX_MATCHES = 500;
const MAX_PATTERN = 1000;
const MAX_RANGE = 50;
const MAX_BRACES = 100;

export const unescaped = (pattern: string) => pattern.replace(/\\(.)/gs, '$1');

/** `a{b,c}` gives `ab` and `ac`. */
export function expandBraces(pattern: string, findings: Findings, depth = 0): string[] {
  findings.spend(pattern.length);
  if (depth > MAX_BRACES) throw new TooComplex();
  const open: number[][] = [];
  for (const { 0: token, index } of pattern.matchAll(/\\.|[{,}]/gs)) {
    if (token === '{') open.push([index]);
    if (token === ',') open.at(-1)?.push(index);
    const cuts = token === '}' ? open.pop() : undefined;
    if (!cuts) continue;
    const items = cuts.map((cut, at) => pattern.slice(cut + 1, cuts[at + 1] ?? index));
    const choices = items.length > 1 ? items : range(items.join());
    const [before, after] = [pattern.slice(0, cuts[0]), pattern.slice(index + 1)];
    if (choices)
      return choices.flatMap((item) => expandBraces(before + item + after, findings, depth + 1));
  }
  return [pattern];
}

function range(text: string): string[] | undefined {
  if (!/^-?\w+\.\.-?\w+(\.\.-?\d+)?$/.test(text)) return undefined;

  const [, from, to] = /^(0|[1-9]\d*)\.\.([1-9]\d*)$/.exec(text) ?? [];
  const length = Number(to) - Number(from) + 1;
  if (!(length > 0 && length <= MAX_RANGE)) return [SOME];
  return Array.from({ length }, (_, step) => String(Number(from) + step));
}

const hasWildcard = (pattern: string) => /[*?[]/.test(pattern.replace(/\\./gs, ''));

/** The paths that match, or else the pattern itself. Too many become "some below this folder". */
export function expandGlob(pattern: string, directory: string, files: Files): string[] {
  const literal = unescaped(pattern);
  if (!hasWildcard(pattern) || pattern === '[' || !isKnown(absolute(directory, pattern)))
    return [literal];

  const steps = pattern.split('/');
  const first = steps.findIndex(hasWildcard);
  const vague = unescaped(steps.toSpliced(first, 0, SOME).join('/'));
  if (steps.includes('**') || pattern.length > MAX_PATTERN) return [vague];

  let paths = [''];
  for (const [at, step] of steps.entries()) {
    const name = unescaped(step);
    const plain = at < first || ['', '.', '..'].includes(name);
    const matches = matcher(step);
    const visible = (entry: string) => !entry.startsWith('.') || name.startsWith('.');
    paths = paths.flatMap((path) => {
      const entries = plain
        ? [name]
        : files
            .names(absolute(directory, path))
            .filter((entry) => visible(entry) && matches(entry));
      return entries.map((entry) => path + entry + (at < steps.length - 1 ? '/' : ''));
    });
    if (paths.length > MAX_MATCHES) return [vague];
  }
  return paths.length > 0 ? paths.sort() : [literal];
}

/** A regular expression would backtrack without bound on a pattern with many stars. */
export function matcher(pattern: string): (text: string) => boolean {
  const tokens = (pattern.match(/\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]]){0,80}\]|./gsu) ?? []).map(
    (token) => (token === '*' ? undefined : characterTest(token)),
  );
  return (text) => {
    const characters = [...text];
    let retry: [token: number, at: number] | undefined;
    let token = 0;
    for (let at = 0; at < characters.length; ) {
      if (token < tokens.length && !tokens[token]) retry = [++token, at];
      else if (tokens[token]?.(characters[at] ?? '')) [token, at] = [token + 1, at + 1];
      else if (retry) [token, at] = [retry[0], ++retry[1]];
      else return false;
    }
    return tokens.slice(token).every((test) => !test);
  };
}

/** A class that is not a plain list of characters and ranges is taken to match anything. */
function characterTest(token: string): (character: string) => boolean {
  if (token !== '?' && !/^\[./s.test(token)) return (character) => character === unescaped(token);
  const [, negated, list] = /^\[([!^]?)([\w.-]+)\]$/.exec(token) ?? [];
  if (!list) return () => true;
  const ranges = [...list.matchAll(/(.)(?:-(.))?/g)];
  return (character) =>
    ranges.some(([, low = '', high = low]) => low <= character && character <= high) === !negated;
}
