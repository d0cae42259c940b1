import { titleOf } from '../../agents/history/titles.ts';
import { describeTurn } from '../../memory/sessions/recap.ts';
import { isOwnChange } from '../../protocol/changes.ts';
import type { TaskEvent } from '../../protocol/events.ts';
import { EARLIER_REF, SESSION_REF } from '../../protocol/history.ts';
import { callsOf, textOf } from '../../protocol/parts.ts';
import { wholeProject } from '../../workspace/project.ts';
import { changesIn, historyOf } from '../history.ts';
import type { Drive } from '../runtime.ts';
import { maskedPatch } from './patch.ts';
import { earlierTurns } from './session.ts';

/** What has been folded, as a text that `read_log` can page and search. It is made from the logs. */
export async function storedHistory(ref: string, agent: string, drive: Drive) {
  const { record, spec } = drive.journal.state;
  if (ref === EARLIER_REF) return transcriptOf(await historyOf(drive.team, record.task_id), agent);

  const turns = await earlierTurns(drive);
  const project = wholeProject(spec.workspace.root);
  if (ref === SESSION_REF) return turns.map((turn) => describeTurn(turn, project)).join('\n');
  const turn = turns.find(({ number }) => ref === `turn${number}`);
  if (!turn) return undefined;
  const events = await historyOf(drive.team, turn.task_id);
  const patch = await maskedPatch((await changesIn(drive.team, events)).filter(isOwnChange), drive);
  return [`## user\n${turn.text}`, patch && `## its changes\n${patch}`, transcriptOf(events)]
    .filter(Boolean)
    .join('\n');
}

function transcriptOf(events: readonly TaskEvent[], only?: string): string {
  const titles = new Map<string, string>();
  const passages = events.flatMap((event) => {
    if (event.type === 'tool.executed') {
      const key = `${event.task_id} ${event.call_id}`;
      return titles.has(key) ? `## ${titles.get(key)}\n${event.output}` : [];
    }
    if (event.type !== 'message.completed' || (only ?? event.agent) !== event.agent) return [];
    for (const { id, tool, input } of callsOf(event.content)) {
      titles.set(`${event.task_id} ${id}`, titleOf(tool, input));
    }
    const words = textOf(event.content).trim();
    return words ? `## ${event.agent}\n${words}` : [];
  });
  return passages.join('\n');
}
