import { ATTACHMENT_REF, ISSUE_REF } from '../../agents/briefing.ts';
import { readableLines } from '../../memory/digests/kinds.ts';
import { changesIn, historyOf } from '../../orchestration/history.ts';
import { actionOf, isOwnChange, netChanges } from '../../protocol/changes.ts';
import { AgencyError, messageOf } from '../../protocol/errors.ts';
import type { TaskEvent } from '../../protocol/events.ts';
import { groupBy } from '../../protocol/groups.ts';
import type { Input, Output } from '../../protocol/methods.ts';
import type { LogEntry, SnapshotFiles } from '../../protocol/snapshot-methods.ts';
import { headline, listed } from '../../protocol/text.ts';
import type { TeamStore } from '../../store/store.ts';
import { pageOrMatches } from '../../tools/built-in/read-log.ts';
import { LineRange } from '../../tools/line-range.ts';

const MAX_HITS = 200;

export async function filesIn(team: TeamStore, taskId: string): Promise<SnapshotFiles> {
  const events = await historyOf(team, taskId);
  const results = events.filter((event) => event.type === 'tool.executed');
  const own = netChanges((await changesIn(team, events)).filter(isOwnChange));
  // A file has several changes if someone else's came between them.
  const changes = groupBy(own, ({ path }) => path);
  const opened = new Set(results.flatMap(({ seen }) => seen?.path ?? []));
  const hits = results.toReversed().flatMap((result) => result.hits ?? []);
  const places = groupBy(hits, ({ path, start_line }) => `${path}:${start_line}`);
  return {
    changed: [...changes].map(([path, [first, ...later]]) => {
      return { path, action: actionOf({ ...first, after: (later.at(-1) ?? first).after }) };
    }),
    read: [...opened].filter((path) => !changes.has(path)).sort(),
    hits: [...places.values()].slice(0, MAX_HITS).map(([newest]) => newest),
  };
}

export async function logsOf(team: TeamStore, taskId: string): Promise<LogEntry[]> {
  return logsIn(await historyOf(team, taskId)).map(({ hash, ...entry }) => entry);
}

/** A blob is reached only by a ref that the task's own events give. */
export async function readLogOf(
  team: TeamStore,
  { task_id, ref, line_range, pattern }: Input<'task.readLog'>,
): Promise<Output<'task.readLog'>> {
  const logs = logsIn(await historyOf(team, task_id));
  const named = logs.filter((log) => log.ref === ref);
  const log = named.find((each) => each.task_id === task_id) ?? named[0];
  if (!log) {
    const known = listed(logs.map((each) => each.ref)) || 'none';
    throw new AgencyError('not_found', `There is no log "${ref}". Logs of this task: ${known}.`);
  }
  if (!LineRange.optional().safeParse(line_range).success)
    throw new AgencyError('invalid', 'Write a range of lines like "10-40" or "500-".');

  const lines = readableLines(String(await team.blobs.get(log.hash)));
  try {
    return { text: pageOrMatches(lines, line_range, pattern), total_lines: lines.length };
  } catch (error) {
    throw new AgencyError('invalid', messageOf(error));
  }
}

function logsIn(events: readonly TaskEvent[]): (LogEntry & { hash: string })[] {
  const titles = new Map<string, string>();
  const logs = events.flatMap((event) => {
    const { task_id, time } = event;
    if (event.type === 'tool.started') titles.set(task_id, headline(event.title, 200));
    if (event.type === 'task.created') {
      const given = Object.entries({
        [ATTACHMENT_REF]: event.attachment,
        [ISSUE_REF]: event.issue,
      });
      return given.flatMap(([ref, text]) =>
        text ? { task_id, time, ref, hash: text.hash, title: 'Given with the task' } : [],
      );
    }
    if (event.type === 'tool.executed' && event.log) {
      return {
        task_id,
        time,
        ...event.log,
        title: titles.get(task_id) ?? event.tool,
        exit_code: event.exit_code,
      };
    }
    if (event.type !== 'agent.prompted') return [];
    return Object.entries(event.logs ?? {}).map(([ref, hash]) => {
      return { task_id, time, ref, hash, title: `Given to the ${event.agent}` };
    });
  });
  // A retry or a job begins with what the task before it had.
  return [...groupBy(logs, ({ ref, hash }) => `${ref} ${hash}`).values()].map(([first]) => first);
}
