import type { Grant, Output } from '../../protocol/methods.ts';
import { shortId } from '../../protocol/text.ts';
import { type Context, currentFolder, EXIT, report, wantsJson } from '../context.ts';
import { id } from '../options.ts';
import { confirm } from '../prompt.ts';
import { say, table } from '../terminal.ts';

interface TrustOptions {
  revoke?: boolean;
  preview?: boolean;
}

export function addPermissionCommands(context: Context): void {
  const { program, client, env } = context;

  program
    .command('policy')
    .description('see how commands are judged')
    .command('check')
    .description('say whether a command would run, ask or be denied here; nothing is run')
    .argument('<command>', 'the whole command line, in quotes')
    .showHelpAfterError('Put the whole command in quotes.')
    .addHelpText('after', "\nExample:\n  agency policy check 'cd src && git push'")
    .action(async (command: string) => {
      const request = { command, directory: currentFolder(), env };
      report(context, await client.call('policy.check', request), describeJudgement);
    });

  const grants = program.command('grants').description('manage what is always allowed');
  grants
    .command('list', { isDefault: true })
    .description('list the patterns that no longer ask')
    .action(async () => report(context, await client.call('grant.list', {}), describeGrants));
  grants
    .command('revoke')
    .description('make a pattern ask again')
    .argument('<id>', "a grant's id, or the start of it", id)
    .action(async (grant_id: string) => {
      const grant = await client.call('grant.revoke', { grant_id });
      report(context, grant, ({ pattern }) => `This asks again: ${pattern}`);
    });

  program
    .command('trust')
    .description("let this project's config open the services, hosts and variables that it names")
    .option('--preview', 'only show what it asks for')
    .option('--revoke', 'end the trust')
    .action((options: TrustOptions) => trust(context, options));
}

async function trust(context: Context, { revoke, preview }: TrustOptions): Promise<void> {
  const directory = currentFolder();
  const set = (settings: string[]) => context.client.call('trust.set', { directory, settings });
  if (revoke) return report(context, await set([]), ({ project }) => `${project} is not trusted.`);

  const asked = await context.client.call('trust.get', { directory });
  if (asked.settings.length === 0) {
    return report(context, asked, ({ project }) => `${project} asks for nothing that needs trust.`);
  }
  const list = asked.settings.map((setting) => `  ${setting}`).join('\n');
  if (!wantsJson(context)) say(`The config of ${asked.project} lets commands:\n${list}`);
  if (preview)
    return report(context, asked, ({ trusted }) => `It is ${trusted ? '' : 'not '}trusted.`);
  if (!asked.trusted && (await confirm(context, 'Trust it?')) === false) {
    process.exitCode = EXIT.failed;
    return;
  }
  report(context, await set(asked.settings), () => 'Trusted. Anything more will need trust again.');
}

function describeJudgement({ verdict, reason, concerns }: Output<'policy.check'>): string {
  if (concerns.length === 0) return `${verdict}: ${reason}`;
  const lines = concerns.flatMap(({ command, reason, paths = [], pattern }, index) => [
    ...(command === concerns[index - 1]?.command ? [] : [`  ${command}`]),
    `    ${reason}${pattern ? ` (pattern: ${pattern})` : ''}`,
    ...paths.filter((path) => !reason.includes(path)).map((path) => `      ${path}`),
  ]);
  return [`${verdict}:`, ...lines].join('\n');
}

function describeGrants(grants: Grant[]): string {
  if (grants.length === 0)
    return 'Nothing is always allowed. `agency approve ID --always` adds to this.';
  const rows = grants.map(({ grant_id, by, project, pattern }) => [
    shortId(grant_id),
    by,
    project,
    pattern,
  ]);
  return table([['ID', 'BY', 'PROJECT', 'PATTERN'], ...rows]);
}
