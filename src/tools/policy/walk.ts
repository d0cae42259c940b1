import { type Inquiry, printed } from './call.ts';
import { walkCommand } from './command.ts';
import { COST, TooComplex } from './findings.ts';
import { forEach, repeat } from './loops.ts';
import { UNKNOWN } from './marks.ts';
import { redirect } from './redirections.ts';
import {
  type Context,
  callAt,
  evaluate,
  expanderIn,
  type Node,
  sequence,
  subshell,
  walkFrom,
} from './scripts.ts';
import { assign, counted, distinct, either, ends, type Flow, type State } from './state.ts';

const MAX_DEPTH = 150;

/** Follows every way through a script, and judges each command in each state that may reach it. */
export function walkScript(inquiry: Inquiry, source: string, state: State): void {
  const context = { walk, inquiry, source, depth: 0, scope: 0, called: new Set<Node>() };
  const start = { ...context, input: UNKNOWN, output: [], left: [], atExit: [] };
  subshell(start, state, (inner) => evaluate(source, state, inner));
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
      return walkCommand(node, state, context);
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
    case 'Select':
      return forEach(node, state, context);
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
