import { ago } from '../../client/figures.ts';
import { AgencyError } from '../../protocol/errors.ts';
import type { Session, SessionSummary, Turn } from '../../protocol/sessions.ts';
import { headline, listed, shortId } from '../../protocol/text.ts';
import { type Context, currentFolder, report } from '../context.ts';
import { id, wholeNumber } from '../options.ts';
import { table } from '../terminal.ts';

interface Options {
  here?: boolean;
  limit?: number;
  forget?: number;
}

export function addSessionsCommand(context: Context): void {
  const { program, client } = context;
  program
    .command('sessions')
    .description('list sessions, or show the turns and standing constraints of one')
    .argument('[id]', "a session's id, or the start of it", id)
    .option('--here', "list only this project's")
    .option(
      '--limit <count>',
      'how many sessions (default: 50) or turns (default: 20)',
      wholeNumber,
    )
    .option('--forget <number>', 'drop that standing constraint of the session', wholeNumber)
    .action(async (session_id: string | undefined, { here, limit, forget }: Options) => {
      if (forget !== undefined) await forgetConstraint(context, session_id, forget);
      if (session_id) {
        return report(
          context,
          await client.call('session.get', { session_id, limit }),
          describeSession,
        );
      }
      const directory = here ? currentFolder() : undefined;
      report(context, await client.call('session.list', { directory, limit }), describeSessions);
    });
}

async function forgetConstraint(
  { client }: Context,
  session_id: string | undefined,
  number: number,
) {
  if (!session_id) throw new AgencyError('invalid', "--forget needs a session's id.");
  const { text } =
    (await client.call('session.get', { session_id, limit: 1 })).standing[number - 1] ?? {};
  if (!text) throw new AgencyError('not_found', `The session has no constraint ${number}.`);
  await client.call('session.forget', { session_id, text });
}

function describeSessions(sessions: SessionSummary[]): string {
  if (sessions.length === 0)
    return 'No sessions to list. Each `agency run` or `agency ask` starts one.';
  const rows = sessions.map(({ session_id, version, updated_at, project, title }) => [
    shortId(session_id),
    String(version),
    ago(updated_at),
    headline(project.split('/').at(-1) ?? '', 24),
    headline(title, 60),
  ]);
  return table([['ID', 'VERSION', 'LAST USED', 'PROJECT', 'FIRST TASK'], ...rows]);
}

function describeSession({ session_id, version, project, turns, standing }: Session): string {
  const id = shortId(session_id);
  const before = (turns[0]?.number ?? 1) - 1;
  const constraints = standing.map(({ turn, text }, at) => [
    `  ${at + 1}`,
    `${text} (turn ${turn})`,
  ]);
  return [
    `Session ${id}, version ${version}, in ${project}`,
    before > 0 && `Not shown: the first ${before} turns. --limit shows more.`,
    ...turns.map(describeTurn),
    constraints.length > 0 &&
      `Standing constraints, which every agent is told. --forget NUMBER drops one.\n${table(constraints)}`,
    `Go on with: agency run --session ${id} "TASK"`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeTurn(turn: Turn): string {
  const { number, task_id, entry_point, time, text, end, superseded, retry_of, about } = turn;
  const status = [end?.status ?? 'open', superseded].filter(Boolean).join(', then ');
  return [
    `${number}. ${retry_of ? `Retry of ${about}. ` : ''}${headline(text, 300)}`,
    end?.reply && headline(end.reply, 300),
    end?.files[0] && `Changed: ${listed(end.files, ', ', 10)}`,
    `Task ${shortId(task_id)} · ${status} · ${ago(time)} from ${entry_point}`,
  ]
    .filter(Boolean)
    .join('\n   ');
}
