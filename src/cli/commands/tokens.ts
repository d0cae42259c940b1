import { Option } from 'commander';
import type { Params } from '../../protocol/methods.ts';
import { ROLES } from '../../protocol/roles.ts';
import { shortId } from '../../protocol/text.ts';
import { type Context, report } from '../context.ts';
import { id } from '../options.ts';
import { table } from '../terminal.ts';

export function addTokenCommands(context: Context): void {
  const { program, client } = context;
  const token = program.command('token').description('manage the tokens that other programs use');

  token
    .command('create')
    .description('make a token and print it, this once')
    .option('--name <name>', 'what it is for')
    .addOption(
      new Option('--role <role>', 'the most that it may do (default: executor)').choices(ROLES),
    )
    .action(async (options: Params<'token.create'>) => {
      report(context, await client.call('token.create', options), (created) => created.token);
    });

  token
    .command('list')
    .description('list tokens')
    .action(async () => {
      report(context, await client.call('token.list', {}), (tokens) => {
        const rows = tokens.map((each) => [
          shortId(each.token_id),
          each.role,
          each.created_at,
          each.name,
        ]);
        return table([['ID', 'ROLE', 'CREATED', 'NAME'], ...rows]);
      });
    });

  token
    .command('revoke')
    .description('end a token')
    .argument('<id>', "a token's id, or the start of it", id)
    .action(async (token_id: string) => {
      report(
        context,
        await client.call('token.revoke', { token_id }),
        ({ name }) => `Revoked ${name}.`,
      );
    });
}
