import type * as z from 'zod';
import type { Indexes } from '../memory/index/indexes.ts';
import type { Concern, PolicyRules } from '../protocol/policy.ts';
import type { Role } from '../protocol/roles.ts';
import type { Risk, ToolIntent, ToolResult } from '../protocol/tools.ts';
import type { Zone } from '../workspace/view.ts';
import type { Location, Workspace } from '../workspace/workspace.ts';
import type { Ledger } from './ledger.ts';

/** The reason of a signal when the task is ending. With any other, the server is stopping. */
export const CANCELLED = new Error('The task is ending.');

export interface ToolContext {
  role: Role;
  workspace: Workspace;
  indexes: Indexes;
  ledger: Ledger;
  /** The hash of each file as this agent last saw it. What another has read tells it nothing. */
  seen: ReadonlyMap<string, string>;
  policy: PolicyRules[];
  /** The project's settings that wait for `agency trust`. */
  withheld?: string[];
  /** The patterns that people have allowed for this project. */
  grants(): Promise<ReadonlySet<string>>;
  /** Set if the server makes the call, to run a command from the project's config. */
  configured?: { leases?: string[]; throwaway: boolean };
  /** Whether another agent is at work on a file, named as in change sets. Asked under its lease. */
  heldByAnother?(path: string): Promise<boolean>;
  /** The folded history that a ref stands for, if it stands for any. */
  history?(ref: string): Promise<string | undefined>;
  signal: AbortSignal;
}

export interface CallContext extends ToolContext {
  /** The tools that the caller's definition lists. */
  allowed: readonly string[];
  /** Finds where a path leads, and lets the call go on only if the tool may go there. */
  locate(path: string): Promise<Location>;
  /** Returns only if a person has allowed exactly these. Otherwise it refuses or suspends the call. */
  demand(concerns: readonly Concern[], reach: string): Promise<void>;
  /** Waits for other writers of these paths or resources, and holds them until the call ends. */
  lease(names: readonly string[]): Promise<void>;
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
  /** Where the paths that it is given may lead. `outside` takes a person's yes. */
  roots: readonly Zone[];
  input: z.ZodType<Input>;
  output: z.ZodType<ToolResult>;
  /** One line for people. */
  title(input: Input): string;
  /**
   * Judges the call and works out what to do, in one go, so that what is done is what was judged.
   * It throws a `Refusal` for what is never allowed, and changes nothing in the project.
   */
  prepare(input: Input, context: CallContext): Promise<Prepared>;
}

/** Ends a call with a result that says more than an error's message can. */
export class Setback extends Error {
  constructor(readonly result: ToolResult) {
    super(result.output);
  }
}

/** The call is not allowed. The message tells the model what to do instead. */
export class Refusal extends Setback {
  constructor(output: string, facts?: Pick<ToolResult, 'malformed' | 'contested'>) {
    super({ status: 'refused', output, ...facts });
  }
}

export function defineTool<Input>(tool: Omit<Tool<Input>, 'owner'>): Tool {
  return { ...tool, owner: 'agency' } as Tool;
}

/** For a tool whose preparation was all of its work. */
export function answer(result: Omit<ToolResult, 'status'>): Prepared {
  return { run: async () => ({ status: 'ok', ...result }) };
}
