import { digest, withinLineLimit } from '../memory/digest.ts';
import { messageOf } from '../protocol/errors.ts';
import { clip } from '../protocol/text.ts';
import type { ToolResult } from '../protocol/tools.ts';
import type { ToolContext } from './tool.ts';

export interface CommandEnd {
  status: ToolResult['status'];
  /** How it ended, in words. */
  note: string;
  output: Buffer;
  exitCode?: number;
  /** When it ended, if that was not just now. */
  until?: number;
}

/** Digests a command's output, keeps the raw log, and finds what changed since `before`. */
export async function commandResult(
  { status, note, output: raw, exitCode, until }: CommandEnd,
  before: string,
  { workspace, ledger }: ToolContext,
): Promise<ToolResult> {
  const output = withinLineLimit(raw);
  const ref = `log${ledger.logs.size + 1}`;
  const { text, partial } = digest(String(output), ref);
  // The command has run, so its output and exit code count even if this fails.
  let fault = '';
  const { snapshot, changes } = await workspace.changesSince(before, until).catch((error) => {
    fault = `[changes unknown: ${messageOf(error)}]`;
    return { snapshot: undefined, changes: [] };
  });

  const paths = clip(changes.map(({ path }) => path).join(', '), 300);
  return {
    status,
    output: [
      text || (exitCode && '[no output]'),
      paths && `[changed: ${paths}]`,
      fault,
      `[${note}]`,
    ]
      .filter(Boolean)
      .join('\n'),
    exit_code: exitCode,
    changes: changes.length > 0 ? changes : undefined,
    log: partial ? { ref, hash: await workspace.blobs.put(output) } : undefined,
    snapshot,
  };
}
