import { glossesOf } from './glossary.ts';
import { type Role, rolesAskedBy } from './roles.ts';
import { isDense, pairsOf, partsOf, type Term, termOf, wordsOf } from './terms.ts';
import { FILLERS, spellings, synonyms } from './vocabulary.ts';
import { W } from './weights.ts';

/** One thing that a query speaks of. */
export interface Concept {
  weight: number;
  /** The terms that can stand for it, and how well each does. */
  forms: Map<Term, number>;
}

/** What a query's text asks for. */
export interface Question {
  concepts: Concept[];
  /** What is written like code, such as `Session.send` or `src/app.py`, and how much each counts. */
  mentions: Map<string, number>;
  roles: Role[];
}

const LONGEST_QUERY = 20_000;
const CHAIN = /[\w$]+(?:(?:[./\\#-]|::|->)[\w$]+)*/g;
const LIKE_CODE = /[_$./\\#:>]|.[A-Z]/;

function formsOf(words: readonly string[]): Map<Term, number> {
  const forms = new Map<Term, number>();
  const offer = (terms: readonly Term[] | undefined, fit: number) => {
    for (const term of terms ?? []) if (fit > (forms.get(term) ?? 0)) forms.set(term, fit);
  };
  for (const word of words) {
    const term = termOf(word);
    offer([term], 1);
    offer(spellings.get(term), W.spelling);
    offer(synonyms.get(term), W.synonym);
    offer(kinOf(word).map(termOf), W.agent);
  }
  return forms;
}

/** The stemmer keeps a deed apart from its doer: "parsing" from "parser", "logs" from "logger". */
function kinOf(word: string): string[] {
  const deed = /^(.{3,})[eo]rs?$/.exec(word)?.[1];
  if (deed) return [`${deed}ing`];
  const root = word.replace(/(?:ing|ed|es|e|s|ion)$/, '');
  return root.length < 3 ? [] : [`${root}er`, `${root}or`, `${root}${root.at(-1)}er`];
}

export function questionOf(query: string): Question {
  const text = query.slice(0, LONGEST_QUERY).trim();
  const concepts = new Map<Term, Concept>();
  const mentions = new Map<string, number>();
  const add = (word: string, weight: number, meanings: readonly string[] = []) => {
    const term = termOf(word);
    const concept = concepts.get(term) ?? { weight: 0, forms: formsOf([word, ...meanings]) };
    concept.weight += weight;
    concepts.set(term, concept);
  };

  function addDense(run: string, weight: number) {
    for (const { word, meanings } of glossesOf(run)) {
      if (meanings?.length === 0) continue;
      const pieces = word.length > 1 ? pairsOf([...word]) : [word];
      for (const piece of pieces) add(piece, weight / Math.sqrt(pieces.length), meanings);
    }
  }

  const lines = text.split('\n');
  for (const [at, line] of lines.entries()) {
    // The first line of a longer text is its title.
    const weight = at === 0 && lines.length > 1 ? W.title : 1;
    const words = wordsOf(line);
    let last = '';
    for (const word of words) {
      if (isDense(word)) {
        addDense(word, weight);
        continue;
      }
      const parts = partsOf(word);
      const whole = parts.join('');
      const isFiller = !whole || (FILLERS.has(whole) && text !== word);
      if (!isFiller) add(whole, weight);
      if (!isFiller && last) add(last + whole, weight * W.pair);
      if (parts.length > 1) for (const part of parts) add(part, weight * W.part);
      last = isFiller ? '' : whole;
    }
    for (const { 0: chain, index } of line.matchAll(CHAIN)) {
      const isMarked = /[(`]/.test(line[index + chain.length] ?? '');
      const isName = index > 0 && /^[A-Z]/.test(chain);
      if (chain === text || isMarked || isName || LIKE_CODE.test(chain)) {
        mentions.set(chain, Math.max(weight, mentions.get(chain) ?? 0));
      }
    }
  }
  for (const concept of concepts.values()) {
    concept.weight *= (W.qk + 1) / (W.qk + concept.weight);
  }
  return {
    concepts: [...concepts.values()],
    mentions,
    roles: lines.length > 1 ? [] : rolesAskedBy(text),
  };
}
