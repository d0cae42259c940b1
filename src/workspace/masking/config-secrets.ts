import { join } from 'node:path';
import { readIfFile } from '../git-folders.ts';
import { PROJECT_CONFIG } from '../project.ts';
import type { Masker } from './masker.ts';

/** A command of the project's config is stored with placeholders, if the config can fill them in. */
export function maskConfigured(masker: Masker, root: string, command: string): string {
  const masked = masker.mask(command);
  try {
    return unmaskConfigured(masker, root, masked) === command ? masked : command;
  } catch {
    return command;
  }
}

export function unmaskConfigured(masker: Masker, root: string, command: string): string {
  const config = readIfFile(join(root, PROJECT_CONFIG));
  return String(masker.unmaskFile(PROJECT_CONFIG, config, Buffer.from(command)));
}
