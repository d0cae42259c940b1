import type { Command } from 'commander';
import type { Client } from '../client/client.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { LocalHome } from '../protocol/local-home.ts';
import { id } from './options.ts';
import { say, sayJson } from './terminal.ts';

export const EXIT = { succeeded: 0, failed: 1, usage: 2, waiting: 3, detached: 130 } as const;

/** What every command works with. */
export interface Context {
  program: Command;
  client: Client;
  home: LocalHome;
  /** The terminal's variables: its toolchain and its keys go with each task. */
  env: Record<string, string>;
}

export function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw new AgencyError('invalid', 'The current folder no longer exists.');
  }
}

/** A command that is about one task. */
export function taskCommand({ program }: Context, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument('<id>', "a task's id, or the start of it", id);
}

export function wantsJson({ program }: Context): boolean {
  return program.opts().json === true;
}

/** Prints the value itself with `--json`, and otherwise its description. */
export function report<Value>(
  context: Context,
  value: Value,
  describe: (value: Value) => string,
): void {
  if (wantsJson(context)) sayJson(value);
  else say(describe(value));
}
