import { digest } from '../memory/digest.ts';
import { clip } from '../protocol/text.ts';
import type { ToolResult } from '../protocol/tools.ts';
import type { ToolContext } from './tool.ts';

export interface CommandEnd {
  status: ToolResult['status'];
  /** How it ended, in words. */
  note: string;
  output: Buffer;
  exitCode?: number;
}

/** Digests a command's output, keeps the raw log, and finds what changed since `before`. */
export async function commandResult(
  { status, note, output, exitCode }: CommandEnd,
  before: string,
  { workspace, ledger }: ToolContext,
): Promise<ToolResult> {
  const ref = `log${ledger.logs.size + 1}`;
  const { text, partial } = digest(String(output), ref);
  const { snapshot, changes } = await workspace.changesSince(before);

  const paths = clip(changes.map(({ path }) => path).join(', '), 300);
  return {
    status,
    output: [text, paths && `[changed: ${paths}]`, `[${note}]`].filter(Boolean).join('\n'),
    exit_code: exitCode,
    changes: changes.length > 0 ? changes : undefined,
    log: partial ? { ref, hash: await workspace.blobs.put(output) } : undefined,
    snapshot,
  };
}
