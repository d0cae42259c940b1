import type { For, Select } from 'unbash';
import { UNKNOWN } from './marks.ts';
import { type Context, expanderIn, type Node, walkFrom } from './scripts.ts';
import { assign, covers, distinct, either, ends, type Flow, type State } from './state.ts';

export function forEach(node: For | Select, state: State, context: Context): Flow {
  const expander = expanderIn(state, context);
  const values = node.wordlist?.flatMap((word) => expander.fields(word)) ?? [];
  const inner: Context = { ...context, left: [] };
  let states = [state];
  for (const value of values.length > 0 ? values : [UNKNOWN]) {
    inner.left = distinct(inner.left);
    const entering = [...states, ...inner.left].map((each) =>
      assign(each, node.name.value, { value }),
    );
    states = ends(walkFrom(node.body, distinct(entering), state, inner));
  }
  context.left.push(...distinct(inner.left));
  return either(distinct([state, ...states, ...inner.left]));
}

/** Goes round a loop until a turn leads to no new state. */
export function repeat(parts: Node[], state: State, context: Context): Flow {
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
