import { BRACED, field, type Grammar } from './grammar.ts';

export const php: Grammar = {
  rules: {
    class_declaration: 'class',
    trait_declaration: 'class',
    interface_declaration: 'type',
    enum_declaration: 'type',
    function_definition: 'function',
    method_declaration: 'function',
    const_element: (node) => ({ kind: 'value', named: node.firstNamedChild }),
    namespace_definition: (node) => field(node, 'body')?.namedChildren,
  },
  wrappers: ['const_declaration'],
  groups: ['if_statement', 'else_clause', 'compound_statement'],
  bodies: BRACED,
};
