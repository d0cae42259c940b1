import { parseArguments } from '../protocol/lenient.ts';
import type { Part } from '../protocol/models.ts';
import { callsOf, isObject, textOf } from '../protocol/parts.ts';

/** Fenced and inline code, and quoted lines. A fence that is never closed runs to the end. */
const QUOTED = /(`{3,}|~{3,})[\s\S]*?(?:\1|$(?![\s\S]))|`[^`\n]*`|^ *>.*/;
const TAGGED = /<tool_call>\s*(\{[\s\S]*?\})\s*(?:<\/tool_call>|$(?![\s\S]))/;
const QUOTED_OR_TAGGED = new RegExp(`${QUOTED.source}|${TAGGED.source}`, 'gm');

/** Beyond this, a reply is prose, and searching it could take long. */
const MAX_CHARACTERS = 60_000;

/**
 * Small models write a call as text. It counts as one if it is the whole reply or stands in
 * `<tool_call>` tags, and names a tool that was offered. One that is quoted never does.
 */
export function liftWrittenCalls(content: Part[], tools: readonly string[]): Part[] {
  const text = textOf(content);
  if (callsOf(content).length > 0 || text.length > MAX_CHARACTERS) return content;

  const calls: Part[] = [];
  const lift = (written: string, json: string | undefined) => {
    const call = json && asCall(parseArguments(json), tools);
    if (call) calls.push(call);
    return call ? '' : written;
  };
  const rest = lift(text, text).replace(QUOTED_OR_TAGGED, (all, _, json) => lift(all, json));
  if (calls.length === 0) return content;

  const reasoning = content.filter((part) => part.type === 'reasoning');
  const prose: Part[] = rest.trim() ? [{ type: 'text', text: rest.trim() }] : [];
  return [...reasoning, ...prose, ...calls];
}

function asCall(value: unknown, tools: readonly string[]): Part | undefined {
  if (!isObject(value) || typeof value.name !== 'string' || !tools.includes(value.name)) {
    return undefined;
  }
  const written = value.arguments ?? value.parameters;
  const input = typeof written === 'string' ? parseArguments(written) : written;
  return isObject(input) ? { type: 'call', id: '', tool: value.name, input } : undefined;
}
