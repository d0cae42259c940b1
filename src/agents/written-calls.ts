import { parseArguments } from '../protocol/lenient.ts';
import { readSpan, spanAt } from '../protocol/loose-json.ts';
import type { Part } from '../protocol/models.ts';
import { callsOf, isObject, textOf } from '../protocol/parts.ts';
import { alternatives } from '../protocol/patterns.ts';

/** What only speaks of a call. Whatever is never closed runs to the end. */
const QUOTED = alternatives([
  /^ {0,3}(?<fence>`{3,}|~{3,})[^`\n]*$[\s\S]*?(?:^ {0,3}\k<fence>[`~]*[ \r]*$|$(?![\s\S]))/,
  /(?<run>`{3,}|~{3,})[\s\S]*?(?:(?<![`~])\k<run>|$(?![\s\S]))/,
  /``.*?``|`[^`\n]*`/,
  /^(?: *>| {4}|\t).*/,
  // Some chat templates write the opening tag themselves.
  /<think>[\s\S]*?(?:<\/think>|$(?![\s\S]))|(?<![\s\S])[\s\S]*?^<\/think>$/,
]);
/** Prose may speak of the tag. A call follows it with a bracket, a line end or a name's arguments. */
const TAG = /(?<!["'“])<tool_call>(?=[ \t]*(?:[{[<]|$|[\w.-]+(?:[({<]|\r?\n| \{)))\s*/;
const CLOSING = /\s*(?:<\/tool_call>|(?=<tool_call>)|$)/y;
const NAME = /^(?:\{\s*["']?name["']?\s*:\s*["']|<function=)?([\w-]{1,64})/;
const BARE_CALL = /^\{ "name" : "([\w-]+)" , "(?:arguments|parameters)" :/;

/**
 * Small models write a call as text. It counts as one if it stands in `<tool_call>` tags, or is the
 * whole reply and names a tool that was offered. One that is quoted never does. One that is broken
 * keeps its text for arguments, so that the gate sends it back.
 */
export function liftWrittenCalls(content: Part[], tools: readonly string[]): Part[] {
  if (callsOf(content).length > 0) return content;
  const text = textOf(content).trim();
  const bare = bareCall(text, tools);
  const { calls, rest } = bare ? { calls: [bare], rest: '' } : taggedCalls(text);
  if (calls.length === 0) return content;

  const reasoning = content.filter((part) => part.type === 'reasoning');
  const prose: Part[] = rest.trim() ? [{ type: 'text', text: rest.trim() }] : [];
  return [...reasoning, ...prose, ...calls];
}

function bareCall(text: string, tools: readonly string[]): Part | undefined {
  if (!text.startsWith('{')) return undefined;
  const span = spanAt(text, 0);
  const reading = readSpan(span);
  if ('problem' in reading) {
    return tools.includes(BARE_CALL.exec(span.json)?.[1] ?? '') ? brokenCall(text) : undefined;
  }
  const { value } = reading;
  const isCall = isObject(value) && (value.arguments ?? value.parameters) !== undefined;
  const offered = isCall && tools.some((tool) => tool === value.name);
  return offered && span.end === text.length ? asCall(value) : undefined;
}

function taggedCalls(text: string): { calls: Part[]; rest: string } {
  const calls: Part[] = [];
  let [rest, done] = ['', 0];
  const marks = new RegExp(`${QUOTED}|(?<tag>${TAG.source})|(?<json>\\{\\s*"\\w)`, 'gm');
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    // An answer in JSON may quote a call in one of its strings.
    if (mark.groups?.json) marks.lastIndex = spanAt(text, mark.index).end;
    if (!mark.groups?.tag) continue;
    rest += text.slice(done, mark.index);
    const span = spanAt(text, marks.lastIndex);
    const reading = readSpan(span);
    CLOSING.lastIndex = span.end;
    const call = 'value' in reading && CLOSING.test(text) && asCall(reading.value);
    // Nobody can tell where a broken call ends, and what follows may be a file's text inside it.
    if (!call) return { calls: [...calls, brokenCall(text.slice(span.start))], rest };
    calls.push(call);
    done = marks.lastIndex = CLOSING.lastIndex;
  }
  return { calls, rest: rest + text.slice(done) };
}

function asCall(value: unknown): Part | undefined {
  if (!isObject(value)) return undefined;
  const { name, ...others } = value;
  if (typeof name !== 'string') return undefined;
  const written = others.arguments ?? others.parameters ?? others;
  const input = typeof written === 'string' ? parseArguments(written) : written;
  // Providers refuse a history in which a tool's name has other characters.
  const tool = name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  return { type: 'call', id: '', tool, input };
}

function brokenCall(text: string): Part {
  const input = text.replace(/<\/tool_call>$/, '').trim();
  return { type: 'call', id: '', tool: NAME.exec(input)?.[1] ?? 'unnamed', input };
}
