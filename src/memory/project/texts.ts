import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { looksBinary } from '../../protocol/text.ts';
import { readFile } from '../../workspace/files.ts';
import { isWithin, unlessUnreadable } from '../../workspace/paths.ts';
import { wholeProject } from '../../workspace/project.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** A file as a model may be given it unasked: masked, and never by a link out of the project. */
export function textAt(absolute: string, workspace: Workspace): string | undefined {
  const { root, worktree } = workspace.spec;
  if (!worktree && !existsSync(absolute)) return undefined;
  return unlessUnreadable(() => {
    const { view, masker } = workspace;
    const real = view.resolve(absolute, undefined);
    const isClosed = view.zone(real) === 'secret' || real.includes('/.git/');
    if (isClosed || !isWithin(wholeProject(root), real)) return undefined;
    const content = readFile(view.onHost(real))?.content;
    if (!content || looksBinary(content)) return undefined;
    const masked = masker.maskFile(relative(root, real), content);
    return new TextDecoder().decode(masked).replaceAll('\r\n', '\n');
  });
}
