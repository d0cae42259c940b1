import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readFile } from '../files.ts';
import { existing, unlessUnreadable } from '../paths.ts';
import { secretsIn } from './masker.ts';
import { holdsSecrets } from './secret-files.ts';

const LIMITS = { depth: 2, folders: 100, files: 40, bytes: 65_536 };
const KEY_FILE = /\.(?:pem|p8)$|^id_(?:rsa|ecdsa|ed25519)$|(?:credentials|account).*\.json$/;
const NOT_THE_PROJECTS = /^(?:\.git|node_modules|vendor|\.?venv|target|dist|build)\/$/;

/** The values in the usual secret files near the top of a project, to give a `Masker`. */
export function projectSecrets(root: string): string[] {
  const folders = existing([root]).map((path) => ({ path, depth: 0 }));
  const files: string[] = [];
  for (const { path, depth } of folders) {
    for (const name of unlessUnreadable(() => listFolder(path)) ?? []) {
      if (holdsSecrets(name) || KEY_FILE.test(name)) files.push(join(path, name));
      const room = depth < LIMITS.depth && folders.length < LIMITS.folders;
      if (room && name.endsWith('/') && !NOT_THE_PROJECTS.test(name)) {
        folders.push({ path: join(path, name.slice(0, -1)), depth: depth + 1 });
      }
    }
  }
  return files
    .slice(0, LIMITS.files)
    .flatMap((file) => unlessUnreadable(() => valuesIn(file)) ?? []);
}

function valuesIn(file: string): string[] {
  const content = lstatSync(file).size <= LIMITS.bytes && readFile(file)?.content;
  if (!content) return [];
  const spans = secretsIn(content.toString('latin1'), file);
  return [...new Set(spans.map(({ start, end }) => content.toString('utf8', start, end)))];
}
