import { describeSpend } from '../client/figures.ts';
import { EMPTY_VIEW, foldView, type Tone, verdictOf } from '../client/view.ts';
import type { StreamItem } from '../protocol/events.ts';
import { onlyReads } from '../protocol/intents.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { shortId } from '../protocol/text.ts';
import { harmless, say } from './terminal.ts';

/** Prints a task as it goes. The agent's words go to standard output, and the rest to `notes`. */
export class Transcript {
  #view = EMPTY_VIEW;
  #midLine = false;

  constructor(private readonly notes: NodeJS.WriteStream) {}

  add(item: StreamItem): void {
    this.#view = foldView(this.#view, item);
    // A file or a pipe cannot take back a broken stream, and wants the answer without the asides.
    const answerOnly = this.notes !== process.stdout && !process.stdout.isTTY;
    if (answerOnly && this.#view.answer) say(this.#view.answer.trimEnd());
    for (const entry of this.#view.added) {
      if (entry.kind === 'line') this.note(entry.text, entry.tone);
      else if (entry.text && !answerOnly) {
        process.stdout.write(harmless(entry.text));
        this.#midLine = !entry.text.endsWith('\n');
      }
    }
  }

  note(text: string, tone: Tone): void {
    if (this.#midLine) process.stdout.write('\n');
    this.#midLine = false;
    if (text) say(text, tone, this.notes);
  }

  conclude(task: TaskRecord): void {
    const { text, tone } = verdictOf(task);
    this.note(`\n${text}`, tone);
    this.note(describeSpend(task), 'quiet');
    const id = shortId(task.task_id);
    const next = task.worktree
      ? `Bring them in: agency merge ${id}`
      : `Take them back: agency undo ${id}`;
    if (task.has_changes) this.note(`See the changes: agency diff ${id}\n${next}`, 'quiet');
    else if (!onlyReads(task.intent)) this.note('No files were changed.', 'warning');
    if (task.status === 'failed' && !task.parent_id && !task.subject_id)
      this.note(`Carry on from here: agency retry ${id}`, 'quiet');
  }
}
