import * as z from 'zod';
import { describeIssues, problemsOf } from './issues.ts';
import { type Reading, readJson, readSpan, type Span, spanAt } from './loose-json.ts';
import { type Leniency, mended, optionMeant } from './mending.ts';
import { isObject } from './parts.ts';

/** Mending a list may bring its items' faults to light, and so on down. */
const MAX_ROUNDS = 8;
const MAX_OBJECTS = 1000;

const QUOTED_KEY = /["'“](?:[^\s"'{}]+(?:["'”]|\s*$)|[^"'\n{}]+["']\s*:|\s*$)/;
const FIRST_KEY = `${QUOTED_KEY.source}|[\\w$]+\\s*(?::|$)|\\\\"|/(?:[/*]|$)|$`;
/** An object, a list of them, or a string that holds one. A brace in prose is none of these. */
const OPENING = `(?:\\[\\s*)?\\{\\s*(?:${FIRST_KEY})|"\\[?\\{(?:\\s|\\\\[nrt])*\\\\"`;
const THINKING = /^\s*<think>[\s\S]*?<\/think>/;

/** Each key that a schema has at its top, with the values that it takes, if those are listed. */
type Fields = ReadonlyMap<string, readonly unknown[]>;
const FIELDS = new WeakMap<z.ZodType, Fields>();

/** What is broken or cut off stays text, and is refused later. Mending it could run half a command. */
export function parseArguments(text: string): unknown {
  const reading = readJson(text.trim() || '{}');
  if ('problem' in reading) return text;
  const again = typeof reading.value === 'string' ? readJson(reading.value) : reading;
  return 'value' in again ? again.value : text;
}

/** Checks a value from a model, and mends what can mean only one thing. `value` is not changed. */
export function conform<T>(
  schema: z.ZodType<T>,
  value: unknown,
  leniency: Leniency = {},
): Reading<T> {
  let current = unwrapped(schema, value);
  for (let round = 0; ; round++) {
    const parsed = schema.safeParse(current);
    if (parsed.success) return { value: parsed.data };
    const next = mended(current, problemsOf(parsed.error.issues), leniency);
    if (next === current || round === MAX_ROUNDS) return { problem: describeIssues(parsed.error) };
    current = next;
  }
}

/** Finds the structured answer in a model's words. A `problem` tells the model what to mend. */
export function extract<T>(schema: z.ZodType<T>, reply: string): Reading<T> {
  const text = reply.replace(THINKING, '');
  const found = spansIn(text);
  const spans = found.filter((span) => !isQuoted(span, text));
  if (found.length > MAX_OBJECTS) return { problem: 'There are too many JSON objects. Give one.' };
  const read = (span: Span) => {
    const reading = readSpan(span);
    return 'value' in reading ? conform(schema, reading.value) : reading;
  };

  // The last attempt counts even if it fails, or a quotation would stand in for a faulty answer.
  const attempts = spans.filter((span) => isAttempt(span, text, schema));
  const last = attempts.at(-1);
  if (!last) {
    const whole = readJson(text);
    const bare = conform(schema, 'value' in whole && Array.isArray(whole.value) ? whole.value : {});
    if ('value' in bare) return bare;
    const other = spans.at(-1);
    return other ? read(other) : { problem: `There is no JSON object. ${bare.problem}` };
  }

  const answer = read(last);
  const verdicts = new Set(attempts.flatMap((span) => verdictIn(span, read(span), schema) ?? []));
  const inProse = /^[^\w\n]{0,8}verdict\W{1,8}([\w-]+)/im.exec(text.slice(0, attempts[0]?.start));
  const said = optionMeant(inProse?.[1], fieldsOf(schema).get('verdict') ?? []);
  if (said) verdicts.add(said);
  if ('problem' in answer || verdicts.size <= 1) return answer;
  const all = [...verdicts].join(', ');
  return { problem: `There are several verdicts (${all}). Give one JSON object: your own.` };
}

function spansIn(text: string): Span[] {
  const spans: Span[] = [];
  const opening = new RegExp(OPENING, 'g');
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const span = spanAt(text, found.index);
    if (spans.push(span) > MAX_OBJECTS) break;
    opening.lastIndex = span.end;
  }
  return spans;
}

/** As inline code, in a sentence that goes on. */
function isQuoted({ start, end }: Span, text: string): boolean {
  return text[start - 1] === '`' && /^`[^`\n\w]*\w/.test(text.slice(end, end + 20));
}

/** Replies also quote code and data. An answer has the schema's keys, stands alone, or is cut off. */
function isAttempt(span: Span, text: string, schema: z.ZodType): boolean {
  const keys = [...fieldsOf(schema).keys()];
  const isCut = !span.closed && span.end === text.length;
  if (keys.length === 0 || isCut) return true;
  const outside = text.length - (span.end - span.start);
  const around = () => text.slice(0, span.start) + text.slice(span.end);
  if (outside < 30 && !/\w/.test(around().replace('```json', ''))) return true;

  const reading = readSpan(span);
  if ('problem' in reading) return keys.some((key) => span.json.includes(`"${key}" :`));
  return hasField(schema, unwrapped(schema, reading.value));
}

/** That of a faulty attempt counts too: it may be the model's own, and the sound one a quotation. */
function verdictIn(span: Span, reading: Reading, schema: z.ZodType): unknown {
  if ('problem' in reading) {
    const written = /"verdict" : "?([\w-]+(?: \w+)*)/.exec(span.json)?.[1];
    return optionMeant(written, fieldsOf(schema).get('verdict') ?? []);
  }
  const { value } = reading;
  return isObject(value) && !isObject(value.verdict) ? value.verdict : undefined;
}

/** Done before any check, since a schema whose keys are all optional would accept the wrapper. */
function unwrapped(schema: z.ZodType, value: unknown): unknown {
  const decoded = (each: unknown) => (typeof each === 'string' ? parseArguments(each) : each);
  if (hasField(schema, value)) return value;
  const outer = decoded(value);
  if (hasField(schema, outer)) return outer;
  const content = typeof outer === 'object' && outer ? Object.values(outer) : [];
  const inner = content.length === 1 ? decoded(content[0]) : undefined;
  return hasField(schema, inner) ? inner : value;
}

function hasField(schema: z.ZodType, value: unknown): boolean {
  return isObject(value) && [...fieldsOf(schema).keys()].some((key) => Object.hasOwn(value, key));
}

function fieldsOf(schema: z.ZodType): Fields {
  const known = FIELDS.get(schema);
  if (known) return known;
  const fields = new Map<string, unknown[]>();
  const gather = ({ properties, anyOf, oneOf, allOf }: z.core.JSONSchema.JSONSchema) => {
    for (const [key, field] of Object.entries(properties ?? {})) {
      const values = typeof field === 'object' ? (field.enum ?? field.const ?? []) : [];
      fields.set(key, [fields.get(key) ?? [], values].flat());
    }
    for (const branch of anyOf ?? oneOf ?? allOf ?? []) gather(branch);
  };
  gather(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
  FIELDS.set(schema, fields);
  return fields;
}
