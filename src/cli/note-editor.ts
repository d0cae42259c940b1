import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AgencyError, messageOf } from '../protocol/errors.ts';
import type { Note } from '../protocol/sessions.ts';
import { looksBinary } from '../protocol/text.ts';

const HEADING = '<!-- One note after each dash. Indent a line to go on with the note above. -->';

/** Only the differences are saved, so a note that someone adds meanwhile stays. */
export async function editNotes(
  notes: readonly Note[],
  save: (changes: { add: string[]; forget: string[] }) => Promise<void>,
): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR || (process.stdin.isTTY && 'vi');
  if (!editor) throw new AgencyError('invalid', 'Set EDITOR, or use: agency memory edit ID "TEXT"');
  const folder = mkdtempSync(join(tmpdir(), 'agency-notes-'));
  const file = join(folder, 'notes.md');
  const items = notes.map(({ text }) => `- ${text.replaceAll('\n', '\n  ')}\n`);
  writeFileSync(file, `${HEADING}\n${items.join('')}`);

  try {
    // As git runs it, so that the variable may hold arguments.
    const { status } = spawnSync('sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
    if (status !== 0) throw new Error(`${editor} did not end well.`);
    const texts = notesIn(readFileSync(file));
    const forget = notes.flatMap(({ note_id, text }) => (texts.includes(text) ? [] : note_id));
    await save({ add: texts.filter((each) => !notes.some(({ text }) => text === each)), forget });
  } catch (error) {
    throw new AgencyError(
      'invalid',
      `${messageOf(error)}\nNothing was changed. Your text is in ${file}`,
    );
  }
  rmSync(folder, { recursive: true });
}

function notesIn(content: Buffer): string[] {
  if (looksBinary(content)) throw new Error('Save the notes as UTF-8.');
  const text = new TextDecoder().decode(content).replace(/\r\n?/g, '\n');
  return text
    .replace(/^\s*<!--.*-->/, '')
    .split(/\n(?=\S)/)
    .flatMap(
      (item) =>
        item
          .replace(/^[-*](?:\s|$)/, '')
          .replaceAll('\n  ', '\n')
          .trim() || [],
    );
}
