import { runInNewContext } from 'node:vm';
import * as z from 'zod';
import { readableLines } from '../../memory/digests/kinds.ts';
import { boundsOf, pageOf } from '../../memory/lines.ts';
import { codeOf } from '../../protocol/errors.ts';
import { EARLIER_REF, SESSION_REF } from '../../protocol/history.ts';
import { clip } from '../../protocol/text.ts';
import { ToolResult } from '../../protocol/tools.ts';
import { LineRange } from '../line-range.ts';
import { answer, defineTool } from '../tool.ts';

const SEARCH_TIMEOUT_MS = 500;
const CONTEXT_LINES = 2;
const MAX_MATCHES = 100;
const HISTORY_REFS = `Also "${EARLIER_REF}" (this task so far), "${SESSION_REF}" (a list of the session's earlier turns), and "turnN" (turn N of those).`;

export const readLog = defineTool({
  name: 'read_log',
  description:
    'Long output is cut to a digest, which names a ref. This reads or searches all of it.',
  role: 'reader',
  risk: 'read',
  roots: [],
  input: z.object({
    ref: z.string(),
    line_range: LineRange.optional(),
    pattern: z.string().max(1000).optional().describe('regular expression'),
  }),
  output: ToolResult.pick({ status: true, output: true }),
  title: ({ ref, pattern }) => (pattern ? `Search ${ref} for ${pattern}` : `Read ${ref}`),

  async prepare({ ref, line_range, pattern }, { workspace, ledger, history }) {
    const hash = ledger.logs.get(ref);
    const text = hash ? String(await workspace.blobs.get(hash)) : await history?.(ref);
    if (text === undefined) {
      const known = [...ledger.logs.keys()].join(', ') || 'none: all output so far was shown whole';
      const folded = history ? ` ${HISTORY_REFS}` : '';
      throw new Error(`There is no log "${ref}". Logs of this task: ${known}.${folded}`);
    }
    const lines = readableLines(text);
    return answer({ output: pageOrMatches(lines, line_range, pattern) });
  },
});

export function pageOrMatches(lines: string[], range?: string, pattern?: string): string {
  return pattern ? search(lines, pattern, range) : pageOf(lines, range);
}

function search(lines: string[], pattern: string, range?: string): string {
  const { first, last } = boundsOf(lines, range);
  const hits = matchingIndexes(lines, new RegExp(pattern, 'i')).filter(
    (index) => index >= first - 1 && index < last,
  );
  if (hits.length === 0) return `No line matches, of ${last - first + 1}.`;

  const shown = new Map<number, string>();
  for (const hit of hits.slice(0, MAX_MATCHES)) {
    const from = Math.max(0, hit - CONTEXT_LINES);
    for (const [offset, line] of lines.slice(from, hit + CONTEXT_LINES + 1).entries()) {
      shown.set(from + offset, `${from + offset + 1}: ${clip(line, 300)}`);
    }
  }
  const more = hits.length - MAX_MATCHES;
  return [...shown.values(), ...(more > 0 ? [`[${more} more matches]`] : [])].join('\n');
}

/** A pattern can take years to fail, and only a script's time-out can interrupt one. */
function matchingIndexes(lines: string[], pattern: RegExp): number[] {
  const find = () => lines.flatMap((line, index) => (pattern.test(line) ? [index] : []));
  try {
    return runInNewContext('find()', { find }, { timeout: SEARCH_TIMEOUT_MS });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error('The pattern takes too long. Use a simpler one.');
  }
}
