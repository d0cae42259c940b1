import { CHARACTERS_PER_TOKEN, windowOf } from '../../models/window.ts';
import type { Turn } from '../../protocol/sessions.ts';
import { wholeProject } from '../../workspace/project.ts';
import type { Drive } from '../runtime.ts';
import type { Section } from './inputs.ts';

/** The most of a model's window that earlier turns may take. */
const WINDOW_SHARE = 0.25;

/** Those before the task's own, without its other attempts. */
export async function earlierTurns({ team, journal }: Drive): Promise<Turn[]> {
  const { spec, record } = journal.state;
  if (spec.opens_session) return [];
  const { turnsOf } = await import('../../memory/sessions/turns.ts');
  const turns = turnsOf(await team.sessions.read(spec.session_id));
  const own = turns.findIndex(({ task_id }) => task_id === spec.root_id);
  return turns.slice(0, own).filter(({ trace_id }) => trace_id !== record.trace_id);
}

export async function historySection(turns: readonly Turn[], drive: Drive): Promise<Section> {
  const { goal, workspace, agents } = drive.journal.state.spec;
  const { recapOf } = await import('../../memory/sessions/recap.ts');
  const window = Math.min(...Object.values(agents).map(({ routes }) => windowOf(routes, Infinity)));
  const room = window * WINDOW_SHARE * CHARACTERS_PER_TOKEN;
  return { topic: 'history', text: recapOf(turns, goal, wholeProject(workspace.root), room) };
}

export async function standingSection(turns: readonly Turn[]): Promise<Section> {
  const { describeStanding } = await import('../../memory/sessions/standing.ts');
  return { topic: 'standing', text: describeStanding(turns) };
}
