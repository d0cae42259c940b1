import { basename, dirname } from 'node:path';
import { isWithin } from '../../workspace/paths.ts';
import { type Arguments, hasAny } from './arguments.ts';
import type { Call } from './call.ts';
import { absolute } from './files.ts';
import { isKnown, UNKNOWN } from './marks.ts';
import { type Program, programNamed, type Rule } from './programs.ts';
import { variable } from './state.ts';

/** Where runners such as `uv run` and `pnpm exec` find the project's dependencies. */
const INSTALLED = ['.venv/bin', 'node_modules/.bin'];
const HARMLESS = { rule: { does: 'nothing' }, subcommand: 0 } as const;

/** A program is the project's `own` if it lies in the workspace, or if the task made it. */
export function identify(
  call: Call,
  word: string,
): { name: string; program?: Program; own: boolean } {
  const { scene, files, state } = call;
  const name = basename(word);
  const program = programNamed(name);
  if (!word.includes('/')) {
    const inProject = (folder: string) =>
      isWithin(scene.root, absolute(state.directory, folder)) &&
      files.exists(absolute(state.directory, `${folder}/${name}`));
    const path = [...INSTALLED, ...(variable(state, 'PATH')?.split(':') ?? [])];
    return { name, program, own: !program && (!!call.dependency || path.some(inProject)) };
  }

  const isOwn = (real: string) => ['workspace', 'scratch'].includes(scene.zone(real));
  const reals = files.places(absolute(state.directory, word), true).map(({ real }) => real);
  const foreign = reals.find((real) => !isOwn(real));
  if (reals.length === 0) return { name: program ? name : UNKNOWN, program, own: false };
  if (foreign) {
    const linked = program ? undefined : programNamed(basename(foreign));
    if (linked) return { name: basename(foreign), program: linked, own: false };
    return { name, program, own: !program && !!call.dependency };
  }
  const installed = program?.vendored || /^\.?bin$/.test(basename(dirname(word)));
  return { name, program: installed ? program : undefined, own: true };
}

/** The first rule that matches, and how many operands its subcommand takes up. */
export function ruleFor(
  call: Call,
  program: Program | undefined,
  args: Arguments,
): { rule?: Rule; subcommand: number } {
  const given = call.words.slice(1).join(' ');
  if (program && /^--(version|help)$/.test(given)) return HARMLESS;
  // To some programs this means "verbose", and they go to work.
  if (program && given === '-V') return { rule: {}, subcommand: 0 };

  for (const rule of program?.rules ?? []) {
    const when = (rule.when ?? [[]]).find((words) =>
      words.every((word, at) => word === args.operands[at]),
    );
    if (!when || hasAny(args, rule.unless)) continue;
    if (given === `${when.join(' ')} --help`) return HARMLESS;
    const operands = args.operands.slice(when.length);
    // Work is at stake, and an unknown word could be any option.
    const wild = rule.ask === 'discard' && operands.some((word) => word.startsWith(UNKNOWN));
    const exists = (path: string) =>
      !isKnown(path) || call.files.exists(absolute(call.state.directory, path));
    if (rule.with && !wild && !rule.with.some((option) => isGiven(option, args))) continue;
    if (rule.operands && !rule.operands.test(operands.join(' '))) continue;
    if (rule.names_file && !operands.some(exists)) continue;
    return { rule, subcommand: when.length };
  }
  return { subcommand: 0 };
}

/** Long options may be abbreviated. */
function isGiven(option: string, { options }: Arguments): boolean {
  const abbreviates = (given: string) => /^--../.test(given) && option.startsWith(given);
  return options.has(option) || [...options.keys()].some(abbreviates);
}
