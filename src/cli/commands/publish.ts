import { relative, resolve } from 'node:path';
import { renderReceipt } from '../../client/receipt.ts';
import { AgencyError } from '../../protocol/errors.ts';
import { isFinished } from '../../protocol/task-record.ts';
import { headline, listed, plural, shortId } from '../../protocol/text.ts';
import { type Context, report, taskCommand } from '../context.ts';
import { commitHere, commitOnBranch } from '../git/commit.ts';
import { firstWithout, hunksOf } from '../git/hunks.ts';
import { propose } from '../git/pull-request.ts';
import { Repository } from '../git/repository.ts';
import { confirm } from '../prompt.ts';
import { harmless, say } from '../terminal.ts';

interface Options {
  message?: string;
  branch?: string;
  base?: string;
  verify: boolean;
}

export function addPublishCommands(context: Context): void {
  const { client } = context;
  const committer = (name: string, description: string) =>
    taskCommand(context, name, description)
      .option('-m, --message <text>', "the commit's message (default: the task and its summary)")
      .option('--branch <name>', 'commit on this new branch')
      .option('--no-verify', "skip git's hooks that check a commit");

  committer('commit', "commit a task's changes, and none of your own").action(
    async (task_id: string, options: Options) => {
      const { repository, draft, task, branch } = await prepare(context, task_id, options);
      const lacking = !options.branch && firstWithout(repository, draft.hunks);
      if (lacking && !task.worktree) {
        const remedy = 'To commit them all the same, name a new --branch.';
        throw new AgencyError('conflict', `${lacking} no longer has the task's changes. ${remedy}`);
      }
      const made =
        options.branch || lacking
          ? commitOnBranch(repository, draft, { branch, base: 'HEAD' })
          : commitHere(repository, draft);
      report(context, made, ({ commit, branch = 'a detached HEAD', files }) => {
        return `Committed ${shortId(commit)} on ${branch}, with ${plural(files.length, 'file')}: ${listed(files)}`;
      });
    },
  );

  committer('pr', "push a task's changes on a new branch, and open a pull request")
    .option('--base <branch>', "the remote's branch to go into (default: your branch's upstream)")
    .action(async (task_id: string, options: Options) => {
      const { repository, draft, trailer, branch, isIn } = await prepare(context, task_id, options);
      const receipt = await client.call('task.receipt', { task_id });
      const body = harmless(renderReceipt({ ...receipt, files: receipt.files.filter(isIn) }));
      const [title = ''] = draft.message.split('\n');
      const proposal = {
        title,
        trailer,
        body,
        branch,
        named: Boolean(options.branch),
        base: options.base,
      };
      report(
        context,
        propose(repository, draft, proposal),
        ({ remote, branch, base, tool, url }) => {
          const byHand = `${tool} is not installed, so open the request yourself. Its text: agency receipt ${task_id}`;
          return `Pushed ${branch} to ${remote}, for ${base}.\n${url ?? byHand}`;
        },
      );
    });

  taskCommand(context, 'receipt', 'say what a task changed, checked and cost, in Markdown').action(
    async (task_id: string) =>
      report(context, await client.call('task.receipt', { task_id }), renderReceipt),
  );
}

async function prepare(context: Context, task_id: string, options: Options) {
  const task = await context.client.call('task.get', { task_id });
  const id = shortId(task.task_id);
  if (!isFinished(task.status)) throw new AgencyError('conflict', `Task ${id} is ${task.status}.`);

  if (!task.verification?.verified)
    say(`The work of task ${id} is not verified.`, 'warning', process.stderr);

  const files = await context.client.call('task.files', { task_id });
  if (files.too_large.length > 0) {
    const large = listed(files.too_large);
    throw new AgencyError(
      'conflict',
      `${large}: too large or too old to have been kept. Commit with git.`,
    );
  }
  const repository = Repository.around(files.root);
  const { hunks, nested } = hunksOf(repository, files);
  if (nested.length > 0) {
    say(
      `Left out, since they are in another repository: ${listed(nested)}`,
      'warning',
      process.stderr,
    );
  }
  if (hunks.size === 0)
    throw new AgencyError('conflict', `Task ${id} changed nothing that git tracks.`);

  const doubtful = task.worktree
    ? []
    : files.changes.filter(({ doubt }) => doubt).map(({ path }) => path);
  if (doubtful.length > 0) {
    const note = `Possibly yours, since they changed while a command ran: ${listed(doubtful)}`;
    say(note, 'warning', process.stderr);
    if ((await confirm(context, 'Include them?')) === false)
      throw new Error('Nothing was committed.');
  }

  const body = task.status === 'succeeded' ? task.summary : undefined;
  const message = options.message ?? harmless([headline(task.title, 72), body ?? ''].join('\n\n'));
  const trailer = `Agency-Task: ${task.task_id}`;
  const draft = { hunks, message: `${message}\n\n${trailer}`, verify: options.verify };
  const isIn = ({ path }: { path: string }) =>
    hunks.has(relative(repository.top, resolve(files.root, path)));
  return { task, repository, draft, trailer, isIn, branch: options.branch ?? `agency/${id}` };
}
