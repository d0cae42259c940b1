import { isAbsolute } from 'node:path';
import { netChanges } from '../../protocol/changes.ts';
import type { FileChange } from '../../protocol/tools.ts';
import { workspaceOf } from '../calls.ts';
import type { Drive } from '../runtime.ts';

/** Changes in the project, as a model may see them. */
export async function maskedPatch(changes: readonly FileChange[], drive: Drive): Promise<string> {
  const { renderPatch } = await import('../../workspace/changes/patch.ts');
  const { masker, spec } = workspaceOf(drive, drive.journal.state);
  let patch = '';
  for (const change of netChanges(changes).filter(({ path }) => !isAbsolute(path))) {
    // Some secrets are known only by the file that they stand in.
    const get = async (hash: string) =>
      masker.maskFile(change.path, await drive.team.blobs.get(hash));
    patch += await renderPatch({ get }, spec.root, [change]);
  }
  return patch;
}
