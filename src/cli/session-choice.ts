import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { AgencyError } from '../protocol/errors.ts';
import type { Params } from '../protocol/methods.ts';
import { type Context, currentFolder } from './context.ts';
import { id, wholeNumber } from './options.ts';

type Request = Params<'task.create'>;

export interface SessionOptions {
  session?: string;
  continue?: boolean;
  sessionVersion?: number;
}

export function withSessionOptions(command: Command): Command {
  return command
    .addOption(
      new Option('-c, --continue', 'go on with your last session in this project').conflicts(
        'session',
      ),
    )
    .option('--session <id>', 'go on with this session', id)
    .option(
      '--session-version <number>',
      'refuse if the session has moved on from this',
      wholeNumber,
    );
}

export async function chooseSession(
  { client }: Context,
  options: SessionOptions,
): Promise<Pick<Request, 'session_id' | 'session_version'>> {
  const session_version = options.sessionVersion;
  if (!options.continue) return { session_id: options.session, session_version };
  const [last] = await client.call('session.list', {
    directory: currentFolder(),
    mine: true,
    limit: 1,
  });
  if (last) return { session_id: last.session_id, session_version };
  throw new AgencyError(
    'invalid',
    'You have no session in this project yet. Leave out --continue.',
  );
}

/** Hands back what a refused message held. A pipe cannot be read twice, so that goes to a file. */
export function withUnsentText(error: AgencyError, { goal, attachment }: Request): AgencyError {
  const file = attachment && join(mkdtempSync(join(tmpdir(), 'agency-unsent-')), 'input.txt');
  if (file) writeFileSync(file, attachment);
  const lines = [error.message, `Not sent: ${goal}`, file && `The piped input is in ${file}`];
  return new AgencyError(error.kind, lines.filter(Boolean).join('\n'));
}
