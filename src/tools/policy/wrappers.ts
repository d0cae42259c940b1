import { type Arguments, hasAny, valuesOf } from './arguments.ts';
import { changeAll, declare } from './builtins.ts';
import { askUnclear, type Call } from './call.ts';
import { judgeChange } from './changes.ts';
import { absolute } from './files.ts';
import { askHosts } from './hosts.ts';
import { SOME, SPLIT, UNKNOWN } from './marks.ts';
import { programNamed, type Rule } from './programs.ts';
import { assign, inherited } from './state.ts';

/** The programs that a wrapper starts. Scripts that it hands to a shell are judged at once. */
export function unwrap(call: Call, runs: NonNullable<Rule['runs']>, args: Arguments): Call[] {
  const { operands } = args;
  switch (runs) {
    case 'command':
      return [{ ...call, words: operands }];
    case 'dependency':
      return [{ ...call, words: operands, dependency: true }];
    case 'package':
      return fromPackage(call, args);
    case 'env':
      return withEnvironment(call, args);
    case 'xargs':
      return withInput(call, args);
    case 'find':
      return forEachFound(call);
    case 'shell':
      return inShell(call, args);
    case 'script':
      call.interpret(operands.join(' '), inherited(call.state));
      return [];
  }
}

/** `npx` downloads a program that the project does not have. */
function fromPackage(call: Call, args: Arguments): Call[] {
  const [spec = '', ...rest] = args.operands;
  const installed = [call.state.directory, call.scene.root].some((folder) =>
    call.files.exists(`${folder}/node_modules/${spec.startsWith('@') ? '' : '.bin/'}${spec}`),
  );
  if (spec && !installed && !programNamed(spec)) askHosts(call, call.scene.hostsOf('npm'));
  for (const script of valuesOf(args, ['-c', '--call']))
    call.interpret(script, inherited(call.state));
  const name = spec.replace(/(?<=.)@[^@]*$/, '').replace(/^@[^/]*\//, '');
  return spec ? [{ ...call, words: [name, ...rest], dependency: true }] : [];
}

function withEnvironment(call: Call, args: Arguments): Call[] {
  const cleared = hasAny(args, ['-i', '--ignore-environment']) || args.operands[0] === '-';
  const start = args.operands.findIndex((word) => word !== '-' && !word.includes('='));
  const settings = args.operands.slice(0, start < 0 ? undefined : start);
  const words = args.operands.slice(settings.length);
  const base = cleared ? { ...call.state, variables: new Map() } : call.state;
  const state = changeAll(
    { ...call, state: base },
    [...valuesOf(args, ['-u', '--unset']), ...settings],
    (next, word) => declare(next, word, { value: undefined, exported: true }),
  );
  const split = valuesOf(args, ['-S', '--split-string']);
  if (split.length === 0) return [{ ...call, words, state }];
  call.interpret([...split, ...words].join(' '), inherited(state));
  return [];
}

function withInput(call: Call, args: Arguments): Call[] {
  const plain =
    !hasAny(args, ['-a', '--arg-file', '-d', '--delimiter']) && !/['"\\]/.test(call.input);
  const input = plain ? call.input : UNKNOWN;
  const words = args.operands.length > 0 ? args.operands : ['echo'];
  const inner = { ...call, input: '' };
  const replacing = ['-I', '-i', '--replace'];
  if (!hasAny(args, replacing))
    return [{ ...inner, words: words.concat(input.split(/\s+/).filter(Boolean)) }];
  const [mark = '{}'] = valuesOf(args, replacing);
  return input.split('\n').map((line) => ({ ...inner, words: filledIn(call, words, mark, line) }));
}

function filledIn(call: Call, words: string[], mark: string, value: string): string[] {
  return words.map((word) => {
    const pieces = word.split(mark);
    call.findings.spend(word.length + (pieces.length - 1) * value.length);
    return pieces.join(value);
  });
}

function forEachFound(call: Call): Call[] {
  const words = call.words.slice(1).filter((word, at) => at > 0 || !/^-[HLP]$/.test(word));
  const start = words.findIndex((word) => /^[-(!]/.test(word));
  const roots = words.splice(0, start < 0 ? words.length : start);
  const strays = call.words.some((word) => ['-L', '-follow', '-files0-from'].includes(word));
  const names = namesSought(words);
  const found = (roots.length > 0 ? roots : ['.']).flatMap((root) =>
    names.map((name) => (strays ? UNKNOWN : `${root}/${SOME}${name}`)),
  );
  call.findings.spend(found.length * words.length);
  const formats = words.some((word) => /^-(printf|ls)$/.test(word));
  call.output.push(formats ? UNKNOWN : found.join('\n'));

  return words.flatMap((word, at) => {
    if (word === '-delete') return [{ ...call, words: ['rm', '--', ...found] }];
    if (/^-f(print[0f]?|ls)$/.test(word)) judgeChange(call, 'write', words[at + 1] ?? '');
    if (!/^-(exec|ok)(dir)?$/.test(word)) return [];
    call.findings.spend(words.length);
    const rest = words.slice(at + 1);
    const end = rest.findIndex((next, i) => next === ';' || (next === '+' && rest[i - 1] === '{}'));
    const command = end < 0 ? rest : rest.slice(0, end);
    return found.map((path) => {
      const full = absolute(call.state.directory, path);
      const directory = `${full.split(SOME)[0]}${SOME}`;
      return word.endsWith('dir')
        ? {
            ...call,
            words: filledIn(call, command, '{}', full),
            state: { ...call.state, directory },
          }
        : { ...call, words: filledIn(call, command, '{}', path) };
    });
  });
}

/** The ends of the paths that `find` acts on: `/NAME` for each branch that first tests a name. */
function namesSought(expression: string[]): string[] {
  const text = expression.join(SPLIT);
  const twisted = expression.some(
    (word, at) =>
      word === ',' || (/^(!|-not)$/.test(word) && /^(\(|!|-not)$/.test(expression[at + 1] ?? '')),
  );
  if (twisted) return [''];
  const names = text.split(new RegExp(`${SPLIT}-or?${SPLIT}`)).map((branch) => {
    const words = branch.split(SPLIT);
    const isTest = (at: number) =>
      /^-(name|path)$/.test(words[at] ?? '') && !/^(!|-not)$/.test(words[at - 1] ?? '');
    const first = words.findIndex(
      (word, at) => /^-(delete|exec|ok|print)/.test(word) || isTest(at),
    );
    return isTest(first) ? `/${words[first + 1]}` : '';
  });
  return [...new Set(names)];
}

function inShell(call: Call, args: Arguments): Call[] {
  const [first, ...rest] = args.operands;
  const run = (script: string, given: string[]) =>
    call.interpret(script, assign(inherited(call.state), '@', { value: given.join(SPLIT) }));

  if (args.options.has('-c')) run(first ?? '', rest.slice(1));
  else if (args.options.has('-s')) run(call.input, args.operands);
  else if (first === undefined || first === '-' || first === '/dev/stdin') run(call.input, rest);
  else if (first.startsWith('/dev/')) askUnclear(call, 'which script this would run');
  else
    return [{ ...call, words: [absolute(call.state.directory, first), ...rest], dependency: true }];
  return [];
}
