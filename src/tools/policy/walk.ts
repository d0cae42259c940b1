import {
  type AndOr,
  type Command,
  type CompoundList,
  type ParsedScript,
  type PipelineNode,
  parse,
  type Statement,
} from 'unbash';
import { clip } from '../../protocol/text.ts';
import { applyBuiltin, declare } from './builtins.ts';
import { ask, askUnclear, type Call, type Inquiry, printed } from './call.ts';
import { COST, TooComplex } from './findings.ts';
import { judgeCall } from './invocation.ts';
import { readable, SOME, SPLIT, UNKNOWN } from './marks.ts';
import { redirect } from './redirections.ts';
import {
  assign,
  covers,
  distinct,
  either,
  ends,
  type Flow,
  leaveScope,
  type State,
} from './state.ts';
import { Expander } from './words.ts';

const MAX_DEPTH = 150;
export const MAX_SHOWN = 300;

type Node = Statement | CompoundList | AndOr | PipelineNode;
type Span = { pos: number; end: number };

/** Where in the command line the walk is. */
interface Context {
  inquiry: Inquiry;
  source: string;
  depth: number;
  /** The depth of the function call that is running, or 0. */
  scope: number;
  input: string;
  output: string[];
  /** The states in which a loop or a function was left early. */
  left: State[];
  /** What is judged when the shell ends: traps, and functions that nothing called. */
  atExit: ((state: State) => void)[];
  called: Set<Node>;
}

/** Follows every way through a script, and judges each command in each state that may reach it. */
export function walkScript(inquiry: Inquiry, source: string, state: State): void {
  const context = {
    inquiry,
    source,
    depth: 0,
    scope: 0,
    input: '',
    output: [],
    left: [],
    atExit: [],
  };
  subshell({ ...context, called: new Set() }, state, (inner) => evaluate(source, state, inner));
}

function subshell(context: Context, state: State, run: (context: Context) => Flow): Flow {
  const inner: Context = { ...context, left: [], atExit: [] };
  const last = ends(run(inner), either(inner.left));
  for (const judge of inner.atExit)
    for (const each of last.length > 0 ? last : [state]) judge(each);
  return either([state]);
}

function evaluate(source: string, state: State, context: Context): Flow {
  context.inquiry.findings.spend(source.length);
  return script(parse(source), state, { ...context, source });
}

function script(parsed: ParsedScript | undefined, state: State, outer: Context): Flow {
  if (!parsed) throw new TooComplex();
  const context = { ...outer, source: parsed.source ?? outer.source };
  const [error] = parsed.errors ?? [];
  if (error) {
    context.inquiry.findings.writeAnywhere();
    ask(
      callAt(parsed, state, context),
      'unclear',
      `This is not valid bash: ${clip(error.message, 80)}.`,
    );
  }
  return sequence(parsed.commands, state, context);
}

function sequence(nodes: readonly Node[], state: State, context: Context): Flow {
  return nodes.reduce((flow, node) => walkFrom(node, ends(flow), state, context), either([state]));
}

/** A part that seems out of reach is judged all the same, in the `fallback` state. */
function walkFrom(node: Node, states: State[], fallback: State, context: Context): Flow {
  if (states.length === 0) walk(node, fallback, { ...context, left: [] });
  const flows = states.map((state) => walk(node, state, context));
  return {
    passed: distinct(flows.flatMap(({ passed }) => passed)),
    failed: distinct(flows.flatMap(({ failed }) => failed)),
  };
}

