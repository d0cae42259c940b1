import { resolve } from 'node:path';
import { plural, tagged } from '../../protocol/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { splitLines } from '../lines.ts';
import { textAt } from './texts.ts';

const MENTION = /(?<![^\s(])@([^\s:,;!?()'"`，。]{1,300})(?<!\.)(?::(\d+)(?:-(\d+))?)?/g;
const MOST = { mentions: 50, characters: 40_000 };

/** The files, or their lines, that a goal names as `@src/a.ts` or `@src/a.ts:10-40`. */
export function mentionedIn(goal: string, workspace: Workspace): { file: string; text: string }[] {
  const mentions = new Map([...goal.matchAll(MENTION)].map((match) => [match[0], match]));
  let room = MOST.characters;
  return [...mentions.values()]
    .slice(0, MOST.mentions)
    .flatMap(([written, path = '', first, last = first]) => {
      const file = resolve(workspace.spec.directory, path);
      const whole = textAt(file, workspace);
      if (whole === undefined) return [];
      const lines = splitLines(whole);
      const text = lines
        .slice(Math.max(0, Number(first ?? 1) - 1), Number(last ?? Infinity))
        .join('\n');
      if (!text || text.length > room)
        return {
          file,
          text: `${path} has ${plural(lines.length, 'line')}. Read what you need of it.`,
        };
      room -= text.length;
      return { file, text: tagged('file', text, ` path=${JSON.stringify(written.slice(1))}`) };
    });
}
