import { AgencyError } from '../../protocol/errors.ts';
import type { Output, Params } from '../../protocol/methods.ts';
import type { Note } from '../../protocol/sessions.ts';
import { shortId } from '../../protocol/text.ts';
import { type Context, currentFolder, report } from '../context.ts';
import { editNotes } from '../note-editor.ts';
import { id } from '../options.ts';
import { table } from '../terminal.ts';

type Changes = Omit<Params<'memory.change'>, 'directory'>;

export function addMemoryCommands(context: Context): void {
  const { program, client, env } = context;
  const get = () => client.call('memory.get', { directory: currentFolder() });
  const change = async (changes: Changes) => {
    const notes = await client.call('memory.change', {
      directory: currentFolder(),
      env,
      ...changes,
    });
    report(context, notes, describeNotes);
  };

  const memory = program
    .command('memory')
    .description('see and edit what every agent is told about this project')
    .addHelpText('after', '\nExample:\n  agency memory add "Dates are stored in UTC."');
  memory
    .command('list', { isDefault: true })
    .alias('show')
    .description('list the notes, and the files of rules')
    .action(async () => report(context, await get(), describeMemory));
  memory
    .command('add')
    .description('remember a note')
    .argument('<text...>')
    .action((words: string[]) => change({ add: [words.join(' ')] }));
  memory
    .command('edit')
    .description('rewrite one note, or with no id open all of them in $EDITOR')
    .argument('[id]', "a note's id, or the start of it", id)
    .argument('[text...]')
    .action(async (note_id: string | undefined, words: string[]) => {
      if (!note_id) return editNotes((await get()).notes, change);
      if (words.length === 0) throw new AgencyError('invalid', 'Give the new text after the id.');
      return change({ rewrite: [{ note_id, text: words.join(' ') }] });
    });
  memory
    .command('forget')
    .aliases(['remove', 'rm'])
    .description('drop notes')
    .argument('<id...>', "a note's id, or the start of it")
    .action((forget: string[]) => change({ forget }));
}

function describeMemory({ project, notes, files }: Output<'memory.get'>): string {
  const rules = files.length > 0 ? files.join(', ') : 'none; write them in AGENTS.md';
  return `Project: ${project}\nRules:   ${rules}\n\n${describeNotes(notes)}`;
}

function describeNotes(notes: Note[]): string {
  if (notes.length === 0) return 'No notes. Add one with: agency memory add "TEXT"';
  return table([['ID', 'NOTE'], ...notes.map(({ note_id, text }) => [shortId(note_id), text])]);
}
