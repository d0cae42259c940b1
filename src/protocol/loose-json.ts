import { messageOf } from './errors.ts';

export type Reading<Value = unknown> = { value: Value } | { problem: string };

/** An object or a list in a text, as far as its brackets reach. It may well be broken. */
export interface Span {
  start: number;
  end: number;
  /** The same in strict JSON, if it is sound. */
  json: string;
  closed: boolean;
}

const TOKEN = /\s+|(?<!["'])\/(?:\/.*|\*[\s\S]*?(?:\*\/|$))|[\w$.+-]+|[\s\S]/y;
const SKIPPED = /^(\s|\/[/*])/;
const PYTHON = new Map(Object.entries({ True: 'true', False: 'false', None: 'null' }));
const UNCLOSED = 'The JSON is not closed: it was cut off, or a quote or a bracket is missing.';

/** Reads a text that is one JSON value, give or take the slips that `spanAt` forgives. */
export function readJson(text: string): Reading {
  const strict = parse(text);
  const start = text.search(/\S/);
  if ('value' in strict || !/[{[]/.test(text.charAt(start))) return strict;
  const span = spanAt(text, start);
  return span.closed && text.slice(span.end).trim() ? strict : readSpan(span);
}

export function readSpan({ closed, json }: Span): Reading {
  return closed ? parse(json) : { problem: UNCLOSED };
}

/**
 * Forgives comments, trailing commas, bare keys, single quotes, raw line ends and Python's constants.
 * No string changes. (json5 reads `\d` as `d`, and jsonrepair makes up what was cut off.)
 */
export function spanAt(text: string, start: number): Span {
  const tokens: string[] = [];
  let [end, depth] = [start, 0];
  do {
    TOKEN.lastIndex = end;
    const token = TOKEN.exec(text)?.[0];
    const last = tokens.at(-1) ?? '';
    // A backtick ends the code that the span stands in.
    if (!token || (token === '`' && last !== ':')) {
      return { start, end, json: tokens.join(' '), closed: false };
    }
    if (token === '"' || token === '`' || (token === "'" && /^[{[,:]$/.test(last))) {
      const close = closingQuote(text, end);
      if (close < 0) return { start, end: text.length, json: tokens.join(' '), closed: false };
      tokens.push(token === '`' ? token : strictString(text.slice(end + 1, close), token));
      end = close + 1;
      continue;
    }
    end += token.length;
    if (SKIPPED.test(token)) continue;
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') {
      depth--;
      if (last === ',' && !/^[{[]$/.test(tokens.at(-2) ?? '')) tokens.pop();
    }
    if (token === ':' && /^[\w$]/.test(last)) tokens[tokens.length - 1] = `"${last}"`;
    tokens.push(PYTHON.get(token) ?? token);
  } while (depth > 0);
  return { start, end, json: tokens.join(' '), closed: true };
}

function closingQuote(text: string, opening: number): number {
  for (let at = opening + 1; at < text.length; at += text[at] === '\\' ? 2 : 1) {
    if (text[at] === text[opening]) return at;
  }
  return -1;
}

function strictString(content: string, quote: string): string {
  // Whoever left a line end raw may have left a backslash raw too. Left so, the string is refused.
  if (/[\n\r]/.test(content) && /\\[^"']/.test(content)) return `"${content}"`;
  const escaped = content.replace(/\\[\s\S]|"|[^ -\uffff]/g, (found) => {
    if (found === "\\'" && quote === "'") return "'";
    return found.length > 1 ? found : JSON.stringify(found).slice(1, -1);
  });
  return `"${escaped}"`;
}

function parse(json: string): Reading {
  try {
    return { value: JSON.parse(json) };
  } catch (error) {
    // A position means little to a model, and the text around it much.
    const [fault, position] = messageOf(error).split(/(?: in JSON)? at position (\d+)/);
    const at = Number(position);
    const near = position ? `, near: ${json.slice(Math.max(0, at - 40), at + 20)}` : '';
    const rule =
      'Inside a string, write \\" for a quote, \\n for a line end and \\\\ for a backslash.';
    return { problem: `The JSON is broken (${fault}${near}). ${rule}` };
  }
}
