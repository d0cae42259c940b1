import { isObject } from '../../protocol/parts.ts';
import { headline } from '../../protocol/text.ts';

/** What is written to a file is of no use once it is there. */
const CONTENTS = ['content', 'edits'];

/** A call on one line, by which its agent knows it again. */
export function titleOf(tool: string, input: unknown): string {
  const entries = Object.entries(isObject(input) ? input : {});
  const values = entries.flatMap(([name, value]) => (CONTENTS.includes(name) ? [] : [value]));
  return headline([tool, ...values].join(' '), 200);
}
