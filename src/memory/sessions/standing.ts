import type { Statement, Turn } from '../../protocol/sessions.ts';
import { tagged } from '../../protocol/text.ts';
import { LASTING, PASSING, QUESTION, REMEMBER } from './cues.ts';
import { sentencesOf } from './sentences.ts';
import { withoutSuperseded } from './superseding.ts';

const CHARACTERS = { lasting: 40_000, passing: 6000 };
/** Of remarks that differ only in their names and numbers, so many of the first and last stay. */
const ALIKE_AT_EACH_END = 3;

/**
 * The user's constraints, word for word and oldest first. They are found by their wording, so no
 * model's summary can lose or invent one.
 */
export function standingIn(turns: readonly Turn[]): Statement[] {
  const lasting = new Set<Statement>();
  const said = turns.flatMap(({ number, text: message, subject_id }) =>
    sentencesOf(subject_id ? '' : message).flatMap(({ text, heading = '' }) => {
      const statement = { turn: number, text };
      const plain = text.replaceAll('’', "'");
      if (/[:：]\W{0,3}$/.test(plain)) return [];
      if (LASTING.test(plain) || LASTING.test(`${heading}:`)) lasting.add(statement);
      return lasting.has(statement) || (PASSING.test(plain) && !QUESTION.test(plain))
        ? statement
        : [];
    }),
  );

  const current = withoutSuperseded(said, (later, earlier) => {
    if (lasting.has(earlier)) lasting.add(later);
  });
  const passing = withoutRoutine(current.filter((each) => !lasting.has(each)));
  const kept = new Set([
    ...bothEnds(
      current.filter((each) => lasting.has(each)),
      CHARACTERS.lasting,
    ),
    ...bothEnds(passing, CHARACTERS.passing),
  ]);
  return current.filter((each) => kept.has(each));
}

export function describeStanding(turns: readonly Turn[]): string {
  const lines = standingIn(turns).map(({ turn, text }) => `- (turn ${turn}) ${text}`);
  const lead =
    'What the user has laid down in this session. It holds unless it was for that turn alone, and later words win.';
  return lines.length > 0 ? `${lead}\n${tagged('standing', lines.join('\n'))}` : '';
}

export function wishesToRemember(message: string): string[] {
  return sentencesOf(message).flatMap(({ text }) => {
    const [, english, note = english] = REMEMBER.exec(text) ?? [];
    return note && !QUESTION.test(note) ? note.trim() : [];
  });
}

/** What comes in this form with task after task is about each task. */
function withoutRoutine(statements: readonly Statement[]): Statement[] {
  const byShape = new Map<string, Statement[]>();
  for (const statement of statements) {
    const words = statement.text
      .split(' ')
      .map((word) => (/[\d_/`]|\w\.\w/.test(word) ? '#' : word));
    const alike = byShape.get(String(words)) ?? [];
    byShape.set(String(words), alike);
    alike.push(statement);
  }
  const middles = [...byShape.values()].flatMap((alike) =>
    alike.slice(ALIKE_AT_EACH_END, -ALIKE_AT_EACH_END),
  );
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
  const first = fitting(statements);
  return [...first, ...fitting(statements.slice(first.length).reverse())];
}
