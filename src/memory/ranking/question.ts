import { glossesOf } from './glossary.ts';
import { type Role, rolesAskedBy } from './roles.ts';
import { isDense, pairsOf, partsOf, type Term, termOf, wordsOf } from './terms.ts';
import { FILLERS, type Form, formsOf } from './vocabulary.ts';

/** One thing that a query speaks of. */
export interface Concept {
  forms: Form[];
  weight: number;
}

/** Something written like code, such as `Session.send` or `src/app.py`. */
export interface Mention {
  segments: string[];
  weight: number;
}

export interface Question {
  concepts: Concept[];
  mentions: Mention[];
  /** The whole query is one name or path. */
  isExact: boolean;
  /** It goes on after its title, as an issue does. */
  isLong: boolean;
  roles: Role[];
}

const LONGEST_QUERY = 20_000;
/** The first line of a query, or as much of it as a title can be. */
const TITLE = /^.{0,200}\w*/;
/** All that follows the title weighs no more than so many words, or a long log would drown it. */
const BODY_WORDS = 20;
/** In the body, these are the variables and numbers of someone's example. */
const NOISE = /^(?:\d|\w\w?$)/;

/** Beside a word as it is written, which weighs 1. */
const WEIGHT = { part: 0.5, compound: 0.25, mentionInTitle: 0.5, mentionInBody: 0.3 };

const JOINT = /[./\\#]|::|->/;
const CHAIN = new RegExp(String.raw`[\w$]+(?:(?:${JOINT.source}|-)[\w$]+){0,20}`, 'g');
const LIKE_CODE = /[_$./\\#:>]|.[A-Z]/;

type Use = [word: string, weight: number, others?: string[]];

function* usesInDense(run: string): Iterable<Use> {
  let before = '';
  for (const { word, meanings } of glossesOf(run)) {
    // The glossary may have cut a word that it does not know.
    if (before && (!meanings || word.length === 1)) yield [before + word[0], WEIGHT.compound];
    before = word.slice(-1);
    const pieces = word.length > 1 ? pairsOf([...word]) : [word];
    if (meanings?.length) yield [word, 1, [...pieces, ...meanings]];
    if (!meanings) for (const piece of pieces) yield [piece, 1 / Math.sqrt(pieces.length)];
  }
}

/** What code makes of the words that end a phrase: "check sum" is checksum, "a b c" is abc. */
function compoundsOf(phrase: readonly string[]): string[] {
  const initials = phrase.map((word) => word[0]).join('');
  const compounds = [phrase.slice(-2).join(''), initials.slice(-3), initials.slice(-4)];
  return compounds.slice(0, phrase.length - 1);
}

function* usesIn(text: string): Iterable<Use> {
  let phrase: string[] = [];
  for (const word of wordsOf(text)) {
    const parts = isDense(word) ? [] : partsOf(word);
    const whole = parts.join('');
    if (isDense(word)) yield* usesInDense(word);
    if (!whole || (FILLERS.has(whole) && word !== text)) {
      phrase = [];
      continue;
    }
    phrase = [...phrase.slice(-3), whole];
    yield [whole, 1];
    for (const part of parts.length > 1 ? parts : []) yield [part, WEIGHT.part];
    for (const compound of compoundsOf(phrase)) yield [compound, WEIGHT.compound];
  }
}

function conceptsOf(uses: Iterable<Use>): Map<Term, Concept> {
  const concepts = new Map<Term, Concept>();
  for (const [word, weight, others = []] of uses) {
    const concept = concepts.get(termOf(word)) ?? {
      forms: formsOf([word, ...others]),
      weight: 0,
    };
    concept.weight += weight;
    concepts.set(termOf(word), concept);
  }
  // However often it is repeated, a word counts three times at most.
  for (const concept of concepts.values()) concept.weight *= 3 / (2 + concept.weight);
  return concepts;
}

/** A question names its subject first, and qualifies it after. */
function fade(concepts: Iterable<Concept>): void {
  const words = [...concepts].filter(({ weight }) => weight >= 1);
  for (const [place, word] of words.entries()) word.weight /= 1 + place / 10;
}

/** What has the shape of code, is called or quoted like it, or has a capital within a sentence. */
function chainsIn(text: string): string[] {
  const isCode = ({ 0: chain, index }: RegExpExecArray) =>
    LIKE_CODE.test(chain) ||
    /[(`]/.test(text[index + chain.length] ?? '') ||
    (/^[A-Z]/.test(chain) && (index > 0 || chain === text));
  return [...text.matchAll(CHAIN)].filter(isCode).map(([chain]) => chain);
}

export function questionOf(query: string): Question {
  const text = query.slice(0, LONGEST_QUERY).trim();
  const title = TITLE.exec(text)?.[0] ?? '';
  const body = text.slice(title.length);

  const concepts = conceptsOf(usesIn(title));
  if (!body) fade(concepts.values());
  const lesser = conceptsOf([...usesIn(body)].filter(([word]) => !NOISE.test(word)));
  const total = [...lesser.values()].reduce((sum, { weight }) => sum + weight, 0);
  for (const [term, { forms, weight }] of lesser) {
    const inTitle = concepts.get(term)?.weight ?? 0;
    concepts.set(term, { forms, weight: inTitle + weight * Math.min(1, BODY_WORDS / total) });
  }

  const isOneWord = !/\s/.test(text) && !isDense(text);
  const chains = chainsIn(title);
  const mentions = new Map([
    ...chainsIn(body).map((chain) => [chain, WEIGHT.mentionInBody] as const),
    ...chains.map((chain) => [chain, WEIGHT.mentionInTitle] as const),
    ...(isOneWord && chains.length === 0 ? [[text, 1] as const] : []),
  ]);
  return {
    concepts: [...concepts.values()],
    mentions: [...mentions].map(([chain, weight]) => ({ segments: chain.split(JOINT), weight })),
    isExact: isOneWord && chains.length > 0,
    isLong: body !== '',
    // An issue speaks of tests and examples whatever it is about.
    roles: body ? [] : rolesAskedBy(title),
  };
}
