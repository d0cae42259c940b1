import { mentionedIn } from '../../memory/project/mentions.ts';
import { workspaceOf } from '../calls.ts';
import type { Drive } from '../runtime.ts';
import { gatherInputs, type Section, type Told } from './inputs.ts';
import { rulesSection } from './project.ts';
import { earlierTurns, historySection, standingSection } from './session.ts';

/**
 * A step's inputs for an agent. Rules and standing constraints come whatever the step lists, and
 * the goal brings its session and its files. What changes least is first, for the provider's cache.
 */
export async function gatherBriefing(
  names: readonly string[],
  drive: Drive,
  told: Told = new Map(),
): Promise<Section[]> {
  const { state } = drive.journal;
  const inputs = await gatherInputs(names, drive, told);
  const turns = told.has('standing') && told.has('history') ? [] : await earlierTurns(drive);
  const hasGoal = names.includes('goal');
  const own = [
    hasGoal && turns.length > 0 && (await historySection(turns, drive)),
    turns.length > 0 && (await standingSection(turns)),
    hasGoal && {
      topic: 'named files',
      text: mentionedIn(state.spec.goal, workspaceOf(drive, state)),
    },
  ].flatMap((section) => section || []);
  const place = inputs.findIndex(({ topic }) => topic !== 'project' && topic !== 'checks');
  return [await rulesSection(drive), ...inputs.toSpliced(place < 0 ? Infinity : place, 0, ...own)];
}
