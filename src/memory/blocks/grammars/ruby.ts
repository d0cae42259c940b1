import type { Node } from 'web-tree-sitter';
import { type Defined, field, type Grammar } from './grammar.ts';

const SUITE = /^(?:describe|context|feature|namespace|shared_\w+)$/;

/** A test or a task if it has a title and a block. `private def` and `included do` hold methods. */
function call(node: Node): Defined | Node[] | undefined {
  const block = field(node, 'block');
  const title = field(node, 'arguments')?.firstNamedChild;
  if (!block) return title?.type === 'method' ? [title] : undefined;
  const suite = SUITE.test(field(node, 'method')?.text ?? '');
  const titled = suite || title?.type === 'string' || title?.type === 'simple_symbol';
  if (!title || !titled) return [block];
  const name = title.type === 'simple_symbol' ? title.text.slice(1) : undefined;
  return { kind: suite ? 'module' : 'function', named: title, name, body: field(block, 'body') };
}

export const ruby: Grammar = {
  rules: {
    class: 'class',
    module: 'module',
    method: 'function',
    singleton_method: 'function',
    call,
    assignment: (node) => {
      const named = field(node, 'left');
      return named?.type === 'constant' ? { kind: 'value', named } : undefined;
    },
  },
  groups: [
    'singleton_class',
    'body_statement',
    'do_block',
    'if',
    'unless',
    'then',
    'else',
    'begin',
  ],
  bodies: {
    head: /^\s*(?:def [^=]*[^,(]|it ['"].* do)$/,
    end: /^\s*(?:end|rescue|ensure)\b/,
    filler: 'nil',
  },
};
