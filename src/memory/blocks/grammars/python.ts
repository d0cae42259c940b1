import { field, type Grammar } from './grammar.ts';

export const python: Grammar = {
  rules: {
    function_definition: 'function',
    class_definition: 'class',
    type_alias_statement: (node) => ({ kind: 'type', named: node.firstNamedChild }),
    // Only those of the module: a class's fields are part of the class.
    assignment: (node) => {
      const named = field(node, 'left');
      const global = node.startPosition.column === 0 && named?.type === 'identifier';
      return global ? { kind: 'value', named } : undefined;
    },
  },
  wrappers: ['decorated_definition', 'expression_statement'],
  groups: [
    'block',
    'if_statement',
    'elif_clause',
    'else_clause',
    'try_statement',
    'except_clause',
    'with_statement',
  ],
  docstrings: true,
  closures: true,
  bodies: {
    head: /^\s*(?:async )?def /,
    headEnd: /\)(?: ?->.*)?:|^[^#]*\]:$/,
    end: /^\s*(?:[\w@]|$)/,
    filler: 'pass',
  },
};
