import { resolve } from 'node:path';
import { parseArguments } from './arguments.ts';
import type { Call } from './call.ts';
import { absolute } from './files.ts';
import { isKnown, SOME, SPLIT, UNKNOWN } from './marks.ts';
import {
  assign,
  counted,
  either,
  type Flow,
  type State,
  type Variable,
  variable,
} from './state.ts';

/** What a command of the shell's own does to its state. `scope` is that of the running function. */
export function applyBuiltin(call: Call, scope: number): Flow {
  const [name, ...words] = call.words;
  const { state } = call;
  const { options, operands } = parseArguments(words, {
    values: name === 'read' ? ['-d', '-n', '-N', '-p', '-t', '-u'] : ['-o'],
    leading: true,
  });
  const setAll = (names: string[], value: string | undefined) =>
    either([changeAll(call, names, (next, each) => assign(next, each, { value }))]);

  switch (name) {
    case 'cd': {
      const [target = variable(state, 'HOME')] = operands;
      return enter(call, target === '-' ? variable(state, 'OLDPWD') : target, options.has('-P'));
    }
    case 'pushd': {
      const stack = `${state.directory}${SPLIT}${variable(state, 'DIRSTACK') ?? ''}`;
      return enter({ ...call, state: assign(state, 'DIRSTACK', { value: stack }) }, operands[0]);
    }
    case 'popd': {
      const [top, ...rest] = variable(state, 'DIRSTACK')?.split(SPLIT) ?? [];
      const popped = assign(state, 'DIRSTACK', { value: rest.join(SPLIT) });
      return either([moveTo(popped, (words.length === 0 && top) || UNKNOWN)]);
    }
    case 'export':
    case 'declare':
    case 'typeset':
    case 'readonly':
    case 'local': {
      const flags: Partial<Variable> = {};
      if (name === 'export' || options.has('-x')) flags.exported = !options.has('-n');
      if (name !== 'export' && name !== 'readonly' && !options.has('-g')) flags.scope = scope;
      const transforms = ['-l', '-u', '-i'].some((option) => options.has(option));
      return either([
        changeAll(call, operands, (next, word) => declare(next, word, flags, transforms)),
      ]);
    }
    case 'unset': {
      const functions = [...state.functions].filter(([each]) => !operands.includes(each));
      if (functions.length === state.functions.size) return setAll(operands, undefined);
      return either([state, { ...state, functions: new Map(functions) }]);
    }
    case 'read': {
      const onePath = operands.length === 1 && !options.has('-a') && !/\s/.test(call.input);
      return setAll(operands, onePath && call.input.includes(SOME) ? call.input : UNKNOWN);
    }
    case 'mapfile':
    case 'readarray':
    case 'getopts':
      return setAll(operands, UNKNOWN);
    case 'let':
      return either([changeAll(call, words, (next, word) => counted(word, next))]);
    case 'printf':
      return setAll(options.has('-v') ? operands.slice(0, 1) : [], UNKNOWN);
    case 'set':
      return setAll(operands.length > 0 || options.has('--') ? ['@'] : [], operands.join(SPLIT));
    case 'shift': {
      const given = variable(state, '@') ?? '';
      const rest = given.split(SPLIT).slice(Number(operands[0] ?? 1));
      return setAll(['@'], given.includes(UNKNOWN) ? UNKNOWN : rest.join(SPLIT));
    }
    default:
      return either([state]);
  }
}

/** Each change copies the variables, so it counts against the budget. */
export function changeAll(
  call: Call,
  words: string[],
  change: (state: State, word: string) => State,
): State {
  return words.reduce((state, word) => {
    call.findings.spend(state.variables.size);
    return change(state, word);
  }, call.state);
}

/** Takes `NAME`, `NAME=value` or `NAME+=value`. */
export function declare(
  state: State,
  word: string,
  flags: Partial<Variable>,
  vague = false,
): State {
  const [, name, operator, text = ''] = /^(\w+)(\+?=|\[|$)(.*)$/s.exec(word) ?? [];
  if (!name) return state;
  if (!operator) return assign(state, name, flags.scope ? { ...flags, value: undefined } : flags);
  const before = operator === '+=' ? (variable(state, name) ?? '') : '';
  const value = vague || operator === '[' ? UNKNOWN : before + text;
  return assign(state, name, { ...flags, value });
}

/** A `cd` that fails leaves the commands after it where they were. */
function enter({ state, files, scene }: Call, target = UNKNOWN, physical = false): Flow {
  const searched = variable(state, 'CDPATH') && !/^[./]/.test(target);
  const path = searched ? UNKNOWN : absolute(state.directory, target);
  if (!isKnown(path)) return { passed: [moveTo(state, path)], failed: [state] };
  const directory = physical ? scene.resolve(path, true) : resolve(path);
  const sure = directory === '/tmp' || files.isFolder(directory);
  return { passed: [moveTo(state, directory)], failed: sure ? [] : [state] };
}

function moveTo(state: State, directory: string): State {
  const left = assign(state, 'OLDPWD', { value: state.directory });
  return { ...assign(left, 'PWD', { value: directory }), directory };
}
