import type { Concern } from '../protocol/policy.ts';
import { looksBinary } from '../protocol/text.ts';
import type { Location } from '../workspace/workspace.ts';
import { Refusal, type Tool, type ToolContext } from './tool.ts';

export { FilePath } from '../protocol/scalars.ts';

export const READABLE = ['workspace', 'protected', 'scratch'] as const;
export const WRITABLE = ['workspace', 'scratch', 'outside'] as const;

/** Refuses a place that is not among the tool's roots, and returns what a person must allow. */
export function judgeLocation(location: Location, tool: Tool, context: ToolContext): Concern[] {
  const { real, path, borrowed } = location;
  const { root } = context.workspace.spec;
  const reads = tool.risk === 'read';
  // The server's own devices are not those of the sandbox, and another repository is not this one.
  const foreign = real.startsWith('/dev/') || (reads && location.zone === 'protected');
  const zone = foreign && path === real ? 'system' : location.zone;

  if (zone === 'secret') throw new Refusal(`${real} is hidden from agents.`);
  if (reads && !tool.roots.includes(zone)) {
    const instead = context.role === 'reader' ? '' : ' A command can read it.';
    throw new Refusal(`${real} is outside the project ${root}.${instead}`);
  }
  if (!tool.roots.includes(zone) || (borrowed && !reads)) {
    throw new Refusal(`${real} is closed to agents. Tell the user what should change in it.`);
  }
  if (zone !== 'outside') return [];
  const reason = `It writes outside the project ${root}.`;
  const pattern = `write ${real}`;
  return [{ verdict: 'ask', kind: 'outside', command: tool.name, reason, paths: [real], pattern }];
}

export function demandText(path: string, content: Buffer): void {
  if (looksBinary(content)) {
    throw new Error(`${path} is binary or UTF-16 (${content.length} bytes). Use a command for it.`);
  }
}
