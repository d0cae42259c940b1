import { cpSync, existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export { goal, playRecording } from './player.ts';

/** The built code lies one folder below the package. */
const PACKAGE = dirname(import.meta.dirname);

export function copySample(): string {
  const directory = mkdtempSync(join(tmpdir(), 'agency-demo-'));
  cpSync(join(PACKAGE, 'examples/split-bill'), directory, { recursive: true });
  return directory;
}

/** The commands that lead from here to a first task of one's own. */
export function howToInvoke(): string[] {
  const folders = (process.env.PATH ?? '').split(':');
  const installed = folders.some((folder) => existsSync(join(folder, 'agency')));
  return [
    ...(installed ? [] : [`npm install --global "${PACKAGE}"`]),
    'export ANTHROPIC_API_KEY=...   # or OPENAI_API_KEY, or GEMINI_API_KEY',
    'cd path/to/your/repository',
    'agency run "Fix the failing test"',
  ];
}
