import { AgencyError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { NewTask } from '../protocol/methods.ts';
import { covers } from '../protocol/roles.ts';
import type { TaskSpec } from '../protocol/task.ts';
import { plural, shortId } from '../protocol/text.ts';
import type { TeamStore } from '../store/store.ts';
import type { Caller } from '../store/tokens.ts';
import { mainCheckout } from '../workspace/project.ts';

/** The session that a task goes on with, if it names one, and where that was last at work. */
export async function sessionFor(request: NewTask, caller: Caller, { sessions }: TeamStore) {
  const { session_id: prefix, session_version, parent_id } = request;
  if (prefix && parent_id)
    throw new AgencyError('invalid', "A child is part of its parent's session.");
  if (!prefix && session_version !== undefined) {
    throw new AgencyError('invalid', 'A version needs the session that it is of.');
  }
  if (!prefix) return undefined;

  const session_id = await sessions.find(prefix);
  const turns = (await sessions.read(session_id)).filter((entry) => entry.type === 'turn.started');
  const name = `Session ${shortId(session_id)}`;
  // What is written here is told to later tasks as the user's own word.
  const above = turns.find(({ role }) => !covers(caller.role, role));
  if (above)
    throw new AgencyError(
      'forbidden',
      `${name} is an ${above.role}'s, and this token a lesser role's.`,
    );
  if (turns.length >= LIMITS.sessionTurns) {
    throw new AgencyError(
      'too_large',
      `${name} is full, with ${plural(turns.length, 'turn')}. Start another.`,
    );
  }
  return { session_id, directory: turns.at(-1)?.directory };
}

/** What a goal asks in so many words to have remembered, if its writer may and there is room. */
export async function notesIn(goal: string, root: string, caller: Caller, team: TeamStore) {
  if (caller.role !== 'executor' || !/remember|记住/i.test(goal)) return undefined;
  const { wishesToRemember } = await import('../memory/sessions/standing.ts');
  const wishes = wishesToRemember(goal).filter(({ length }) => length <= LIMITS.noteCharacters);
  const known = (await team.notes.of(mainCheckout(root))).map(({ text }) => text);
  const fits = [...known, ...wishes].join('').length <= LIMITS.notesCharacters;
  return wishes.length > 0 && fits ? wishes : undefined;
}

export async function remember({ remembered: add, workspace, user }: TaskSpec, team: TeamStore) {
  if (add)
    await team.notes.change(mainCheckout(workspace.root), { add, rewrite: [], forget: [] }, user);
}
