import { basename, dirname } from 'node:path';
import { type Arguments, hasAny } from './arguments.ts';
import type { Call } from './call.ts';
import { absolute } from './files.ts';
import { isKnown, SOME, UNKNOWN } from './marks.ts';
import type { Rule } from './programs.ts';
import { variable } from './state.ts';

/** What a program prints, as far as a later part could take it for a path or a command. */
export function outputOf(call: Call, prints: Rule['prints'], args: Arguments): string {
  const { operands, options } = args;
  const [first = '', suffix] = operands;
  const { directory } = call.state;
  switch (prints) {
    case 'operands': {
      const text = call.words[0] === 'echo' ? call.words.slice(1) : operands;
      return /^-|\\/.test(text.join(' ')) ? UNKNOWN : text.join(' ');
    }
    case 'input':
      return operands.length + options.size === 0 ? call.input : UNKNOWN;
    case 'lines':
      return operands.length === 0 && call.input.includes(SOME) ? call.input : UNKNOWN;
    case 'name':
      return SOME;
    case 'files':
      return (operands.length > 0 ? operands : ['.']).map((path) => `${path}/${SOME}`).join('\n');
    case 'files_here':
      return `./${SOME}`;
    case 'directory':
      return directory;
    case 'root':
      return directory.startsWith(call.scene.root) ? call.scene.root : UNKNOWN;
    case 'dirname':
      return isKnown(first) && operands.length === 1 ? dirname(first) : UNKNOWN;
    case 'basename':
      return isKnown(operands.join()) && options.size === 0 ? basename(first, suffix) : SOME;
    case 'temporary': {
      if (hasAny(args, ['-p', '--tmpdir'])) return UNKNOWN;
      const folder = variable(call.state, 'TMPDIR') ?? '/tmp';
      const path = first && !options.has('-t') ? first : `${folder}/${first || 'tmp.XXXXXXXXXX'}`;
      if (options.has('-d')) call.files.addFolder(absolute(directory, path));
      return path;
    }
    default:
      return UNKNOWN;
  }
}
