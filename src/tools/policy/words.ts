import {
  type Assignment,
  forEachChild,
  type ParameterExpansionPart,
  type ParsedScript,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import type { Inquiry } from './call.ts';
import { expandBraces, expandGlob, matcher, unescaped } from './globs.ts';
import { isKnown, QUOTED, SOME, SPLIT, UNKNOWN } from './marks.ts';
import { type State, variable } from './state.ts';

const NUMBERS = new Set(['$', '!', '?', '#', 'RANDOM', 'BASHPID', 'PPID', 'UID', 'SECONDS']);

const quote = (text: string) => text.replace(/[\\*?[\]{},~]/g, '\\$&');

/** Expands words as bash would in one state. Each substitution that it meets is judged. */
export class Expander {
  constructor(
    private readonly inquiry: Inquiry,
    private readonly state: State,
    private readonly substitute: (script: ParsedScript | undefined, piped?: boolean) => string,
  ) {}

  /** The arguments that a word becomes. */
  fields(word: Word): string[] {
    const { files, findings } = this.inquiry;
    return expandBraces(this.#pattern(word, false), findings)
      .flatMap((pattern) => this.#withHome(pattern).split(SPLIT))
      .filter((field) => field !== '')
      .flatMap((field) => expandGlob(field.replaceAll(QUOTED, ''), this.state.directory, files));
  }

  /** A word where nothing is split or matched, as in an assignment. */
  text(word: Word): string {
    return unescaped(this.#withHome(this.#pattern(word, true)))
      .replaceAll(QUOTED, '')
      .replaceAll(SPLIT, ' ');
  }

  /** As `NAME=value`, with the items of an array in one value. */
  assignment({ name, value, append, index }: Assignment): string {
    if (index) this.scan(index);
    const text =
      value.type === 'Word'
        ? this.text(value)
        : (append ? SPLIT : '') + value.elements.flatMap((word) => this.fields(word)).join(SPLIT);
    return `${name}${append ? '+' : ''}=${index ? UNKNOWN : text}`;
  }

  /** Judges the substitutions anywhere in a node whose value is of no interest. */
  scan(node: SyntaxNode): void {
    const pending = [node];
    for (const next of pending) {
      if ('script' in next) this.substitute(next.script);
      else forEachChild(next, (child) => pending.push(child));
    }
  }

  #pattern(word: Word, quoted: boolean): string {
    return word.parts ? this.#join(word.parts, quoted) : word.text.replaceAll('\\\n', '');
  }

  #join(parts: readonly WordPart[], quoted: boolean): string {
    return parts.map((part) => this.#part(part, quoted)).join('');
  }

  /** The text of parts in double quotes or a here-document, still escaped. */
  inQuotes(parts: readonly WordPart[]): string {
    const texts = parts.map((part) =>
      part.type === 'Literal' ? quote(part.value) : this.#part(part, true),
    );
    return texts.join('');
  }

  #part(part: WordPart, quoted: boolean): string {
    switch (part.type) {
      case 'Literal':
        return part.text.replaceAll('\\\n', '');
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return QUOTED + quote(part.value);
      case 'DoubleQuoted':
      case 'LocaleString':
        return QUOTED + this.inQuotes(part.parts);
      case 'BraceExpansion':
        return part.parts ? `{${this.#join(part.parts, quoted)}}` : part.text;
      case 'Glob':
        this.scan(part);
        return /[$`]/.test(part.text) ? '?' : part.text;
      case 'ExtendedGlob':
        this.scan(part);
        return '*';
      case 'ArithmeticExpansion':
        this.scan(part);
        return SOME;
      case 'ProcessSubstitution':
        this.substitute(part.script, part.operator === '>');
        return '/dev/fd/63';
      case 'CommandExpansion':
        return this.#result(this.substitute(part.script), quoted);
      // An unset variable counts as unknown: whoever wrote it in a path expected a value.
      case 'SimpleExpansion':
        return this.#result(this.#lookUp(part.text.slice(1)) ?? UNKNOWN, quoted);
      case 'ParameterExpansion':
        return this.#result(this.#parameter(part) ?? UNKNOWN, quoted);
    }
  }

  #result(value: string, quoted: boolean): string {
    this.inquiry.findings.spend(value.length);
    if (quoted) return quote(value);
    if (variable(this.state, 'IFS') !== undefined) return UNKNOWN;
    return value.replace(/[\\{},~]/g, '\\$&').replace(/[ \t\n]+/g, SPLIT);
  }

  #lookUp(name: string, index = '0'): string | undefined {
    if (NUMBERS.has(name)) return SOME;
    if (name === 'PWD') return variable(this.state, name) ?? this.state.directory;
    if (name === '@' || name === '*') return variable(this.state, '@');
    const positional = /^[1-9]/.test(name);
    const value = variable(this.state, positional ? '@' : name);
    if (index === '@' || index === '*') return value;
    if (value?.includes(UNKNOWN) || !/^\d+$/.test(index)) return UNKNOWN;
    return value?.split(SPLIT)[positional ? Number(name) - 1 : Number(index)];
  }

  #parameter(part: ParameterExpansionPart): string | undefined {
    const { parameter, prefix, index, operation } = part;
    const value = this.#lookUp(parameter, index?.text);
    if (prefix || (operation && operation.type !== 'Default' && operation.type !== 'Remove')) {
      this.scan(part);
      return prefix === '#' ? SOME : UNKNOWN;
    }
    if (index) this.scan(index);
    if (!operation) return value;

    const { type, operator, operand } = operation;
    if (type === 'Remove') return this.#trim(value, operator, this.#pattern(operand, false));
    const other = this.text(operand);
    if (value === UNKNOWN || operator.endsWith('?')) return value || UNKNOWN;
    const missing = value === undefined || (value === '' && operator.startsWith(':'));
    if (operator.endsWith('+')) return missing ? '' : other;
    return missing ? other : value;
  }

  /** `${name%pattern}` and its kin. */
  #trim(value: string | undefined, operator: string, pattern: string): string | undefined {
    const bare = pattern.replaceAll(QUOTED, '');
    if (value === undefined || !isKnown(value + bare)) return undefined;
    this.inquiry.findings.spend((value.length ** 2 * (bare.length + 20)) / 100);
    const matches = matcher(bare);
    const fromStart = operator.startsWith('#');
    const cuts = Array.from({ length: value.length + 1 }, (_, at) => at).filter((at) =>
      matches(fromStart ? value.slice(0, at) : value.slice(at)),
    );
    const cut = operator === '#' || operator === '%%' ? cuts[0] : cuts.at(-1);
    return fromStart ? value.slice(cut) : value.slice(0, cut);
  }

  #withHome(pattern: string): string {
    return pattern.replace(/^(\w+=)?~([\w+-]*)(?=\/|$)/, (_, name = '', user) => {
      return name + quote((user ? undefined : variable(this.state, 'HOME')) ?? UNKNOWN);
    });
  }
}
