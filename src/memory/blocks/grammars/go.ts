import type { Node } from 'web-tree-sitter';
import { bareType, CLOSING_BRACE, type Defined, field, type Grammar } from './grammar.ts';

function method(node: Node): Defined {
  const named = field(node, 'name');
  const receiver = bareType(field(field(node, 'receiver')?.firstNamedChild, 'type'));
  return { kind: 'method', named, name: `${receiver}.${named?.text}`, body: field(node, 'body') };
}

function type(node: Node): Defined {
  const kind = field(node, 'type')?.type === 'struct_type' ? 'class' : 'type';
  return { kind, named: field(node, 'name') };
}

export const go: Grammar = {
  rules: {
    function_declaration: 'function',
    method_declaration: method,
    type_spec: type,
    type_alias: 'type',
    const_spec: 'value',
    var_spec: 'value',
  },
  wrappers: ['type_declaration', 'const_declaration', 'var_declaration', 'var_spec_list'],
  bodies: { head: /^func |^\).*\{$/, end: CLOSING_BRACE },
};
