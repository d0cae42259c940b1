import type { Node } from 'web-tree-sitter';
import { BRACED, type Defined, field, type Grammar } from './grammar.ts';

/** The name inside the pointers, brackets and parameters of a declaration. */
function declared(node: Node): { named: Node | null; callable: boolean } {
  let named = field(node, 'declarator');
  let callable = false;
  while (named?.type.endsWith('_declarator')) {
    if (named.type === 'parenthesized_declarator') callable = false;
    callable ||= named.type === 'function_declarator';
    named = field(named, 'declarator') ?? named.lastNamedChild;
  }
  return { named, callable };
}

function definition(node: Node): Defined {
  const { named } = declared(node);
  const body = field(node, 'body');
  const written = named?.text.slice(0, 200) ?? '';
  // `TEST(Suite, Case) { … }` is known by its arguments.
  if (
    /^[A-Z][A-Z\d_]+$/.test(written) &&
    body &&
    !field(node, 'type') &&
    node.startPosition.column === 0
  ) {
    const parts = field(named?.parent, 'parameters')?.text.match(/\w+/g);
    if (parts) return { kind: 'function', named, name: parts.join('.'), body };
  }
  const name = written.replace(/<[^<>]*>(?=::)/g, '').replace(/\(.*/s, '');
  const kind = name.includes('::') ? 'method' : 'function';
  return { kind, named, name: name.endsWith('operator') ? `${name}()` : name, body };
}

/** Without a body it only mentions the type. */
function record(node: Node): Defined | undefined {
  const body = field(node, 'body');
  const kind = node.type === 'enum_specifier' ? 'type' : 'class';
  return body ? { kind, named: field(node, 'name'), body } : undefined;
}

function declaration(node: Node): Defined | undefined {
  const { named, callable } = declared(node);
  if (callable) return { kind: 'function', named };
  const type = field(node, 'type');
  const inline = type && record(type);
  if (inline?.named) return inline;
  return node.type === 'declaration' ? { kind: 'value', named } : undefined;
}

/** C++ too, whose grammar reads both. */
export const c: Grammar = {
  rules: {
    function_definition: definition,
    declaration,
    field_declaration: declaration,
    class_specifier: record,
    struct_specifier: record,
    union_specifier: record,
    enum_specifier: record,
    type_definition: (node) => ({ kind: 'type', named: declared(node).named }),
    alias_declaration: 'type',
    concept_definition: 'type',
    namespace_definition: (node) => {
      const [named, body] = [field(node, 'name'), field(node, 'body')];
      return named ? { kind: 'module', named, body } : body?.namedChildren;
    },
    preproc_function_def: 'function',
    // One with no value is an include guard or a switch.
    preproc_def: (node) =>
      field(node, 'value') ? { kind: 'value', named: field(node, 'name') } : undefined,
  },
  wrappers: ['template_declaration'],
  groups: [
    'preproc_if',
    'preproc_ifdef',
    'preproc_else',
    'preproc_elif',
    'preproc_elifdef',
    'linkage_specification',
    'declaration_list',
  ],
  rewrites: [
    // Macros that only annotate: `class API Table`, `API int open(…)`, `void f() REQUIRES(lock);`.
    [/\b(class|struct) [A-Z][A-Z\d_]+ (?=(?!final\b)\w+ ?(?:[:{]|final\b|$))/gm, '$1 '],
    [/^[A-Z][A-Z\d_]*_(?:API|EXPORT|EXTERN|INLINE) (?=\w+[ *&])/gm, ''],
    [/(?<=[a-z_)]|\n {2,12}) [A-Z]+(?:_[A-Z]+)*_(?:BY|REQUIRED|EXCLUDED)\([^()\n]*\)/g, ''],
    // A brace that opens under one `#if` and closes under another.
    [/(?<=__cplusplus\)?\r?\n)(?:extern "C" \{|\}.*)(?=\r?\n#\s*endif)/g, ''],
  ],
  bodies: BRACED,
};
