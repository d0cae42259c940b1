import { createHmac } from 'node:crypto';
import { byName } from './assignments.ts';
import { byForm, type Span } from './detection.ts';
import { KnownValues } from './known-values.ts';
import { bySetting } from './secret-files.ts';

const PLACEHOLDER = /\[secret:[\da-f]{8}\]/g;
/** Also what a model makes of one by cutting it short, making it up or dropping its brackets. */
const PLACEHOLDER_LIKE = /\[secret:(?: ?[\da-f]{8}\]|[\w.]+\]?)|\bsecret:[\da-f]{8}\b/gi;

/** One character for each byte, so that any file comes through unchanged. */
const BYTES = 'latin1';

export interface Knowledge {
  salt: string;
  values: string[];
}

interface Masked {
  text: string;
  /** By placeholder. */
  secrets: Map<string, string>;
}

/** Replaces secrets with placeholders that depend on nothing but the value and the salt. */
export class Masker {
  readonly #salt: string;
  readonly #known: KnownValues;

  constructor(salt: string, known: Iterable<string>, maxValues?: number) {
    this.#salt = salt;
    this.#known = new KnownValues(maxValues);
    this.learn(known);
  }

  /** What a masker in another thread needs to do as this one does. It must stay in memory. */
  get knowledge(): Knowledge {
    const values = this.#known.all().map((value) => String(Buffer.from(value, BYTES)));
    return { salt: this.#salt, values };
  }

  /** It only grows. When it has, text that was masked earlier may hold a known value. */
  get valuesKnown(): number {
    return this.#known.count;
  }

  holdsKnownValue(text: string): boolean {
    return this.#known.findIn(Buffer.from(text).toString(BYTES)).length > 0;
  }

  learn(values: Iterable<string>): void {
    for (const value of values) {
      const text = Buffer.from(value).toString(BYTES);
      for (const line of text.split(/[\r\n]+/)) this.#known.add(line.trim());
      this.#learnFrom(text, '');
    }
  }

  mask(text: string): string {
    const content = Buffer.from(text);
    const masked = this.maskFile('', content);
    if (masked === content) return text;
    // A token that was glued to a secret starts a word only now.
    const shown = String(masked);
    return /\[secret:\w{8}\]\w/.test(shown) ? String(this.maskFile('', masked)) : shown;
  }

  maskFile(path: string, content: Buffer): Buffer {
    const masked = this.#mask(content, path);
    return masked.secrets.size > 0 ? Buffer.from(masked.text, BYTES) : content;
  }

  /** Puts back the secrets of `original`. Throws at a placeholder that stands for none of them. */
  unmaskFile(path: string, original: Buffer | undefined, edited: Buffer): Buffer {
    const text = edited.toString(BYTES);
    if (!placeholderIn(text)) return edited;

    const shown = this.#mask(original ?? Buffer.alloc(0), path);
    const present = new Set(shown.text.match(PLACEHOLDER_LIKE));
    const stray = text.match(PLACEHOLDER_LIKE)?.find((found) => !present.has(found));
    if (stray) {
      throw new Error(
        `Nothing was written: ${stray} is not the placeholder of a secret in ${path}. ` +
          "Copy this file's placeholders exactly as read_file shows them. A secret cannot move " +
          'to another file: have the code read it from where it is, or ask the user to put it there.',
      );
    }
    const restored = text.replace(PLACEHOLDER, (found) => shown.secrets.get(found) ?? found);
    return Buffer.from(restored, BYTES);
  }

  #mask(content: Buffer, path: string): Masked {
    const text = content.toString(BYTES);
    const spans = [...this.#learnFrom(text, path), ...this.#known.findIn(text)];
    const secrets = new Map<string, string>();
    if (spans.length === 0) return { text, secrets };

    const literal = new Set(path ? text.match(PLACEHOLDER) : []);
    const placeholders = new Map<string, string>();
    let [masked, done] = ['', 0];
    for (const { start, end } of merged(spans)) {
      const secret = text.slice(start, end);
      let placeholder = placeholders.get(secret) ?? this.#placeholderOf(secret);
      // Within one file, a placeholder must mean one thing.
      while (literal.has(placeholder) || (secrets.get(placeholder) ?? secret) !== secret) {
        placeholder = this.#placeholderOf(placeholder);
      }
      placeholders.set(secret, placeholder);
      secrets.set(placeholder, secret);
      masked += text.slice(done, start) + placeholder;
      done = end;
    }
    return { text: masked + text.slice(done), secrets };
  }

  #learnFrom(text: string, path: string): Span[] {
    const spans = secretsIn(text, path);
    for (const { start, end } of spans) this.#known.add(text.slice(start, end));
    return spans;
  }

  #placeholderOf(secret: string): string {
    const digest = createHmac('sha256', this.#salt).update(secret, BYTES).digest('hex');
    return `[secret:${digest.slice(0, 8)}]`;
  }
}

export function placeholderIn(text: string): string | undefined {
  return text.match(PLACEHOLDER_LIKE)?.[0];
}

/** The secrets that can be told from `text` alone, which has one character for each byte. */
export function secretsIn(text: string, path: string): Span[] {
  const found = [...byForm(text), ...byName(text), ...bySetting(text, path)];
  return found.filter(
    ({ start, end }) => !text.slice(Math.max(0, start - 8), end).includes('[secret:'),
  );
}

function merged(spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else apart.push(span);
  }
  return apart;
}
