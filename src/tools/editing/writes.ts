import { accessSync, constants } from 'node:fs';
import { pathsOf } from '../../protocol/changes.ts';
import { codeOf } from '../../protocol/errors.ts';
import { clip } from '../../protocol/text.ts';
import { type FileChange, ToolResult } from '../../protocol/tools.ts';
import { progressOf } from '../../workspace/changes/apply.ts';
import { replaceEntry, usualMode, WriteConflict } from '../../workspace/file-writes.ts';
import { type FileState, readFile } from '../../workspace/files.ts';
import type { Location, Workspace } from '../../workspace/workspace.ts';
import { type CallContext, type Prepared, Refusal } from '../tool.ts';

export const WriteResult = ToolResult.pick({
  status: true,
  output: true,
  changes: true,
  seen: true,
});

export interface Target {
  location: Location;
  before: FileState | undefined;
}

export interface Write {
  /** With placeholders for the secrets that the file holds. */
  masked: Buffer;
  /** What the model is told once it is done. */
  output: string;
  /** Whether the agent knows all that the file will hold. */
  known: boolean;
}

export function conflictIn(path: string, part = 'it'): Error {
  return new Error(
    `Conflict: ${path} has changed since you saw it. Nothing was written. Read ${part} first.`,
  );
}

/** Waits for the file's other writers, and then reads it. */
export async function openTarget(path: string, context: CallContext): Promise<Target> {
  const location = await context.locate(path);
  await context.lease([location.host]);
  if (location.zone !== 'scratch' && (await context.heldByAnother?.(location.path))) {
    throw new Refusal(
      `Nothing was written: another agent is at work on ${path}. You will go on after that one. Read the file again then.`,
      { contested: location.path },
    );
  }
  return { location, before: readFile(location.host) };
}

/** Stores both versions, so that the change can be shown and taken back, then plans the write. */
export async function prepareWrite(
  { location, before }: Target,
  { masked, output, known }: Write,
  { blobs, masker }: Workspace,
): Promise<Prepared> {
  const { path, host, zone } = location;
  const content = masker.unmaskFile(path, before?.content, masked);
  if (before) await blobs.put(before.content);
  const after = { hash: await blobs.put(content), mode: before?.version.mode ?? usualMode() };
  const changes = zone === 'scratch' ? [] : [{ path, before: before?.version ?? null, after }];

  return {
    intent: { kind: 'write', changes },
    async run() {
      try {
        // A rename would replace a read-only file too.
        if (before) accessSync(host, constants.W_OK);
        replaceEntry(host, before?.version.hash, content, after.mode);
      } catch (error) {
        if (error instanceof WriteConflict) throw conflictIn(path);
        // The system's own message names a descriptor, not the file.
        throw codeOf(error) ? new Error(`${path} cannot be written: ${codeOf(error)}`) : error;
      }
      const seen = known ? { path, hash: after.hash } : undefined;
      return { status: 'ok', output, changes, seen };
    },
  };
}

/** Tells from the files' hashes which writes that were under way at a crash took place. */
export function settleWrites(planned: FileChange[], { folder }: Workspace): ToolResult {
  const progress = planned.map((change) => progressOf(folder, change));
  const changes = planned.filter((_, index) => progress[index] === 'made');
  const paths = clip(pathsOf(planned).join(', '), 300) || 'The file';
  if (changes.length > 0 && changes.length === planned.length) {
    return { status: 'ok', output: `Wrote ${paths}.`, changes };
  }
  const state =
    progress[0] === 'due' ? 'is unchanged. Make the call again' : 'has changed. Read it';
  const output = `Interrupted: the server stopped. ${paths} ${state}.`;
  return { status: 'interrupted', output, changes };
}
