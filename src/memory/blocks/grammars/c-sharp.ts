import { BRACED, field, type Grammar } from './grammar.ts';

export const cSharp: Grammar = {
  rules: {
    namespace_declaration: 'module',
    class_declaration: 'class',
    struct_declaration: 'class',
    record_declaration: 'class',
    interface_declaration: 'type',
    enum_declaration: 'type',
    delegate_declaration: 'type',
    method_declaration: 'function',
    constructor_declaration: 'function',
    destructor_declaration: 'function',
    local_function_statement: 'function',
    property_declaration: 'value',
    operator_declaration: (node) => {
      const named = field(node, 'operator');
      return { kind: 'function', named, name: `operator${named?.text}`, body: field(node, 'body') };
    },
    indexer_declaration: (node) => ({ kind: 'function', named: field(node, 'type'), name: 'this' }),
  },
  wrappers: ['global_statement'],
  groups: ['preproc_if', 'preproc_elif', 'preproc_else'],
  bodies: BRACED,
};
