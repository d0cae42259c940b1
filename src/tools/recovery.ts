import { messageOf } from '../protocol/errors.ts';
import type { ToolIntent, ToolResult } from '../protocol/tools.ts';
import { commandResult } from './command-result.ts';
import { settleWrites } from './editing/writes.ts';
import { doubtsAfter } from './ledger.ts';
import { CANCELLED, type ToolContext } from './tool.ts';

const NOTES = {
  cancelled: 'cancelled while it ran',
  interrupted:
    'interrupted, outcome unknown: the server stopped while this ran. Check what it did before you repeat it',
};

/**
 * The result of a call that started and was cut off. Nothing is done a second time.
 * Files that were written after the time `until` are someone else's work.
 */
export async function recoverCall(
  intent: ToolIntent,
  context: ToolContext,
  until?: number,
): Promise<ToolResult> {
  const { workspace, signal } = context;
  const status = signal.reason === CANCELLED ? 'cancelled' : 'interrupted';
  try {
    if (intent.kind === 'write') return settleWrites(intent.changes, workspace);
    const end = {
      status,
      note: NOTES[status],
      output: workspace.commands.partialOutput(),
      until,
    } as const;
    return await commandResult(end, intent, context);
  } catch (error) {
    const in_doubt =
      intent.kind === 'command' ? doubtsAfter(context.ledger, intent, false) : undefined;
    return { status, output: `[${NOTES[status]}]\n${messageOf(error)}`, in_doubt };
  }
}
