import { LIMITS, MIB } from '../protocol/limits.ts';

export const MAX_HITS = LIMITS.searchLines;
export const MAX_FILE_BYTES = 2 * MIB;
/** Longer lines are minified code or data. */
export const MAX_LINE_BYTES = 4000;

export interface LineHit {
  path: string;
  line: number;
  /** The line up to the match, and from there on. */
  before: string;
  after: string;
}

/** What a search for a text or a pattern found. */
export interface Lines {
  hits: LineHit[];
  /** How many were searched. */
  files: number;
  /** The files that were too large for that. */
  large: string[];
}
