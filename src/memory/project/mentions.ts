import { resolve } from 'node:path';
import { tagged } from '../../protocol/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { splitLines } from '../lines.ts';
import { textAt } from './texts.ts';

const MENTION = /(?<![^\s(])@([^\s:,;!?()'"`，。]{1,300})(?<!\.)(?::(\d+)(?:-(\d+))?)?/g;
const MOST = { mentions: 50, characters: 40_000 };

/** The files, or their lines, that a goal names as `@src/a.ts` or `@src/a.ts:10-40`. */
export function mentionedIn(goal: string, workspace: Workspace): string {
  const mentions = new Map([...goal.matchAll(MENTION)].map((match) => [match[0], match]));
  let room = MOST.characters;
  return [...mentions.values()]
    .slice(0, MOST.mentions)
    .flatMap(([written, path = '', first, last = first]) => {
      const whole = textAt(resolve(workspace.spec.directory, path), workspace);
      if (whole === undefined) return [];
      const lines = splitLines(whole).slice(
        Math.max(0, Number(first ?? 1) - 1),
        Number(last ?? Infinity),
      );
      const text = lines.join('\n');
      if (text.length > room)
        return `${written} is too long to show here. Read what you need of it.`;
      room -= text.length;
      return tagged('file', text, ` path=${JSON.stringify(written.slice(1))}`);
    })
    .join('\n');
}
