/**
 * Words stay plain strings. What cannot be known without running the command is marked in them
 * with Unicode's noncharacters, which no real text holds.
 */

/** Any text at all. */
export const UNKNOWN = '\ufdd0';
/** Text that stays below the folder that it stands in: a number, or a path that `find` reports. */
export const SOME = '\ufdd1';
/** Parts the items of an array, and the fields of a word. */
export const SPLIT = '\ufdd2';
/** Keeps a field that is quoted, even if it is empty. */
export const QUOTED = '\ufdd3';

export const isKnown = (text: string) => !/[\0\ufdd0-\ufdd3]/.test(text);

export const readable = (text: string) => text.replace(/[\0\ufdd0-\ufdd3]/g, '…');