function walk(node: Node, state: State, outer: Context): Flow {
  if (outer.depth > MAX_DEPTH) throw new TooComplex();
  outer.inquiry.findings.spend(COST.name + state.variables.size);
  const context = { ...outer, depth: outer.depth + 1 };
  const from = (next: Node, states: State[]) => walkFrom(next, states, state, context);
  const apart = (next: Node, streams?: Partial<Context>) =>
    subshell({ ...context, ...streams }, state, (inner) => walk(next, state, inner));

  switch (node.type) {
    case 'Command':
      return command(node, state, context);
    case 'Statement':
      return node.background ? apart(node.command) : walk(node.command, state, context);
    case 'CompoundList':
      return sequence(node.commands, state, context);
    case 'BraceGroup':
      return walk(node.body, state, context);
    case 'Subshell':
    case 'Coproc':
      return apart(node.body);
    case 'Redirected': {
      const streams = redirect(
        callAt(node, state, context),
        node.redirects,
        expanderIn(state, context),
      );
      return either(ends(walk(node.command, state, { ...context, ...streams })));
    }
    case 'AndOr':
      return node.commands.reduce<Flow>(
        (flow, next, at) => {
          const onFailure = node.operators[at - 1] === '||';
          const { passed, failed } = from(next, onFailure ? flow.failed : flow.passed);
          return onFailure
            ? { passed: distinct([...flow.passed, ...passed]), failed }
            : { passed, failed: distinct([...flow.failed, ...failed]) };
        },
        { passed: [state], failed: [] },
      );
    case 'Pipeline': {
      const [only, second] = node.commands;
      if (only && !second) return either(ends(walk(only, state, context)));
      let { input } = context;
      for (const next of node.commands) {
        const output: string[] = [];
        apart(next, { input, output });
        input = printed(output);
      }
      context.output.push(input);
      return either([state]);
    }
    case 'If': {
      let untaken = [state];
      const flows = [node, ...node.elif].map(({ clause, then }) => {
        const { passed, failed } = from(clause, untaken);
        untaken = failed;
        return from(then, passed);
      });
      return either(ends(...flows, node.else ? from(node.else, untaken) : either(untaken)));
    }
    case 'Case': {
      for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)])
        expanderIn(state, context).scan(word);
      let fallen: State[] = [];
      const flows = node.items.map(({ body, terminator = ';;' }) => {
        const flow = from(body, distinct([state, ...fallen]));
        fallen = terminator === ';;' ? fallen : ends(flow, either(fallen));
        return flow;
      });
      return either(ends(either([state]), ...flows));
    }
    case 'For':
    case 'Select': {
      const expander = expanderIn(state, context);
      const values = node.wordlist?.flatMap((word) => expander.fields(word)) ?? [];
      const inner: Context = { ...context, left: [] };
      let states = [state];
      for (const value of values.length > 0 ? values : [UNKNOWN]) {
        const entering = [...states, ...inner.left].map((each) =>
          assign(each, node.name.value, { value }),
        );
        states = ends(walkFrom(node.body, distinct(entering), state, inner));
      }
      context.left.push(...distinct(inner.left));
      return either(distinct([state, ...states, ...inner.left]));
    }
    case 'While':
      return repeat([node.clause, node.body], state, context);
    case 'ArithmeticFor': {
      for (const part of [node.initialize, node.test, node.update])
        if (part) expanderIn(state, context).scan(part);
      return repeat(
        [node.body],
        counted(context.source.slice(node.pos, node.body.pos), state),
        context,
      );
    }
    case 'ArithmeticCommand':
    case 'TestCommand':
      expanderIn(state, context).scan(node);
      return either([node.type === 'TestCommand' ? state : counted(node.body, state)]);
    case 'Function': {
      context.atExit.push((last) => {
        if (context.called.has(node)) return;
        context.called.add(node);
        walk(node.body, assign(last, '@', { value: UNKNOWN }), { ...context, left: [] });
      });
      const known = state.functions.get(node.name.value)?.node === node;
      const functions = new Map(state.functions).set(node.name.value, {
        node,
        source: context.source,
      });
      context.inquiry.findings.spend(COST.name * functions.size);
      return either([known ? state : { ...state, functions }]);
    }
  }
}

