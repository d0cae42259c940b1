import { join } from 'node:path';
import { mentionedIn } from '../../memory/project/mentions.ts';
import type { EventDraft } from '../../protocol/events.ts';
import { sha256 } from '../../store/hashes.ts';
import { gitFolders, readIfFile } from '../../workspace/git-folders.ts';
import { repositoryTop } from '../../workspace/paths.ts';
import { mainCheckout } from '../../workspace/project.ts';
import { refsOf } from '../../workspace/worktrees/repository.ts';
import type { LastDraft } from '../actions.ts';
import { workspaceOf } from '../calls.ts';
import { rulesSection } from '../context/project.ts';
import { earlierTurns } from '../context/session.ts';
import type { Drive } from '../runtime.ts';
import { replyOf } from '../turns.ts';
import { gistOf } from './gist.ts';

const HOUR_MS = 3_600_000;

export async function consultCache(drive: Drive): Promise<void> {
  const { team, journal } = drive;
  const key = await keyOf(drive);
  const answer = await team.answers.get(key);
  if (!answer) return journal.commit([{ type: 'cache.consulted', key }]);

  const { text, ...hit } = answer;
  const [agent = ''] = Object.keys(journal.state.spec.agents);
  const content = [{ type: 'text', text } as const];
  const reply: EventDraft = {
    type: 'message.completed',
    agent,
    model: 'cache',
    content,
    origin: 'cache',
  };
  await journal.commit([{ type: 'cache.consulted', key, hit }, reply]);
}

/** Only a model's own answer, and only if nothing changed while it was made. */
export async function keepAnswer({ type }: LastDraft, drive: Drive): Promise<void> {
  const { state } = drive.journal;
  const { record, cache, spec } = state;
  const text = replyOf(state);
  if (type !== 'task.succeeded' || record.answered_by || record.has_changes || !text) return;
  if (cache?.key !== (await keyOf(drive))) return;
  const lastsMs = (spec.pipeline.cache_hours ?? 0) * HOUR_MS;
  await drive.team.answers.put(cache.key, record.task_id, text, lastsMs);
}

async function keyOf(drive: Drive): Promise<string> {
  const { state } = drive.journal;
  const { goal, attachment, issue, pipeline, agents, role, checks, workspace } = state.spec;
  const files = workspaceOf(drive, state);
  const { snapshot } = await files.capture.before([], [], drive.signal);
  // The fingerprints of keys are salted anew for each task.
  const cast = Object.values(agents).map(({ routes, ...agent }) => [
    agent,
    routes.map(({ name }) => name),
  ]);
  const covered = [
    [gistOf(goal), attachment?.hash, issue?.hash, await earlierTurns(drive)],
    [pipeline, cast, role, checks, (await rulesSection(drive)).version],
    [workspace.directory, snapshot, gitStateOf(workspace.root), mentionedIn(goal, files)],
  ];
  return sha256(JSON.stringify(covered));
}

/** The branches, what is checked out and what is staged. */
function gitStateOf(root: string): string[] {
  const { own } = gitFolders(repositoryTop(root));
  const hashOf = (name: string) => sha256(readIfFile(join(own, name)) ?? '');
  return [refsOf(mainCheckout(root)), hashOf('HEAD'), hashOf('index')];
}
