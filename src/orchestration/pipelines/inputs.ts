import { isAbsolute } from 'node:path';
import { describeChecks, describeGoal, describeProject, tagged } from '../../agents/briefing.ts';
import { digest } from '../../memory/digest.ts';
import { isOwnChange, netChanges } from '../../protocol/changes.ts';
import { listed } from '../../protocol/text.ts';
import { workspaceOf } from '../calls.ts';
import { changedPaths } from '../gate/checks.ts';
import { changesOf } from '../history.ts';
import type { Drive } from '../runtime.ts';

/** One part of a prompt. An agent is given each `key` once. One without a key is always news. */
export interface Section {
  key?: string;
  text: string;
  /** The agent whose own words these are. */
  author?: string;
  logs?: Record<string, string>;
}

/** Each input as it is now. Those that have nothing to say are left out. */
export async function gatherInputs(names: readonly string[], drive: Drive): Promise<Section[]> {
  const sections = new Map<string, Section>();
  for (const name of names) {
    const section = await inputNamed(name, drive);
    if (section?.text) sections.set(section.key ?? name, section);
  }
  return [...sections.values()];
}

export function joined(sections: readonly Section[]) {
  const logs = sections.flatMap((section) => Object.entries(section.logs ?? {}));
  return {
    text: sections.map(({ text }) => text).join('\n\n'),
    logs: logs.length > 0 ? Object.fromEntries(logs) : undefined,
  };
}

async function inputNamed(name: string, drive: Drive): Promise<Section | undefined> {
  const { state } = drive.journal;
  switch (name) {
    case 'goal':
      return { key: name, text: describeGoal(state.spec) };
    case 'project':
      return { key: name, text: describeProject(state.spec) };
    case 'checks':
      return { key: name, text: describeChecks(state.spec) };
    case 'files':
      return { text: `Files changed so far: ${listed(changedPaths(state), ', ', 100) || 'none'}` };
    case 'diff':
      return diffSection(drive);
  }
  const result = name === 'previous' ? state.handover : state.results.get(name);
  if (!result?.summary) return undefined;
  const { task_id, seq, step, summary, agent } = result;
  const text = tagged('result', summary, ` of="${step}"`);
  return { key: `${task_id}:${seq}`, text, author: agent };
}

async function diffSection(drive: Drive): Promise<Section> {
  const { team, journal } = drive;
  const { spec, record, ledger } = journal.state;
  const { renderPatch } = await import('../../workspace/changes/patch.ts');
  const { masker } = workspaceOf(drive, journal.state);
  const own = (await changesOf(team, record.task_id)).filter(isOwnChange);

  let patch = '';
  for (const change of netChanges(own).filter(({ path }) => !isAbsolute(path))) {
    // Some secrets are known only by the file that they stand in.
    const get = async (hash: string) => masker.maskFile(change.path, await team.blobs.get(hash));
    patch += await renderPatch({ get }, spec.workspace.root, [change]);
  }
  if (!patch) return { text: 'No file was changed.' };

  const ref = `diff${ledger.logs.size + 1}`;
  const { text, partial } = digest(patch, ref);
  const logs = partial ? { [ref]: await team.blobs.put(Buffer.from(patch)) } : undefined;
  return { text: tagged('diff', text.trimEnd()), logs };
}
