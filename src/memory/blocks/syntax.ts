import type { Node } from 'web-tree-sitter';
import { headline } from '../../protocol/text.ts';
import { docstringAt, firstSentence } from './comments.ts';
import { type Definition, LONG_FUNCTION, MAX_DEPTH, signatureOf } from './definition.ts';
import { type Defined, field, type Grammar } from './grammars/grammar.ts';
import { hollowed } from './hollow.ts';
import { readIndented } from './indented.ts';
import { withTree } from './parser.ts';
import { PLAIN } from './plain.ts';

interface Source {
  grammar: Grammar;
  /** As the parser saw it. */
  text: string;
  lines: readonly string[];
}

/** Wrappers and groups count as levels too. */
const MAX_LEVELS = MAX_DEPTH * 3;

/** The definitions in a file's syntax tree, or nothing if it has none worth trusting. */
export function readSyntax(
  lines: readonly string[],
  wasm: string,
  grammar: Grammar,
): Promise<Definition[] | undefined> {
  const text = (grammar.rewrites ?? []).reduce(
    (text, [from, to]) => text.replace(from, to),
    `${hollowed(lines, grammar).join('\n')}\n`,
  );
  return withTree(wasm, text, (root) => walk([root], { grammar, text, lines }, 0));
}

function walk(nodes: readonly Node[], source: Source, level: number): Definition[] {
  if (level > MAX_LEVELS) return [];
  let decorated: number | undefined;
  return nodes.flatMap((node) => {
    const { type } = node;
    if (type === source.grammar.decorator) decorated ??= node.startPosition.row;
    if (type === source.grammar.decorator || type.endsWith('comment')) return [];
    const found = definitionsIn(node, type, source, level);
    if (found[0] && decorated !== undefined) found[0].first = decorated;
    decorated = undefined;
    return found;
  });
}

function definitionsIn(node: Node, type: string, source: Source, level: number): Definition[] {
  const { rules, wrappers, groups } = source.grammar;
  if (type === 'ERROR') {
    return readIndented(source.lines, PLAIN, [node.startPosition.row, lastRowOf(node) + 1]);
  }
  if (level === 0 || groups?.includes(type)) return walk(node.namedChildren, source, level + 1);
  if (wrappers?.includes(type)) {
    const found = walk(node.namedChildren, source, level + 1);
    const [only] = found;
    // A call that wraps a whole module is not part of the one function in it.
    if (only && found.length === 1 && lastRowOf(node) === only.last) {
      only.first = node.startPosition.row;
    }
    return found;
  }

  const rule = rules[type];
  if (!rule) return [];
  const found =
    typeof rule === 'string'
      ? { kind: rule, named: field(node, 'name'), body: field(node, 'body') }
      : rule(node);
  if (Array.isArray(found)) return walk(found, source, level + 1);
  return found ? definitionOf(node, found, source, level) : [];
}

function definitionOf(node: Node, found: Defined, source: Source, level: number): Definition[] {
  const { kind, named, body } = found;
  const { grammar, text, lines } = source;
  const name = headline(found.name ?? named?.text ?? '', 120)
    .replace(/^(['"`])(.*)\1$/, '$2')
    .replaceAll('::', '.');
  if (!named || !name) return [];

  const [first, last] = [node.startPosition.row, lastRowOf(node)];
  const callable = kind === 'function' || kind === 'method';
  if (callable && node.hasError) {
    // For want of a closing brace, it may have swallowed the functions after it.
    const indented = readIndented(lines, PLAIN, [first, last + 1]);
    if (indented.length > 1) return indented;
  }
  const opens = !callable || (grammar.closures && last - first >= LONG_FUNCTION);
  const inside = body && opens ? walk(body.namedChildren, source, level + 1) : [];
  const members = callable ? inside.filter((member) => member.kind !== 'value') : inside;

  const from = named.startIndex - named.startPosition.column;
  const written = text.slice(from, Math.min(body?.startIndex ?? node.endIndex, from + 1000));
  const head = written.replace(/\n\s*(?:#|\/\/).*/g, '');
  const whole = body || (callable && head.endsWith(';'));
  const signature = signatureOf(whole ? head : (lines[named.startPosition.row] ?? ''));
  const docstring = grammar.docstrings && body && docstringAt(lines, body.startPosition.row);
  const summary = docstring ? firstSentence(docstring) : undefined;
  return [{ kind, name, signature, summary, first, last, members }];
}

/** Some nodes take in the end of their last line. */
function lastRowOf(node: Node): number {
  const { row, column } = node.endPosition;
  return column === 0 ? row - 1 : row;
}
