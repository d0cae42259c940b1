import * as z from 'zod';
import { looksBinary } from '../protocol/text.ts';
import { isWithin } from '../workspace/paths.ts';
import type { Location } from '../workspace/workspace.ts';
import { Refusal, type ToolContext } from './tool.ts';

export const FilePath = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0]*$/, 'a path has no NUL in it');

export function locateForReading(path: string, { workspace, role }: ToolContext): Location {
  const location = workspace.locate(path);
  if (location.zone === 'secret') throw new Refusal(`${location.real} is hidden from agents.`);
  if (!isWithin(workspace.spec.root, location.real)) {
    const instead = role === 'reader' ? '' : ' A command can read it, if it holds no secrets.';
    throw new Refusal(`${location.real} is outside the project ${workspace.spec.root}.${instead}`);
  }
  return location;
}

export async function judgeWrite({ path }: { path: string }, { workspace }: ToolContext) {
  const { real, zone } = workspace.locate(path);
  switch (zone) {
    case 'workspace':
      return undefined;
    case 'outside':
      return { reason: `It writes outside the project ${workspace.spec.root}.`, paths: [real] };
    case 'protected':
    case 'secret':
      throw new Refusal(`${real} is closed to agents. Tell the user what should change in it.`);
  }
}

export function demandText(path: string, content: Buffer): void {
  if (looksBinary(content)) {
    throw new Error(`${path} is binary or UTF-16 (${content.length} bytes). Use a command for it.`);
  }
}
