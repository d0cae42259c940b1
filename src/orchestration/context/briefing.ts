import { mentionedIn } from '../../memory/project/mentions.ts';
import { workspaceOf } from '../calls.ts';
import type { Drive } from '../runtime.ts';
import { gatherInputs } from './inputs.ts';
import { rulesFor, rulesSection } from './project.ts';
import { type Section, type Told, versioned } from './section.ts';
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
  const turns = await earlierTurns(drive);
  const needsGoal = names.includes('goal') && !told.has('goal');
  const hasPast = turns.length > 0;
  const own = [
    needsGoal && hasPast && (await historySection(turns, state)),
    hasPast && inPlaceOfOld(await standingSection(turns, state), told),
    ...(needsGoal ? namedFiles(drive, told) : []),
  ].flatMap((section) => section || []);

  const inputs = (await gatherInputs(names, drive, told)).map((section) =>
    section.topic === 'goal' && hasPast
      ? { ...section, text: `The user now says:\n${section.text}` }
      : section,
  );
  const place = inputs.findIndex(({ topic }) => topic !== 'project' && topic !== 'checks');
  const rules = inPlaceOfOld(await rulesSection(drive), told);
  return [rules, ...inputs.toSpliced(place < 0 ? Infinity : place, 0, ...own)];
}

function inPlaceOfOld(section: Section, told: Told): Section {
  const { topic = '', text } = section;
  const before = told.get(topic);
  if (before === undefined || before === versioned(topic, '').version) return section;
  const what = topic === 'rules' ? "The project's rules and notes" : "The user's constraints";
  return {
    ...section,
    text: `${what} have changed, and those above no longer hold.\n${text}`.trim(),
  };
}

function namedFiles(drive: Drive, known: Told): Section[] {
  const { state } = drive.journal;
  const workspace = workspaceOf(drive, state);
  const named = mentionedIn(state.spec.goal, workspace);
  const { rules = '', told = {} } = rulesFor(
    named.map(({ file }) => file),
    workspace,
    known,
  );
  const topics = Object.keys(told).map((topic) => ({ topic, text: '' }));
  return [{ text: rules }, ...topics, ...named.map(({ text }) => ({ text }))];
}
