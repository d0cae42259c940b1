import { extname } from 'node:path';
import { messageOf } from '../../protocol/errors.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { type Action, fail } from '../actions.ts';
import { hitsFor, placeOf } from '../context/code.ts';
import type { Drive } from '../runtime.ts';

const WITH_CODE = 3;

/** Stands in for a model, with the code that the index finds for the question. */
export async function answerFromIndex(
  { agent, reason }: Extract<Action, { kind: 'answer_from_index' }>,
  drive: Drive,
): Promise<void> {
  const { journal, signal } = drive;
  const failWith = (fault: string) =>
    journal.commit(fail(`${reason}, and ${fault}\n\`agency doctor\` checks your models.`).drafts);
  let hits: SearchHit[];
  try {
    hits = await hitsFor(drive);
  } catch (error) {
    signal.throwIfAborted();
    return failWith(`the index cannot stand in: ${messageOf(error)}`);
  }
  if (hits.length === 0) return failWith('the index has no code that fits the question.');

  const others = hits.slice(WITH_CODE).map((hit) => `- ${headOf(hit)}`);
  const text = [
    `${reason}, so this answer comes from the code index, and no model wrote it. The nearest code that it finds:`,
    ...hits.slice(0, WITH_CODE).map(withCode),
    ...(others.length > 0 ? [['See also:', ...others].join('\n')] : []),
  ].join('\n\n');
  const content = [{ type: 'text', text } as const];
  await journal.commit([
    { type: 'message.completed', agent, model: 'rules', content, origin: 'index' },
  ]);
}

function headOf(hit: SearchHit): string {
  const about = hit.summary || (hit.name ? '' : hit.file_summary);
  return `${placeOf(hit)} ${hit.name}`.trim() + (about && `: ${about}`);
}

function withCode(hit: SearchHit): string {
  const lines = hit.text.trimEnd().split('\n');
  const rest = hit.end_line - hit.start_line + 1 > lines.length ? ['…'] : [];
  const ticks = Math.max(2, ...(hit.text.match(/`{3,}/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(ticks + 1);
  return [headOf(hit), fence + extname(hit.path).slice(1), ...lines, ...rest, fence].join('\n');
}
