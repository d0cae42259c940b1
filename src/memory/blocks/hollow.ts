import { alternatives } from '../../protocol/patterns.ts';
import { indentOf, LONG_FUNCTION } from './definition.ts';
import type { Grammar } from './grammars/grammar.ts';

const MAX_HEAD = 400;
const MAX_HEAD_LINES = 30;
/** So that lines are looked at only so often, however functions nest. */
const MAX_BODY_LINES = 600;

/**
 * The same lines with the bodies of functions emptied. Parsing takes nearly all of the time, and most
 * of a file is bodies, of which only the ends matter. A body that is in any doubt stays.
 */
export function hollowed(lines: readonly string[], grammar: Grammar): string[] {
  const { head, headEnd, end, filler } = grammar.bodies;
  const hollow = [...lines];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    // A brace on a line of its own belongs to the line above.
    const text = line.trim() === '{' ? `${lines[at - 1]} {` : line;
    if (text.length > MAX_HEAD || !head.test(text)) continue;
    const length = headEnd
      ? lines.slice(at, at + MAX_HEAD_LINES).findIndex((line) => headEnd.test(line))
      : 0;
    const body = length < 0 ? undefined : bodyAfter(lines, at + length, indentOf(line));
    if (!body) continue;
    const { first, last, next, indent } = body;
    const after = lines[next] ?? '';
    if (indentOf(after) > indentOf(line) || !end.test(after)) continue;
    if (grammar.closures && next - at >= LONG_FUNCTION) continue;
    if (leavesOpen(lines.slice(first, last + 1).join('\n'))) continue;

    hollow.fill('', first, last + 1);
    if (filler) hollow[first] = hollow[last] = lines[first]?.slice(0, indent) + filler;
    at = last;
  }
  return hollow;
}

/** The lines that are indented at least as far as the first after `head`, and further than `outer`. */
function bodyAfter(lines: readonly string[], head: number, outer: number) {
  let [first, last, indent] = [-1, -1, 0];
  let next = head + 1;
  for (; next < lines.length; next++) {
    if (next - head > MAX_BODY_LINES) return undefined;
    const own = indentOf(lines[next] ?? '');
    // Comments and directives may stand anywhere.
    if (own < 0 || (lines[next]?.[own] === '#' && (own < indent || first < 0))) continue;
    if (first < 0) [first, indent] = [next, own];
    if (indent <= outer) return undefined;
    if (own < indent) break;
    last = next;
  }
  return first < 0 ? undefined : { first, last, next, indent };
}

/** Strings and comments that end where they should, and Rust's lifetimes. */
const CLOSED = [
  /"""[\s\S]*?"""|'''[\s\S]*?'''|`(?:[^`\\]|\\[\s\S])*`|r#"[\s\S]*?"#/,
  /"(?!"")(?:[^"\\\n]|\\.)*"|(?<=[&<])'\w+\b(?!')|'(?!'')(?:[^'\\\n]|\\.)*'/,
  /\/\*[\s\S]*?\*\/|\/\/.*|#\s.*/,
];
/** What begins a string, a comment or a heredoc. */
const OPENING = /["'`]|r#"|\/\*|<<[<~-]?['"]?[A-Z_]|<<[<~]/;
const PIECE = new RegExp(`${alternatives(CLOSED)}|(${OPENING.source})|([([{])|([)\\]}])`, 'g');

/** Whether a string, a comment or a bracket may run on past the end of `body`, which then is not its end. */
function leavesOpen(body: string): boolean {
  let depth = 0;
  for (const [, opening, left, right] of body.matchAll(PIECE)) {
    if (opening) return true;
    depth += left ? 1 : right ? -1 : 0;
  }
  return depth !== 0 || /[,\\]/.test(body.slice(-1));
}
