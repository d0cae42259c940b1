import { BRACED, type Grammar } from './grammar.ts';

export const java: Grammar = {
  rules: {
    class_declaration: 'class',
    record_declaration: 'class',
    interface_declaration: 'type',
    enum_declaration: 'type',
    annotation_type_declaration: 'type',
    method_declaration: 'function',
    constructor_declaration: 'function',
    compact_constructor_declaration: 'function',
    annotation_type_element_declaration: 'function',
  },
  groups: ['enum_body_declarations'],
  bodies: BRACED,
};
