import type { Syntax } from './programs.ts';

export interface Arguments {
  /** Each option by its name, with the values that it was given. `-rf` is also `-r` and `-f`. */
  options: Map<string, string[]>;
  operands: string[];
  /** The places of operands that follow an option, and so may really be its value. */
  doubtful: Set<number>;
}

/** Options end at the operand after the first `ownOperands`, where another command begins. */
export function parseArguments(
  words: string[],
  syntax: Partial<Syntax>,
  ownOperands = syntax.leading ? 0 : Number.POSITIVE_INFINITY,
): Arguments {
  const { values = [], attached = [], signs = '-' } = syntax;
  const options: Arguments['options'] = new Map();
  const doubtful = new Set<number>();
  const operands: string[] = [];
  const add = (name: string, value?: string) => {
    const given = options.get(name) ?? [];
    if (value !== undefined) given.push(value);
    options.set(name, given);
  };

  let at = 0;
  while (at < words.length) {
    const bundled = at === 0 && syntax.bundled && !words[0]?.startsWith('-');
    const word = (bundled ? '-' : '') + words[at++];
    const [name = '', inline] = word.split(/=(.*)/s);
    const isOption = word.length > 1 && signs.includes(word.charAt(0));
    if (!isOption && !(inline !== undefined && values.includes(name))) {
      if (operands.push(word) > ownOperands) break;
      continue;
    }

    add(word);
    if (word === '--') break;
    if (values.includes(name)) add(name, inline ?? words[at++]);
    else if (word.startsWith('--') || !word.startsWith('-')) add(name, inline);
    else {
      for (let letter = 1; letter < (syntax.single ? 2 : word.length); letter++) {
        const short = `-${word[letter]}`;
        const takesValue = values.includes(short) || attached.includes(short);
        if (!takesValue) add(short);
        else {
          add(short, word.slice(letter + 1) || (values.includes(short) ? words[at++] : undefined));
          break;
        }
      }
    }
    if (syntax.module && options.has(syntax.module)) {
      operands.push(...(options.get(syntax.module) ?? []));
      break;
    }
    if (inline === undefined && !values.includes(name)) doubtful.add(operands.length);
  }
  return { options, operands: operands.concat(words.slice(at)), doubtful };
}

export function valuesOf({ options }: Arguments, names: string[] = []): string[] {
  return names.flatMap((name) => options.get(name) ?? []);
}

export function hasAny({ options }: Arguments, names: string[] = []): boolean {
  return names.some((name) => options.has(name));
}
