import type { Node } from 'web-tree-sitter';
import { CLOSING_BRACE, type Defined, field, type Grammar } from './grammar.ts';

const FUNCTIONS = new Set(['function_expression', 'arrow_function', 'generator_function']);
/** Nodes that add nothing to their first child. */
const AROUND = new Set([
  'parenthesized_expression',
  'as_expression',
  'satisfies_expression',
  'await_expression',
]);
const SUITE = /^(?:[fx]?describe|context|suite|test\.describe)\b/;
const TEST = /^(?:[fx]?it|test|specify|Deno\.test)\b/;
/** A test, or a function that is no argument of a call. */
const FUNCTION_HEAD =
  /^(?=.*\{$)\s*(?:(?:it|test)\(['"`].*(?:\)|=>)|(?:(?!if\b|.*\bclass\b)\w[^()]*\([^()]*)?\)(?::[^(){]*[^(){:=>&|]>*)?(?: =>)?) ?\{$/;

function unwrapped(node: Node | null): Node | null {
  let value = node;
  while (value) {
    if (AROUND.has(value.type)) value = value.firstNamedChild;
    else if (value.type === 'assignment_expression') value = field(value, 'right');
    else break;
  }
  return value;
}

function argumentsOf(call: Node): Node[] {
  return field(call, 'arguments')?.namedChildren ?? [];
}

/** A name that is given a value is whatever the value is. */
function bound(named: Node | null, given: Node | null): Defined | undefined {
  const value = unwrapped(given);
  if (!value) return undefined;
  if (FUNCTIONS.has(value.type)) return { kind: 'function', named, body: field(value, 'body') };
  if (value.type === 'class') return { kind: 'class', named, body: field(value, 'body') };
  if (value.type === 'object') return { kind: 'value', named, body: value };
  if (value.type !== 'call_expression') return { kind: 'value', named };

  const callee = unwrapped(field(value, 'function'));
  if (callee && FUNCTIONS.has(callee.type)) {
    return { kind: 'module', named, body: field(callee, 'body') };
  }
  // As in `memo(() => …)` and `defineThing({ … })`.
  const last = argumentsOf(value).at(-1) ?? null;
  if (last && (FUNCTIONS.has(last.type) || last.type === 'object')) return bound(named, last);
  return { kind: 'value', named };
}

function declarator(node: Node): Defined | undefined {
  const [named, value] = [field(node, 'name'), field(node, 'value')];
  const imported = /^(?:require|await import)\(/.test(value?.text ?? '');
  return named?.type === 'identifier' && !imported ? bound(named, value) : undefined;
}

function assignment(node: Node): Defined | Node[] | undefined {
  const named = field(node, 'left');
  const value = unwrapped(field(node, 'right'));
  const found = bound(named, value);
  const target = named?.text ?? '';
  if (!found || !/^[\p{L}\p{N}_$.]+$/u.test(target)) return undefined;
  if (target !== 'module.exports') {
    return { ...found, name: target.replace(/^(?:(?:module\.)?exports|this)\./, '') };
  }
  if (found.kind === 'value') return found.body ? [found.body] : undefined;
  return { ...found, name: field(value, 'name')?.text ?? target };
}

/** A member that holds data is no block, unless it has methods of its own. */
function member(node: Node): Defined | undefined {
  const named = field(node, 'key') ?? field(node, 'name') ?? field(node, 'property');
  const found = bound(named, field(node, 'value'));
  const hasMethods = /=>|\) ?\{/.test(found?.body?.text ?? '');
  return found?.kind !== 'value' || hasMethods ? found : undefined;
}

/** A test, a route or the like if it has a title and a callback. Otherwise it may wrap a module. */
function call(node: Node): Defined | Node[] {
  const callee = unwrapped(field(node, 'function'));
  const given = argumentsOf(node);
  const [title] = given;
  const callback = given.findLast(({ type }) => FUNCTIONS.has(type));
  if (callback && (title?.type === 'string' || title?.type === 'template_string')) {
    const called = callee?.text.slice(0, 200) ?? '';
    // A handler keeps its verb, as in `get /users`, so that `on('save', …)` is not taken for `save`.
    const verb = SUITE.test(called) || TEST.test(called) ? '' : (/\w+$/.exec(called) ?? '');
    const name = `${verb} ${title.text.slice(1, -1)}`;
    const kind = SUITE.test(called) ? 'module' : 'function';
    return { kind, named: title, name, body: field(callback, 'body') };
  }
  // As in `(function () { … }).call(this)`.
  const invoked =
    callee?.type === 'member_expression' ? unwrapped(field(callee, 'object')) : callee;
  const wrapped = [invoked, ...given].flatMap((part) => {
    if (part?.type === 'object') return [part];
    return part && FUNCTIONS.has(part.type) ? (field(part, 'body') ?? []) : [];
  });
  return wrapped.filter((body) => body.endPosition.row - body.startPosition.row > 10);
}

function defaultExport(node: Node): Defined | undefined {
  const found = node.parent?.type === 'export_statement' ? bound(node, node) : undefined;
  return found && { ...found, name: field(node, 'name')?.text ?? 'default' };
}

/** TypeScript too. */
export const javascript: Grammar = {
  rules: {
    function_declaration: 'function',
    generator_function_declaration: 'function',
    function_signature: 'function',
    method_definition: 'function',
    method_signature: 'function',
    abstract_method_signature: 'function',
    class_declaration: 'class',
    abstract_class_declaration: 'class',
    interface_declaration: 'type',
    type_alias_declaration: 'type',
    enum_declaration: 'type',
    internal_module: 'module',
    module: 'module',
    variable_declarator: declarator,
    assignment_expression: assignment,
    pair: member,
    field_definition: member,
    public_field_definition: member,
    call_expression: call,
    function_expression: defaultExport,
    arrow_function: defaultExport,
    class: defaultExport,
  },
  wrappers: [
    'export_statement',
    'ambient_declaration',
    'lexical_declaration',
    'variable_declaration',
    'expression_statement',
  ],
  groups: [
    'statement_block',
    'object',
    'if_statement',
    'else_clause',
    'try_statement',
    'return_statement',
    'unary_expression',
    ...AROUND,
  ],
  decorator: 'decorator',
  closures: true,
  bodies: { head: FUNCTION_HEAD, end: CLOSING_BRACE },
};
