import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isDropped } from '../../protocol/errors.ts';
import type { ChangePlan } from '../../protocol/reports.ts';
import { listed, plural, shortId } from '../../protocol/text.ts';
import { type Context, EXIT, taskCommand, wantsJson } from '../context.ts';
import { sayPatch } from '../patch.ts';
import { confirm } from '../prompt.ts';
import { say, sayJson, table } from '../terminal.ts';

const MAX_PREVIEW_LINES = 200;
const SLOW_MS = 2000;

type Kind = 'undo' | 'merge';

interface Options {
  keep?: string[];
  all?: boolean;
  preview?: boolean;
}

export function addChangeCommands(context: Context): void {
  taskCommand(context, 'diff', "show a task's changes as a git patch").action((task_id: string) =>
    showDiff(context, task_id),
  );

  const replayer = (kind: Kind, description: string) =>
    taskCommand(context, kind, description)
      .option('--preview', 'only show what would happen, with the whole patch')
      .option('--keep <path...>', 'leave these files or folders as they are')
      .option('--all', "include changes that are probably not the task's")
      .action((task_id: string, options: Options) => replay(context, kind, task_id, options));
  replayer('undo', "take back a task's changes, and keep your own");
  replayer('merge', "bring a worktree task's changes into your files");
}

export async function showDiff(context: Context, task_id: string): Promise<void> {
  const diff = await context.client.call('task.diff', { task_id });
  if (wantsJson(context)) return sayJson(diff);
  if (!diff.patch) say('The task has changed no files.', 'quiet', process.stderr);
  // `git apply` needs every byte as it is.
  else if (!process.stdout.isTTY) process.stdout.write(diff.patch);
  else sayPatch(diff.patch);
  if (diff.left_out.length === 0) return;
  const others = listed(diff.left_out);
  say(`Changed meanwhile, probably not by the task: ${others}`, 'quiet', process.stderr);
}

async function replay(context: Context, kind: Kind, task_id: string, options: Options) {
  const { all, preview, keep = [] } = options;
  const request = { task_id, all, keep: keep.map(realName) };
  const plan = await context.client.call(`task.${kind}`, request);
  const json = wantsJson(context);
  if (!json) showPlan(kind, plan, preview);

  const conclude = (outcome: ChangePlan, text: string, code: number = EXIT.succeeded) => {
    if (json) sayJson(outcome);
    if (!json || code) say(text, code ? 'bad' : 'plain', code ? process.stderr : process.stdout);
    process.exitCode = code;
  };
  if (plan.conflicts.length > 0) {
    const lines = plan.conflicts.map(({ path, reason }) => `Conflict in ${path}: ${reason}`);
    const others = plan.files.length > 0 ? ' With --keep PATH, the other files go ahead.' : '';
    const remedy = `Nothing was changed.${others}`;
    return conclude(plan, `${listed(lines, '\n')}\n${remedy}`, EXIT.failed);
  }
  const removes = plan.worktree && !plan.worktree.kept;
  if (plan.files.length === 0 && !removes) return conclude(plan, `There is nothing to ${kind}.`);
  if (preview) return conclude(plan, 'This was a preview. Nothing was changed.');

  // A merge only adds to what is there, so a script need not confirm it.
  const agreed = (await confirm(context, 'Go ahead?')) ?? (kind === 'merge' || undefined);
  if (agreed === undefined)
    return conclude(plan, 'Nothing was changed. Add --yes to go ahead.', EXIT.usage);
  if (!agreed) return conclude(plan, 'Nothing was changed.', EXIT.failed);

  const goesOn = `The ${kind} is a task, and goes on without this terminal: see \`agency tasks\`.`;
  const slow = setTimeout(
    () => say(`Waiting for the files. ${goesOn}`, 'quiet', process.stderr),
    SLOW_MS,
  );
  const done = await context.client
    .call(`task.${kind}`, { ...request, confirm: plan.plan_id })
    .catch((error) => {
      throw isDropped(error) ? new Error(`The server stopped. ${goesOn}`) : error;
    })
    .finally(() => clearTimeout(slow));
  const way = done.task_id ? `agency undo ${shortId(done.task_id)}` : `agency merge ${task_id}`;
  const back = done.task_id || kind === 'undo' ? ` To take this back: ${way}` : '';
  return conclude(done, `${kind === 'undo' ? 'Undone' : 'Merged'}.${back}`);
}

function showPlan(
  kind: Kind,
  { root, files, left, patch, worktree }: ChangePlan,
  whole = false,
): void {
  const long = !whole && patch.split('\n', MAX_PREVIEW_LINES).length === MAX_PREVIEW_LINES;
  if (long) say('The patch is long. --preview shows it.', 'quiet');
  else if (patch) sayPatch(patch);

  const rows = [
    ...files.map(({ action, path, doubt, merged }) => {
      const notes = [
        doubt && 'possibly yours: it changed while a command ran',
        merged && 'other edits to it stay',
      ];
      return [`  ${action}`, path, notes.filter(Boolean).join('; ')];
    }),
    ...left.map(({ path, reason }) => ['  leave', path, reason]),
  ];
  if (rows.length > 0)
    say(`\nThe ${kind} touches ${plural(files.length, 'file')} in ${root}:\n${table(rows)}`);
  if (worktree?.kept) say(`The worktree stays, at ${worktree.folder}. ${worktree.kept}`, 'warning');
  else if (worktree) say('The worktree is then removed.');
}

/** The server knows files by their real folders. The file itself may be a link, or be gone. */
function realName(path: string): string {
  const absolute = resolve(path);
  try {
    return join(realpathSync(dirname(absolute)), basename(absolute));
  } catch {
    return absolute;
  }
}
