import { lstatSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import type { CommandIntent, FileChange } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { Checkout } from '../checkout.ts';
import { isWithin } from '../paths.ts';
import { changesAtPaths, snapshotPaths } from '../snapshots/paths-snapshot.ts';
import { diffTrees } from '../snapshots/trees.ts';

/** An install brings these back, and they would bury the task's work in its diff. */
const REPLACEABLE = ['node_modules', '.venv', '__pycache__'];

export interface CaptureParts {
  /** Whose snapshots these are, so that they are not evicted while the task needs them. */
  taskId: string;
  checkout: Checkout;
  blobs: Blobs;
  secrets(): readonly string[];
}

/** Finds what one task's commands change, by snapshots before and after them. */
export class Capture {
  constructor(private readonly parts: CaptureParts) {}

  static release(blobs: Blobs, taskId: string): Promise<void> {
    return blobs.release(...['command', 'approved', 'background'].map((use) => `${taskId} ${use}`));
  }

  /** Reads a project that has no snapshot yet, which takes seconds if it is large. */
  prepare(signal: AbortSignal): void {
    const { checkout, secrets } = this.parts;
    // A fault will show again at the first command, where it can be told.
    if (checkout.snapshots.isCold) checkout.snapshots.take(secrets(), signal).catch(() => {});
  }

  /** `approved` paths are covered even if they are ignored or outside the project. */
  async before(writes: string[] | undefined, approved: string[], signal: AbortSignal) {
    const { checkout, blobs, secrets, taskId } = this.parts;
    const snapshot = await checkout.snapshots.take(secrets(), signal, `${taskId} command`);
    const intent: CommandIntent = { kind: 'command', snapshot, writes };
    const paths = approved.filter((path) => !REPLACEABLE.includes(basename(path)));
    const more = paths[0] && (await snapshotPaths(blobs, paths, secrets(), `${taskId} approved`));
    return { ...intent, approved: more };
  }

  /** Files last written after the time `until` are left out. */
  async after({ snapshot: before, writes, approved }: CommandIntent, until?: number) {
    const { checkout, blobs, secrets } = this.parts;
    const { root } = checkout;
    if (!before) return { snapshot: undefined, changes: [] };
    checkout.sweep();
    const { snapshot, changes } = await checkout.snapshots.changesSince(before, secrets());
    const more = (approved && (await changesAtPaths(blobs, approved, secrets()))) || [];

    const byPath = new Map<string, FileChange>();
    for (const change of [...more, ...changes]) {
      const real = resolve(root, change.path);
      if (until !== undefined && change.after && lstatSync(real).ctimeMs > until) continue;
      const plausible = writes?.some((written) => isWithin(written, real)) ?? true;
      const path = isWithin(root, real) ? relative(root, real) : real;
      byPath.set(path, { ...change, path, doubt: plausible ? 'possibly_yours' : 'probably_yours' });
    }
    return { snapshot, changes: [...byPath.values()] };
  }

  /** Keeps the snapshot after a command that left processes running, which may change more. */
  holdForBackground(snapshot: string): Promise<void> {
    return this.parts.blobs.hold(`${this.parts.taskId} background`, snapshot);
  }

  /** What has changed from that snapshot to a later one, or to now. */
  async inBackground(since: string, until?: string): Promise<FileChange[]> {
    const { checkout, blobs, secrets } = this.parts;
    checkout.sweep();
    const changes = until
      ? await blobs.keep(await diffTrees(blobs, since, until))
      : (await checkout.snapshots.changesSince(since, secrets())).changes;
    return changes.map((change) => ({ ...change, doubt: 'probably_yours' }));
  }
}
