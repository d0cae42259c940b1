import type { Block } from '../blocks/outline.ts';
import type { Ranked } from '../ranking/corpus.ts';
import type { Document } from '../ranking/document.ts';

/** These stand for any class. */
const RECEIVER = /^(?:self|this|cls)$/;

interface Candidate extends Ranked {
  /** Its file is no test, example or the like. */
  isCore: boolean;
}

/**
 * The blocks that define a dotted name, the likeliest first. The ranking alone would miss some, since
 * it spreads its hits over files, and would not put `solve` above `Matrix.solve`.
 */
export function definitionsOf(
  name: string,
  documents: readonly Document[],
  ranked: readonly Ranked[],
): Ranked[] {
  // Lower case matches any case.
  const fold = name === name.toLowerCase() ? (text: string) => text.toLowerCase() : String;
  const endsIn = ({ name: own }: Block, end: string) =>
    (own.length === end.length || own[own.length - end.length - 1] === '.') &&
    fold(own.slice(-end.length)) === end;
  const holders = name.split('.');
  const member = holders.pop() as string;
  const scores = new Map(ranked.map(({ block, score }) => [block, score]));
  const candidates = documents.flatMap(({ path, outline, roles }) =>
    outline.blocks
      .filter((block) => block.kind !== 'section' && endsIn(block, member))
      .map((block) => ({ path, block, score: scores.get(block) ?? 0, isCore: roles.length === 0 })),
  );

  // As in `exports.parse`, `utils.parse`, and `Model.save` for `Model.prototype.save`.
  const isHeld = ({ path, block }: Candidate) => {
    const places = fold(`${path}/${block.name}`).split(/[./]/);
    const holds = (holder: string) =>
      RECEIVER.test(holder) ? block.name.includes('.') : places.includes(holder);
    return block.signature.includes(name) || holders.every(holds);
  };
  const named = candidates.filter(({ block }) => endsIn(block, name));
  const all = named.length > 0 ? named : candidates.filter(isHeld);
  const likely = all.filter(({ score, isCore }) => score > 0 || isCore);

  const isTopLevel = ({ block, isCore }: Candidate) =>
    Number(isCore && block.name === name && block.kind !== 'value');
  return (likely.length > 0 ? likely : all).sort(
    (a, b) =>
      isTopLevel(b) - isTopLevel(a) ||
      b.score - a.score ||
      Number(a.path > b.path) - Number(a.path < b.path),
  );
}
