import type * as z from 'zod';
import type { SchemaProblem } from './issues.ts';
import { readJson } from './loose-json.ts';

type Container = Record<PropertyKey, unknown>;

export interface Leniency {
  /** Takes no number for a string, since `1.0` has become `1` by now. For commands and files. */
  verbatim?: boolean;
}

const NUMBER = /^-?(0|[1-9]\d{0,14})(\.\d+)?$/;

/** A copy with each problem mended that has one possible meaning, or `value` itself if none has. */
export function mended(
  value: unknown,
  problems: readonly SchemaProblem[],
  leniency: Leniency,
): unknown {
  const top: Container = { value };
  const copies = new Set<unknown>();
  const done = new Set<string>();
  for (const { path, issue } of problems) {
    const found = path.reduce(childOf, value);
    const omitted = found === null && typeof path.at(-1) === 'string';
    const meant = omitted ? undefined : meaningOf(found, issue, leniency);
    const place = JSON.stringify(path);
    if ((meant === undefined && !omitted) || done.has(place)) continue;
    done.add(place);

    let [parent, key]: [Container, PropertyKey] = [top, 'value'];
    for (const next of path) {
      const child = parent[key];
      if (!copies.has(child)) {
        parent[key] = Array.isArray(child) ? [...child] : { ...(child as Container) };
        copies.add(parent[key]);
      }
      [parent, key] = [parent[key] as Container, next];
    }
    if (omitted) delete parent[key];
    else parent[key] = meant;
  }
  return top.value;
}

/** The one of `options` that is written in another case, or with other marks between its words. */
export function optionMeant(found: unknown, options: readonly unknown[]): unknown {
  if (typeof found === 'object') return undefined;
  const plain = (option: unknown) =>
    String(option)
      .trim()
      .toLowerCase()
      .replace(/(?<=[a-z])[\s_-]+(?=[a-z])/g, '');
  const written = plain(found);
  const [option, rival] = options.filter((each) => plain(each) === written);
  return rival === undefined && found !== undefined ? option : undefined;
}

function meaningOf(found: unknown, issue: z.core.$ZodIssue, { verbatim }: Leniency): unknown {
  if (issue.code === 'invalid_value') return optionMeant(found, issue.values);
  if (issue.code === 'invalid_union' && 'options' in issue) {
    return optionMeant(found, issue.options ?? []);
  }
  if (issue.code !== 'invalid_type' || found === undefined || found === null) return undefined;

  const text = typeof found === 'string' ? found.trim() : undefined;
  switch (issue.expected) {
    case 'string':
      return Number.isSafeInteger(found) && !verbatim ? String(found) : undefined;
    case 'number':
      return text && NUMBER.test(text) ? Number(text) : undefined;
    case 'boolean':
      return optionMeant(found, [true, false]);
    case 'array':
      if (text === undefined) return [found];
      return /^[{[]|^$/.test(text) ? decoded(text) : [found];
    case 'object':
    case 'record':
      return text?.startsWith('{') ? decoded(text) : undefined;
    default:
      return undefined;
  }
}

function decoded(text: string): unknown {
  const reading = readJson(text);
  return 'value' in reading ? reading.value : undefined;
}

function childOf(parent: unknown, key: PropertyKey): unknown {
  const has = typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key);
  return has ? (parent as Container)[key] : undefined;
}
