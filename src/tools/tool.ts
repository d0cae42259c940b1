import type * as z from 'zod';
import type { Role } from '../protocol/roles.ts';
import type { Question, Risk, ToolIntent, ToolResult } from '../protocol/tools.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What a task's earlier calls have established. */
export interface Ledger {
  /** The hash of each file as the agent last saw it, by path. */
  seen: ReadonlyMap<string, string>;
  /** The blobs that `read_log` may reach, by reference. */
  logs: ReadonlyMap<string, string>;
  startedAt: number;
}

/** The reason of a signal when the task is ending. With any other, the server is stopping. */
export const CANCELLED = new Error('The task is ending.');

export interface ToolContext {
  role: Role;
  workspace: Workspace;
  ledger: Ledger;
  signal: AbortSignal;
}

export interface CallContext extends ToolContext {
  /** Returns only if a person has said yes to exactly this. Otherwise the call is suspended. */
  demandApproval(doubt: Pick<Question, 'reason' | 'paths'>): void;
}

export interface Prepared {
  /** Committed to the log before `run` is called. */
  intent?: ToolIntent;
  run(): Promise<ToolResult>;
}

export interface Tool<Input = unknown> {
  name: string;
  /** Every request pays for these words. */
  description: string;
  owner: string;
  role: Role;
  risk: Risk;
  input: z.ZodType<Input>;
  /** One line for people. */
  title(input: Input): string;
  /**
   * Judges the call and works out what to do, in one go, so that what is done is what was judged.
   * It throws a `Refusal` for what is never allowed, and changes nothing in the project.
   */
  prepare(input: Input, context: CallContext): Promise<Prepared>;
}

/** The call is not allowed. The message tells the model what to do instead. */
export class Refusal extends Error {}

export function defineTool<Input>(tool: Omit<Tool<Input>, 'owner'>): Tool {
  return { ...tool, owner: 'agency' } as Tool;
}

/** For a tool whose preparation was all of its work. */
export function answer(result: Omit<ToolResult, 'status'>): Prepared {
  return { run: async () => ({ status: 'ok', ...result }) };
}
