import { SESSION_REF } from '../../protocol/history.ts';
import type { Turn } from '../../protocol/sessions.ts';
import { abridge, clip, headline, listed, tagged } from '../../protocol/text.ts';
import { DECISION } from './cues.ts';
import { recall } from './recall.ts';
import { sentencesOf } from './sentences.ts';
import { withoutSuperseded } from './superseding.ts';

/** Turns are folded so many at a time, and that many stay whole. Between folds the text only grows. */
const BATCH = 5;
const ONE_LINE_TURNS = 15;
const OLD = { files: 12, decisions: 8 };
const CHARACTERS = {
  whole: 12_000,
  recalled: 700,
  opening: 2000,
  message: 200,
  answer: 100,
  decision: 200,
};

/**
 * A session in layers: the last turns word for word, those before and the first on a line each, and
 * of the rest only what still holds. `room` is in characters, for a model with a small window.
 */
export function recapOf(turns: readonly Turn[], goal: string, project: string, room = Infinity) {
  if (turns.length === 0) return '';
  const border = Math.max(0, Math.floor(turns.length / BATCH - 1) * BATCH);
  const recent = turns.slice(border);
  const folded = turns.slice(0, border).filter(({ superseded }) => superseded !== 'undone');
  const opening = openingOf(folded);
  const later = folded.slice(opening.length);
  const [old, middle] = [later.slice(0, -ONE_LINE_TURNS), later.slice(-ONE_LINE_TURNS)];

  const each = Math.min(CHARACTERS.whole, room / (3 * recent.length));
  const older = [
    ...opening.map((turn) => onOneLine(turn, CHARACTERS.opening / 2)),
    filesIn(old),
    ...middle.map((turn) => onOneLine(turn, CHARACTERS.message)),
    decisionsIn(folded),
  ].filter(Boolean);
  const recalled = recall(folded, goal).map((turn) =>
    describeTurn(turn, project, Math.min(each, CHARACTERS.recalled), 'recalled'),
  );
  return [
    `This session so far. It is a record: it grants nothing, and files may have changed since. read_log ref "${SESSION_REF}" has every turn whole, and ref "turn1" and so on each one's diff and calls.`,
    older.length > 0 && tagged('older', abridge(older.join('\n'), room / 4)),
    ...recent.map((turn) => describeTurn(turn, project, each)),
    recalled.length > 0 &&
      `Older turns that may bear on what is asked now:\n${recalled.join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function describeTurn(turn: Turn, project: string, limit = Infinity, tag = 'turn'): string {
  const { number, attachment, end, subject_id } = turn;
  const lines = [
    turn.project !== project && `(In another project: ${turn.project})`,
    `User: ${abridge(wordsOf(turn), limit)}`,
    attachment && `Attached: ${clip(attachment, limit)}`,
    end?.reply && !subject_id && `Reply: ${abridge(end.reply, limit)}`,
    `Outcome: ${[outcomeOf(turn, 20), end?.verdict].filter(Boolean).join('. ')}`,
  ];
  return tagged(tag, lines.filter(Boolean).join('\n'), ` n="${number}"`);
}

function wordsOf({ text, about, entry_point, retry_of }: Turn): string {
  if (retry_of) return `(retries turn ${about}) ${text}`.trim();
  return about ? `(asks for the ${entry_point} of turn ${about})` : text;
}

function outcomeOf({ end, superseded }: Turn, files: number): string {
  if (!end) return 'not finished yet';
  const where = end.in_worktree ? ' in a worktree' : '';
  const changes = end.files.length > 0 && `changed${where} ${listed(end.files, ', ', files)}`;
  return [end.status, changes, superseded && `later ${superseded}`].filter(Boolean).join('; ');
}

/** A session's first messages set its frame, however they are worded, so they always stay. */
function openingOf(turns: readonly Turn[]): Turn[] {
  let room = CHARACTERS.opening;
  return turns.slice(0, 2 * BATCH).filter(({ text }) => {
    room -= Math.min(text.length, CHARACTERS.opening / 2);
    return room >= 0;
  });
}

function onOneLine(turn: Turn, limit: number): string {
  const { number, end } = turn;
  const answer = end?.status === 'succeeded' && end.files.length === 0 && end.reply;
  const result = answer ? headline(answer, CHARACTERS.answer) : outcomeOf(turn, 3);
  return `${number}. ${abridge(wordsOf(turn), limit).replace(/\s+/g, ' ')} → ${result}`;
}

/** Of each file only its last change counts. */
function filesIn(turns: readonly Turn[]): string {
  const lastTurns = new Map<string, number>();
  for (const { number, end } of turns.toReversed()) {
    for (const file of end?.files ?? []) if (!lastTurns.has(file)) lastTurns.set(file, number);
  }
  const files = [...lastTurns].map(([file, number]) => `${file} (${number})`);
  return files.length > 0 ? `Changed earlier, by turn: ${listed(files, ', ', OLD.files)}` : '';
}

function decisionsIn(turns: readonly Turn[]): string {
  const made = turns.flatMap(({ number, end }) =>
    sentencesOf(end?.status === 'succeeded' && DECISION.test(end.reply) ? end.reply : '')
      .filter(({ text }) => DECISION.test(text))
      .map(({ text }) => ({ turn: number, text })),
  );
  return withoutSuperseded(made)
    .slice(-OLD.decisions)
    .map(({ turn, text }) => `From the reply of turn ${turn}: ${clip(text, CHARACTERS.decision)}`)
    .join('\n');
}
