import { bareType, CLOSING_BRACE, field, type Grammar } from './grammar.ts';

export const rust: Grammar = {
  rules: {
    function_item: 'function',
    function_signature_item: 'function',
    macro_definition: 'function',
    struct_item: 'class',
    union_item: 'class',
    enum_item: 'type',
    trait_item: 'type',
    type_item: 'type',
    const_item: 'value',
    static_item: 'value',
    impl_item: (node) => {
      const name = bareType(field(node, 'type'));
      return { kind: 'class', named: node, name, body: field(node, 'body') };
    },
    // Without a body it only names another file.
    mod_item: (node) => {
      const body = field(node, 'body');
      return body ? { kind: 'module', named: field(node, 'name'), body } : undefined;
    },
  },
  groups: [
    'foreign_mod_item',
    'declaration_list',
    'expression_statement',
    'unsafe_block',
    'block',
    'if_expression',
    'else_clause',
  ],
  decorator: 'attribute_item',
  // To the parser, a macro's arguments are only tokens. As blocks, the items in them are read.
  rewrites: [
    [/^([ \t]*)(?:\w+::)?cfg_if! ?\{/gm, '$1unsafe {'],
    [/\bif #\[cfg\(.{0,300}\)\] \{/g, 'if cfg {'],
    [
      /^([ \t]*)(?![\w:]*quote)[\w:]+! ?\{(?=\r?\n\s*(?:\/\/|#!?\[|(?:pub|fn|impl|struct|enum|mod|use|trait|unsafe|async|const|type|macro_rules|cfg_\w+)\b))/gm,
      '$1extern {',
    ],
  ],
  bodies: {
    head: /^\s*(?:[\w()]+ ){0,4}(?:fn|macro_rules!) /,
    headEnd: /[{};]$/,
    end: CLOSING_BRACE,
  },
};
