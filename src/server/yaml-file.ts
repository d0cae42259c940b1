import { existsSync, readFileSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { AgencyError, codeOf, messageOf } from '../protocol/errors.ts';
import { describeProblem, type Problem, problemsOf, UNKNOWN_KEY } from '../protocol/issues.ts';
import { MIB } from '../protocol/limits.ts';
import { looksBinary } from '../protocol/text.ts';

/** By what the faulty line looks like. The parser's own message names only the effect. */
const SYNTAX_ADVICE: [RegExp, string][] = [
  [/^```/, '; remove the Markdown fence'],
  [/\u00a0/, '; the line has a no-break space'],
  [/^[^{[]*: .*: /, '; put text that holds ": " in quotes'],
];
const REMEMBERED = { files: 50, characters: 20_000 };
const documents = new Map<string, { document: Document; lineCounter: LineCounter }>();

/** Finds the mistakes that a schema cannot. */
type Check<Value> = (value: Value) => Problem[];

/** A file that is missing or empty means the defaults. */
export function loadYaml<Value>(
  schema: z.ZodType<Value>,
  file: string,
  check?: Check<Value>,
): Value {
  let content: Buffer;
  try {
    content = readFileSync(file);
  } catch (error) {
    const misnamed = file.replace(/\.yaml$/, '.yml');
    if (misnamed !== file && existsSync(misnamed))
      throw new AgencyError('config', `Rename ${misnamed} to end in .yaml.`);
    if (codeOf(error) === 'ENOENT' && !check) return schema.parse({});
    throw new AgencyError('config', `${file} cannot be read: ${messageOf(error)}`);
  }
  if (content.length > MIB) throw new AgencyError('config', `${file} is over 1 MiB.`);
  if (looksBinary(content))
    throw new AgencyError('config', `${file} is not UTF-8. Save it as that.`);
  return parseYaml(schema, new TextDecoder().decode(content).replace(/\r\n?/g, '\n'), file, check);
}

/** Every task reads the same few files, and parsing them is most of the time of its intake. */
function documentOf(text: string) {
  const known = documents.get(text);
  if (known) return known;
  const lineCounter = new LineCounter();
  const parsed = {
    document: parseDocument(text, { lineCounter, prettyErrors: false, merge: true }),
    lineCounter,
  };
  if (documents.size >= REMEMBERED.files) documents.clear();
  if (text.length <= REMEMBERED.characters) documents.set(text, parsed);
  return parsed;
}

/** Each mistake is named with its file, its line and what would be right. */
export function parseYaml<Value>(
  schema: z.ZodType<Value>,
  text: string,
  file: string,
  check?: Check<Value>,
): Value {
  const { document, lineCounter } = documentOf(text);
  const mistakes = (found: [offset: number, message: string][]) => {
    const lines = found.map(
      ([offset, message]) => `${file}:${lineCounter.linePos(offset).line}: ${message}`,
    );
    return new AgencyError('config', lines.slice(0, 10).join('\n'));
  };

  const [syntax] = document.errors;
  if (syntax) {
    const [offset] = syntax.pos;
    const line = text.split('\n')[lineCounter.linePos(offset).line - 1] ?? '';
    const [, advice = ''] = SYNTAX_ADVICE.find(([sign]) => sign.test(line)) ?? [];
    throw mistakes([[offset, syntax.message + advice]]);
  }
  let value: unknown;
  try {
    // A key whose entries are all commented out is the same as no key.
    value = document.toJS({ reviver: (_, entry) => entry ?? undefined }) ?? {};
  } catch (error) {
    throw mistakes([[0, messageOf(error)]]);
  }

  const parsed = schema.safeParse(value, { error: missing, jitless: true });
  const problems = parsed.success ? (check?.(parsed.data) ?? []) : problemsOf(parsed.error.issues);
  if (parsed.success && problems.length === 0) return parsed.data;
  throw mistakes(
    problems.map((problem) => [
      offsetOf(document, problem.path),
      describeProblem(problem) + knownKeys(schema, problem),
    ]),
  );
}

function missing({ code, input }: z.core.$ZodRawIssue): string | undefined {
  return code === 'invalid_type' && input === undefined ? 'it is missing' : undefined;
}

/** Where the path's key stands, or else its nearest ancestor. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

type JsonSchema = z.core.JSONSchema.JSONSchema;

function knownKeys(schema: z.ZodType, { path, message }: Problem): string {
  if (message !== UNKNOWN_KEY) return '';
  const root = z.toJSONSchema(schema, { io: 'input' });
  const branches = ({ anyOf, $ref, ...node }: JsonSchema): JsonSchema[] => {
    const named = $ref && root.$defs?.[$ref.slice($ref.lastIndexOf('/') + 1)];
    return (anyOf ?? (named ? [named] : undefined))?.flatMap(branches) ?? [node];
  };
  const child = (node: JsonSchema, key: PropertyKey) =>
    (node.properties?.[String(key)] ?? node.additionalProperties ?? node.items) as
      | JsonSchema
      | undefined;

  let nodes: JsonSchema[] = branches(root);
  for (const key of path.slice(0, -1)) {
    nodes = nodes.flatMap((node) => branches(child(node, key) || {}));
  }
  const keys = new Set(nodes.flatMap((node) => Object.keys(node.properties ?? {})));
  if (keys.has(String(path.at(-1)))) return ' here, since it does not go with the other keys';
  return `; use one of: ${[...keys].join(', ')}`;
}
