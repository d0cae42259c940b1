import { CHARACTERS_PER_TOKEN, windowOf } from '../../models/window.ts';
import type { Turn } from '../../protocol/sessions.ts';
import type { TaskSpec } from '../../protocol/task.ts';
import { wholeProject } from '../../workspace/project.ts';
import type { Drive } from '../runtime.ts';
import type { TaskState } from '../task-state.ts';
import { type Section, versioned } from './section.ts';

/** The most of a model's window that earlier turns may take, and constraints as much again. */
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

export async function historySection(
  turns: readonly Turn[],
  { spec }: TaskState,
): Promise<Section> {
  const { recapOf } = await import('../../memory/sessions/recap.ts');
  const text = recapOf(turns, spec.goal, wholeProject(spec.workspace.root), roomIn(spec));
  return { topic: 'history', text };
}

/** A retry may have newer ones than its first try had. */
export async function standingSection(
  turns: readonly Turn[],
  { spec }: TaskState,
): Promise<Section> {
  const { describeStanding } = await import('../../memory/sessions/standing.ts');
  return versioned('standing', describeStanding(turns, roomIn(spec)));
}

function roomIn({ agents }: TaskSpec): number {
  const windows = Object.values(agents).map(({ routes }) => windowOf(routes, Infinity));
  return Math.min(...windows) * WINDOW_SHARE * CHARACTERS_PER_TOKEN;
}
