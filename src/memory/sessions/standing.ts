import { groupBy } from '../../protocol/groups.ts';
import type { Statement, Turn } from '../../protocol/sessions.ts';
import { abridge, tagged } from '../../protocol/text.ts';
import { LASTING, NOTED, PASSING, POINTS_BACK, QUESTION, REMEMBER } from './cues.ts';
import { type Sentence, sentencesOf } from './sentences.ts';
import { withoutSuperseded } from './superseding.ts';

const CHARACTERS = { sentence: 600, list: 3000, lasting: 40_000, passing: 6000 };
/** Of more remarks than this that differ only in their names and numbers, a few at each end stay. */
const ALIKE = { most: 20, atEachEnd: 3 };

/**
 * The user's constraints, in their own words and oldest first. No model's summary stands in for
 * them, so none can bend or invent one. `room` is in characters.
 */
export function standingIn(turns: readonly Turn[], room = Infinity): Statement[] {
  const lasting = new Set<Statement>();
  const said = turns.flatMap((turn) =>
    constraintsIn(turn).map(({ text, lasts }) => {
      const statement = { turn: turn.number, text };
      if (lasts) lasting.add(statement);
      return statement;
    }),
  );

  const forgottenAfter = new Map(
    turns.flatMap(({ number, forgotten = [] }) => forgotten.map((text) => [text, number] as const)),
  );
  const current = withoutSuperseded(said, (later, earlier) => {
    if (lasting.has(earlier)) lasting.add(later);
  }).filter(({ turn, text }) => turn > (forgottenAfter.get(text) ?? 0));
  const rules = current.filter((each) => lasting.has(each));
  const remarks = withoutRoutine(current.filter((each) => !lasting.has(each)));
  const kept = new Set([
    ...bothEnds(rules, Math.min(CHARACTERS.lasting, room * 0.75)),
    ...bothEnds(remarks, Math.min(CHARACTERS.passing, room * 0.25)),
  ]);
  return current.filter((each) => kept.has(each));
}

export function describeStanding(turns: readonly Turn[], room?: number): string {
  const lines = standingIn(turns, room).map(({ turn, text }) => `(turn ${turn}) ${text}`);
  const lead =
    'What the user has laid down in this session. It holds unless it was for that turn alone, and later words win.';
  return lines.length > 0 ? `${lead}\n${tagged('standing', lines.join('\n'))}` : '';
}

export function wishesToRemember(message: string): string[] {
  return sentencesOf(message)
    .filter(({ text }) => REMEMBER.test(text) && !QUESTION.test(text))
    .flatMap(({ text, below }) => [text.replace(REMEMBER, ''), ...below].join('\n').trim() || []);
}

function constraintsIn({
  text: message,
  subject_id,
  end,
}: Turn): { text: string; lasts: boolean }[] {
  const sentences = sentencesOf(subject_id ? '' : message);
  const taken = new Set<Sentence | undefined>();
  const found = sentences.flatMap((sentence) => {
    const words = abridge(sentence.text, CHARACTERS.sentence).replaceAll('’', "'");
    const lasts = LASTING.test(words);
    if (taken.has(sentence.above) || QUESTION.test(words) || !(lasts || PASSING.test(words)))
      return [];
    taken.add(sentence);
    return { text: wholeOf(sentence), lasts };
  });
  if (found.length > 0 || !NOTED.test(end?.reply ?? '')) return found;
  // The agent only points at the message. Its own words could be anybody's.
  const whole = sentences.map(({ text }) => text).join(' ');
  return whole ? [{ text: abridge(whole, CHARACTERS.sentence), lasts: false }] : [];
}

/** "Never do these:" must not be parted from its list, nor the list from it. */
function wholeOf({ text, before, below }: Sentence): string {
  const sentence = before && POINTS_BACK.test(text.slice(-20)) ? `${before} ${text}` : text;
  const list = abridge(below.join('\n'), CHARACTERS.list);
  return [abridge(sentence, CHARACTERS.sentence), list].join('\n').trim();
}

/** What comes in one form with task after task is about each task. */
function withoutRoutine(statements: readonly Statement[]): Statement[] {
  const shapeOf = ({ text }: Statement) =>
    String(text.split(' ').map((word) => (/[\d_/`]|\w\.\w/.test(word) ? '#' : word)));
  const middles = [...groupBy(statements, shapeOf).values()]
    .filter((alike) => new Set(alike.map(({ turn }) => turn)).size > ALIKE.most)
    .flatMap((alike) => alike.slice(ALIKE.atEachEnd, -ALIKE.atEachEnd));
  const routine = new Set(middles);
  return statements.filter((each) => !routine.has(each));
}

/** The first set the frame of a session, and the last are about the work at hand. */
function bothEnds(statements: readonly Statement[], room: number): Statement[] {
  const fitting = (some: readonly Statement[]) => {
    let left = room / 2;
    return some.filter(({ text }) => {
      left -= text.length;
      return left >= 0;
    });
  };
  if (statements.reduce((sum, { text }) => sum + text.length, 0) <= room) return [...statements];
  const first = fitting(statements);
  return [...first, ...fitting(statements.slice(first.length).reverse())];
}
