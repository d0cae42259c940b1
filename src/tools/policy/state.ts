import type { Function as FunctionNode } from 'unbash';
import { TooComplex } from './findings.ts';
import { SOME, UNKNOWN } from './marks.ts';

const MAX_VARIABLES = 2000;
const MAX_STATES = 8;
const ASSIGNED = /\b[a-z_]\w*(?= *(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--))|(?<=\+\+|--)[a-z_]\w*/gi;

export interface Variable {
  /** Undefined if it is unset. */
  value: string | undefined;
  exported?: boolean;
  /** The depth of the function call that it is local to. */
  scope?: number;
}

/** One way in which the shell may stand at some point. The arguments are the variable `@`. */
export interface State {
  directory: string;
  variables: ReadonlyMap<string, Variable>;
  functions: ReadonlyMap<string, { node: FunctionNode; source: string }>;
}

/** The states that a part may leave behind, by how it ends. */
export interface Flow {
  passed: State[];
  failed: State[];
}

export const either = (states: State[]): Flow => ({ passed: states, failed: states });

export const ends = (...flows: Flow[]) =>
  distinct(flows.flatMap(({ passed, failed }) => [...passed, ...failed]));

export const variable = (state: State, name: string) => state.variables.get(name)?.value;

export function assign(state: State, name: string, change: Partial<Variable>): State {
  if (state.variables.size > MAX_VARIABLES) throw new TooComplex();
  const next = { value: undefined, ...state.variables.get(name), ...change };
  return { ...state, variables: new Map(state.variables).set(name, next) };
}

/** The variables that arithmetic assigns hold some number afterwards. */
export function counted(expression: string, state: State): State {
  const names = expression.match(ASSIGNED) ?? [];
  return [...new Set(names)].reduce((next, name) => assign(next, name, { value: SOME }), state);
}

/** What a new shell starts with. */
export function inherited({ directory, variables }: State): State {
  const reset = ['IFS', 'PWD'];
  const exported = [...variables].filter(
    ([name, { exported }]) => exported && !reset.includes(name),
  );
  return { directory, variables: new Map(exported), functions: new Map() };
}

/** Gives the variables that were local to a call the values that they had before it. */
export function leaveScope(state: State, scope: number, before: State): State {
  const variables = new Map(state.variables);
  for (const [name, local] of variables) {
    if (local.scope === scope) variables.set(name, before.variables.get(name) ?? UNSET);
  }
  return { ...state, variables };
}

const UNSET: Variable = { value: undefined };

/** Drops repeats. Too many states become one, in which all that differs is unknown. */
export function distinct(states: State[]): State[] {
  const kept: State[] = [];
  for (const state of new Set(states)) {
    if (!kept.some((other) => covers(other, state))) kept.push(state);
    if (kept.length > MAX_STATES) return [states.reduce(blend)];
  }
  return kept;
}

/** Whether judging in `wide` finds all that judging in `state` would. */
export function covers(wide: State, state: State): boolean {
  const includes = (a?: string, b?: string) => a === b || a === UNKNOWN;
  return (
    includes(wide.directory, state.directory) &&
    wide.functions === state.functions &&
    namesIn(wide, state).every((name) => includes(variable(wide, name), variable(state, name)))
  );
}

function blend(a: State, b: State): State {
  if (a.functions !== b.functions) throw new TooComplex();
  const variables = new Map(a.variables);
  for (const name of namesIn(a, b)) {
    if (variable(a, name) !== variable(b, name))
      variables.set(name, { ...variables.get(name), value: UNKNOWN });
  }
  return { ...a, variables, directory: a.directory === b.directory ? a.directory : UNKNOWN };
}

const namesIn = (a: State, b: State) => [...a.variables.keys(), ...b.variables.keys()];
