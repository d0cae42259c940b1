import type { Part, ToolCall } from './models.ts';

export function textOf(content: readonly Part[]): string {
  return content.map((part) => (part.type === 'text' ? part.text : '')).join('');
}

export function callsOf(content: readonly Part[]): ToolCall[] {
  return content.flatMap((part) =>
    part.type === 'call' ? [{ id: part.id, tool: part.tool, input: part.input }] : [],
  );
}

/** What a call's input must be. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
