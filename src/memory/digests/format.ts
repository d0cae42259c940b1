import type { Unread } from './unread.ts';

/** What went wrong, and where in the project. */
export interface Detail {
  message: string[];
  /** The project's own frames, innermost first. */
  places: string[];
  /** The statement at the first of them. */
  source?: string;
}

/** A failing case, or a compiler's or linter's complaint about the file `name`. */
export interface Finding extends Detail {
  name: string;
  /** The index of the line at which the log tells of it. */
  at: number;
  /** What tells it from others, and is the same in another run, if its name does not. */
  identity?: string;
  /** Only complaints have one. */
  severity?: 'error' | 'warning';
}

export type Counts = Record<string, number>;

/** All that is known of one tool's output. Digests and the test gate both read by it. */
export interface Format {
  kind: string;
  /** A line by which it is known to have run, besides its totals. */
  sign?: RegExp;
  /** The lines that end a run and count its cases. Several add up. */
  total?: RegExp;
  /** Totals that say more than their counts, and so are shown. */
  telling?: RegExp;
  /** A line that ends a run in which no case came to be run. */
  end?: RegExp;
  /** Whether one of several runs died, though others came to their totals. */
  hasDied?(lines: readonly string[]): boolean;
  /** For totals that are not numbers beside words such as "passed". */
  count?(totals: string[]): Counts;
  /** The line that says how long it took, if its totals do not. */
  time?: RegExp;
  /** Banners, progress and passed cases. */
  routine?: RegExp;
  /** Takes the routine that no single line gives away, once all formats have their failures. */
  tidy?(log: Unread): void;
  /** Takes the failures. */
  read(log: Unread): Finding[];
}

/** For a tool that announces each run, and ends each with one line of totals. */
export function beginsMoreOften(start: RegExp, total: RegExp): Format['hasDied'] {
  return (lines) => {
    const count = (pattern: RegExp) => lines.filter((line) => pattern.test(line)).length;
    return count(start) > count(total);
  };
}
