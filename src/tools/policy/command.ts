import type { Command } from 'unbash';
import { applyBuiltin, declare } from './builtins.ts';
import { COST } from './findings.ts';
import { judgeCall } from './invocation.ts';
import { SPLIT } from './marks.ts';
import { redirect } from './redirections.ts';
import { type Context, callAt, evaluate, expanderIn, subshell } from './scripts.ts';
import { assign, counted, either, ends, type Flow, leaveScope, type State } from './state.ts';

/** Judges one simple command: assignments, then a function, a builtin or a program. */
export function walkCommand(node: Command, before: State, context: Context): Flow {
  const sums = context.source.slice(node.pos, node.end).match(/\$\(\([^)]*/g);
  const state = sums ? counted(sums.join(), before) : before;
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
    return returning(either(ends(context.walk(defined.node.body, given, body), either(body.left))));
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
      // `cd` reads variables such as HOME, which may be set for it alone.
      if (name === 'cd' && prefixed !== state) return returning(applyBuiltin(call, context.scope));
      return applyBuiltin({ ...call, state }, context.scope);
  }
}
