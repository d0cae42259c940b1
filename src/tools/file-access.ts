import * as z from 'zod';
import { looksBinary } from '../protocol/text.ts';
import { isWithin } from '../workspace/paths.ts';
import type { Location } from '../workspace/workspace.ts';
import { type CallContext, Refusal, type ToolContext } from './tool.ts';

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

export function locateForWriting(
  path: string,
  { workspace, demandApproval }: CallContext,
): Location {
  const location = workspace.locate(path);
  const { real, zone } = location;
  if (zone === 'protected' || zone === 'secret') {
    throw new Refusal(`${real} is closed to agents. Tell the user what should change in it.`);
  }
  if (zone === 'outside') {
    demandApproval({
      reason: `It writes outside the project ${workspace.spec.root}.`,
      paths: [real],
    });
  }
  return location;
}

export function demandText(path: string, content: Buffer): void {
  if (looksBinary(content)) {
    throw new Error(`${path} is binary or UTF-16 (${content.length} bytes). Use a command for it.`);
  }
}