/** Goes round a loop until a turn leads to no new state. */
function repeat(parts: Node[], state: State, context: Context): Flow {
  const inner: Context = { ...context, left: [] };
  let states = [state];
  for (;;) {
    let reached = states;
    const met = parts.flatMap((part) => {
      reached = ends(walkFrom(part, reached, state, inner));
      return reached;
    });
    const fresh = [...met, ...inner.left].filter(
      (next) => !states.some((old) => covers(old, next)),
    );
    if (fresh.length === 0) break;
    states = distinct([...states, ...fresh]);
  }
  context.left.push(...distinct(inner.left));
  return either(states);
}

/** The variables that arithmetic assigns hold some number afterwards. */
function counted(expression: string, state: State): State {
  const names = expression.match(/\b[a-z_]\w*(?= ?([-+*/]?=(?!=)|\+\+|--))/gi) ?? [];
  return [...new Set(names)].reduce((next, name) => assign(next, name, { value: SOME }), state);
}

function command(node: Command, state: State, context: Context): Flow {
  const expander = expanderIn(state, context);
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
    word.type === 'Word' ? expander.fields(word) : [expander.assignment(word)],
  );
  const streams = redirect(callAt(node, state, context), node.redirects, expander);
  const inner = { ...context, ...streams };

  const scope = context.depth;
  const flags = words.length > 0 ? { exported: true, scope } : {};
  const prefixed = node.prefix.reduce((next, part) => {
    if (part.type !== 'Assignment') return next;
    context.inquiry.findings.spend(COST.command + next.variables.size);
    return declare(next, expanderIn(next, context).assignment(part), flags);
  }, state);
  if (words.length === 0) return either([prefixed]);
  const returning = (flow: Flow) =>
    either(ends(flow).map((each) => leaveScope(each, scope, state)));

  const defined = state.functions.get(words[0] ?? '');
  if (defined) {
    context.called.add(defined.node);
    const given = assign(prefixed, '@', { value: words.slice(1).join(SPLIT), scope });
    const body: Context = { ...inner, source: defined.source, scope, left: [] };
    return returning(either(ends(walk(defined.node.body, given, body), either(body.left))));
  }

  const start = words.findIndex((word) => word !== 'command' && word !== 'builtin');
  const direct = start > 0 && !words[start]?.startsWith('-') ? words.slice(start) : words;
  const call = { ...callAt(node, prefixed, inner), words: direct };
  judgeCall(call);

  const [name, ...rest] = direct;
  const operands = rest[0] === '--' ? rest.slice(1) : rest;
  switch (name) {
    case 'eval':
      return returning(evaluate(operands.join(' '), prefixed, inner));
    case 'trap': {
      const [handler = '-', signal] = operands;
      const judge = (at: State) => subshell(inner, at, (trapped) => evaluate(handler, at, trapped));
      if (!signal || handler.startsWith('-')) return either([state]);
      context.atExit.push(judge);
      return judge(state);
    }
    case 'exit':
    case 'return':
    case 'break':
    case 'continue':
      context.left.push(state);
      return either(name === 'exit' ? [] : [state]);
    default:
      return applyBuiltin({ ...call, state }, context.scope);
  }
}

function callAt({ pos, end }: Span, state: State, context: Context): Call {
  const { inquiry, source, input, output } = context;
  return {
    ...inquiry,
    text: readable(clip(source.slice(pos, end).trim(), MAX_SHOWN)),
    words: [],
    state,
    input,
    output,
    interpret(text, start) {
      const inner = { ...context, scope: 0, input: UNKNOWN, output: this.output };
      if (text === UNKNOWN) askUnclear(this, 'which script this would run');
      else subshell(inner, start, (shell) => evaluate(text, start, shell));
    },
  };
}

function expanderIn(state: State, context: Context): Expander {
  return new Expander(context.inquiry, state, (parsed, piped) => {
    const inner = { ...context, input: piped ? UNKNOWN : context.input, output: [] };
    subshell(inner, state, (shell) => script(parsed, state, shell));
    return printed(inner.output).trimEnd();
  });
}
