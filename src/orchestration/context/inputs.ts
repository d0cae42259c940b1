import { describeChecks, describeGoal } from '../../agents/briefing.ts';
import { isOwnChange } from '../../protocol/changes.ts';
import { listed, tagged } from '../../protocol/text.ts';
import { nextRef } from '../../tools/ledger.ts';
import { changesOf } from '../history.ts';
import type { Drive } from '../runtime.ts';
import type { StepResult } from '../task-state.ts';
import { hitsSection } from './code.ts';
import { maskedPatch } from './patch.ts';
import { projectSection } from './project.ts';
import { type Section, type Told, versioned } from './section.ts';

/** Each input as it is now. */
export async function gatherInputs(
  names: readonly string[],
  drive: Drive,
  told: Told = new Map(),
): Promise<Section[]> {
  const sections = new Map<string, Section>();
  for (const name of names) {
    const section = await inputNamed(name, drive, told);
    if (section) sections.set(section.topic ?? name, section);
  }
  return [...sections.values()];
}

export function versionOf({ task_id, seq }: StepResult): string {
  return `${task_id}:${seq}`;
}

async function inputNamed(name: string, drive: Drive, told: Told): Promise<Section | undefined> {
  const { state } = drive.journal;
  switch (name) {
    case 'goal':
      return { topic: name, text: describeGoal(state.spec) };
    case 'project':
      return told.has(name) ? undefined : projectSection(drive);
    case 'hits':
      return told.has(name) ? undefined : hitsSection(drive);
    case 'diff':
      return diffSince(told.get(name), drive);
    case 'checks':
      // A retry may have others.
      return versioned(name, describeChecks(state.spec));
    case 'files': {
      const changes = [...state.ledger.changed.values()].filter(isOwnChange);
      const files = changes.map(({ path, after }) => (after ? path : `${path} (deleted)`));
      return { text: `Files changed so far: ${listed(files, ', ', 100) || 'none'}` };
    }
  }
  const result = name === 'previous' ? state.handover : state.results.get(name);
  if (!result?.summary) return undefined;
  const { step, summary, agent: author } = result;
  const text = tagged('result', summary, ` of="${step}"`);
  return { topic: `result ${step}`, version: versionOf(result), text, author };
}

/** The task's changes only grow in number, so their count names a version of its diff. */
async function diffSince(known: string | undefined, drive: Drive): Promise<Section> {
  const { team, journal } = drive;
  const { record, ledger } = journal.state;
  const own = (await changesOf(team, record.task_id)).filter(isOwnChange);
  if (Number(known) === own.length) return { text: 'No file has changed since you saw the diff.' };

  const patch = await maskedPatch(own.slice(Number(known ?? 0)), drive);
  const ref = nextRef(ledger);
  const { digest } = await import('../../memory/digest.ts');
  const { text, partial } = digest(patch, ref);
  const shown = tagged('diff', patch ? text.trimEnd() : 'No file was changed.');
  return {
    topic: 'diff',
    version: String(own.length),
    text: known ? `Changed since you saw the diff:\n${shown}` : shown,
    logs: partial ? { [ref]: await team.blobs.put(Buffer.from(patch)) } : undefined,
  };
}
