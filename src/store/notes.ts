import { AgencyError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Input } from '../protocol/methods.ts';
import type { Note } from '../protocol/sessions.ts';
import { plural } from '../protocol/text.ts';
import type { AuditTrail } from './audit-trail.ts';
import { compiledOnce } from './compiled.ts';
import { newId } from './hashes.ts';
import { onlyMatch } from './prefixes.ts';
import type { Database } from './tables.ts';

export type NoteChanges = Omit<Input<'memory.change'>, 'directory' | 'env'>;

const notesOf = compiledOnce((db, { team_id, project }: { team_id: string; project: string }) =>
  db
    .selectFrom('notes')
    .select(['id as note_id', 'text', 'user_id as by', 'created_at'])
    .where('team_id', '=', team_id)
    .where('project', '=', project)
    .orderBy('place'),
);

/** What a team's people want remembered about each project. */
export class Notes {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
    private readonly audit: AuditTrail,
    private readonly now: () => number,
  ) {}

  async of(project: string, db = this.db): Promise<Note[]> {
    const { rows } = await db.executeQuery(notesOf(this.db, { team_id: this.teamId, project }));
    return rows.map((row) => ({ ...row, text: JSON.parse(row.text) }));
  }

  change(project: string, changes: NoteChanges, user: string): Promise<void> {
    const team_id = this.teamId;
    const stamp = { by: user, created_at: new Date(this.now()).toISOString() };
    return this.audit.recorded('memory.change', user, { project, ...changes }, async (db) => {
      const notes = changed(await this.of(project, db), changes, stamp);
      const old = db.deleteFrom('notes').where('team_id', '=', team_id);
      await old.where('project', '=', project).execute();
      for (const [place, { note_id: id, text, by: user_id, created_at }] of notes.entries()) {
        const row = {
          team_id,
          id,
          project,
          place,
          text: JSON.stringify(text),
          user_id,
          created_at,
        };
        await db.insertInto('notes').values(row).execute();
      }
    });
  }
}

function changed(
  known: readonly Note[],
  { add, rewrite, forget }: NoteChanges,
  stamp: Pick<Note, 'by' | 'created_at'>,
): Note[] {
  const find = (prefix: string) =>
    onlyMatch(
      known.filter(({ note_id }) => note_id.startsWith(prefix)),
      'note of this project',
      prefix,
    );
  const gone = new Set(forget.map(find));
  const texts = new Map(rewrite.map(({ note_id, text }) => [find(note_id), { text, ...stamp }]));
  const all = [
    ...known.flatMap((note) => (gone.has(note) ? [] : { ...note, ...texts.get(note) })),
    ...add.map((text) => ({ note_id: newId(), text, ...stamp })),
  ];
  const seen = new Set<string>();
  const notes = all.filter(({ text }) => !seen.has(text) && seen.add(text));
  if (notes.reduce((sum, { text }) => sum + text.length, 0) <= LIMITS.notesCharacters) return notes;
  const limit = `A project's notes hold at most ${plural(LIMITS.notesCharacters, 'character')}`;
  throw new AgencyError('too_large', `${limit}. Forget some first: agency memory`);
}
