import { resolve } from 'node:path';
import { codeOf } from '../../protocol/errors.ts';
import type { FileChange, ToolResult } from '../../protocol/tools.ts';
import { type FileState, readFile, replaceFile, WriteConflict } from '../../workspace/files.ts';
import type { Location, Workspace } from '../../workspace/workspace.ts';
import { demandNoNewMask } from '../key-masks.ts';
import type { Prepared } from '../tool.ts';

export interface Write {
  location: Location;
  before: FileState | undefined;
  content: Buffer;
  /** What the model is told once it is done. */
  output: string;
  /** Whether the agent knows all that the file will hold. */
  known: boolean;
}

export function conflictIn(path: string): Error {
  return new Error(
    `Conflict: ${path} has changed since you saw it. Nothing was written. Read it first.`,
  );
}

/** Stores both versions, so that the change can be shown and taken back, then plans the write. */
export async function prepareWrite(write: Write, { blobs }: Workspace): Promise<Prepared> {
  const { location, before, content, output, known } = write;
  const { path, real } = location;
  demandNoNewMask(before?.content, content);
  if (before) await blobs.put(before.content);
  const after = { hash: await blobs.put(content), mode: before?.version.mode ?? '100644' };
  const change = { path, before: before?.version ?? null, after };

  return {
    intent: { kind: 'write', change },
    async run() {
      try {
        replaceFile(real, before?.version.hash, content);
      } catch (error) {
        if (error instanceof WriteConflict) throw conflictIn(path);
        // The system's own message names a descriptor, not the file.
        throw codeOf(error) ? new Error(`${path} cannot be written: ${codeOf(error)}`) : error;
      }
      const seen = known ? { path, hash: after.hash } : undefined;
      return { status: 'ok', output, changes: [change], seen };
    },
  };
}

/** Tells from the file's hash whether a write that was under way at a crash took place. */
export function settleWrite(change: FileChange, workspace: Workspace): ToolResult {
  const { path, before, after } = change;
  const hash = readFile(resolve(workspace.spec.root, path))?.version.hash;
  if (hash === after?.hash) return { status: 'ok', output: `Wrote ${path}.`, changes: [change] };
  const state =
    hash === before?.hash ? 'is unchanged. Make the call again' : 'has changed. Read it';
  return { status: 'interrupted', output: `Interrupted: the server stopped. ${path} ${state}.` };
}
