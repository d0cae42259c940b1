import { relative, resolve } from 'node:path';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { clip, tagged } from '../../protocol/text.ts';
import { workspaceOf } from '../calls.ts';
import type { Drive } from '../runtime.ts';
import type { Section } from './section.ts';

const HITS = 5;
/** An agent can search by itself, so it does not wait for a large project's first index. */
const PATIENCE_MS = 2000;

/** The blocks that the index finds for the task's goal, with paths from the working folder. */
export async function hitsFor(drive: Drive, signal = drive.signal): Promise<SearchHit[]> {
  const { state } = drive.journal;
  const { root, directory } = state.spec.workspace;
  const request = { query: state.spec.goal, limit: HITS };
  const hits = await drive.runtime.indexes.search(workspaceOf(drive, state), request, signal);
  return hits.map((hit) => ({ ...hit, path: relative(directory, resolve(root, hit.path)) }));
}

export async function hitsSection(drive: Drive): Promise<Section> {
  const soon = AbortSignal.any([drive.signal, AbortSignal.timeout(PATIENCE_MS)]);
  const hits = await hitsFor(drive, soon).catch(() => []);
  drive.signal.throwIfAborted();
  const lines = hits.map((hit) =>
    clip(`${placeOf(hit)} ${hit.signature} ${hit.summary}`.trim(), 240),
  );
  const text = lines[0]
    ? `A search for the user's words finds:\n${tagged('hits', lines.join('\n'))}`
    : '';
  return { topic: 'hits', text };
}

export function placeOf({ path, start_line, end_line }: SearchHit): string {
  return `${path}:${start_line}-${end_line}`;
}
