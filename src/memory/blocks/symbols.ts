import type { Block } from './outline.ts';

const KEYWORD = /^(?:(?:async|class|def|fn|func|function|impl|interface|struct|type) )+/;

/** Every language's way to qualify a name comes to dots: `A::b`, `A#b`, `A->b`, `(*A).b`, `A.b()`. */
function dotted(symbol: string): string {
  return symbol
    .replace(KEYWORD, '')
    .replace(/^\((?:\w+ )?\*?(\w+)\)[. ]/, '$1.')
    .replace(/(?<=\w)\([^()]*\)$|<[^<>]*>/g, '')
    .replace(/::|(?<=\w)#|->|\\| > /g, '.')
    .replace(/^#+ /, '');
}

const onInstance = (name: string) => name.replace(/\.(?:prototype|self)\./g, '.');
const loose = (name: string) => onInstance(dotted(name)).toLowerCase();
const endsWith = (name: string, end: string) => name === end || name.endsWith(`.${end}`);

/** From the surest way for a name to match to the least sure. */
function readingsOf(symbol: string): ((name: string) => boolean)[] {
  const [wanted, folded] = [dotted(symbol), loose(symbol)];
  // In Ruby's notation, `A#b` is the method of instances.
  const method = symbol.replace(/(?<=\w)#/, '.prototype.');
  return [
    (name) => name === symbol || name === method,
    (name) => name === wanted,
    (name) => endsWith(name, symbol) || endsWith(onInstance(name), onInstance(wanted)),
    (name) => endsWith(loose(name), folded),
    // The caller may know the name of the module or package, which the file does not say.
    (name) => endsWith(onInstance(wanted), onInstance(name)),
  ];
}

/** The blocks that `symbol` most surely names. One inside another, as a constructor is, is left out. */
export function blocksNamed(blocks: readonly Block[], symbol: string): Block[] {
  for (const matches of readingsOf(symbol)) {
    let covered = 0;
    const found = blocks.filter(({ name, start, end }) => {
      if (!name || start <= covered || !matches(name)) return false;
      covered = end;
      return true;
    });
    if (found.length > 0) return found;
  }
  return [];
}

/** The last part of a qualified name. */
export function bareName(symbol: string): string {
  return dotted(symbol).split('.').at(-1) || symbol;
}

function pairsOf(name: string): Set<string> {
  const letters = bareName(name).toLowerCase();
  return new Set(Array.from(letters.slice(1), (_, at) => letters.slice(at, at + 2)));
}

/** The blocks whose names are most like `symbol`, by the pairs of letters that they share. */
export function blocksLike(blocks: readonly Block[], symbol: string, limit: number): Block[] {
  const wanted = pairsOf(symbol);
  return blocks
    .map((block) => {
      const own = pairsOf(block.name);
      const shared = [...own].filter((pair) => wanted.has(pair)).length;
      return { block, likeness: shared / wanted.size + shared / own.size };
    })
    .filter(({ likeness }) => likeness >= 0.9)
    .sort((a, b) => b.likeness - a.likeness)
    .slice(0, limit)
    .map(({ block }) => block);
}
