import { basename, dirname } from 'node:path';
import { isWithin } from '../../workspace/paths.ts';
import { type Arguments, hasAny, parseArguments, valuesOf } from './arguments.ts';
import { ask, askUnclear, type Call, deny } from './call.ts';
import { judgeChange, judgeOperands } from './changes.ts';
import { absolute } from './files.ts';
import { COST, TooComplex } from './findings.ts';
import { judgeHosts } from './hosts.ts';
import { isKnown, UNKNOWN } from './marks.ts';
import { outputOf } from './output.ts';
import { type Program, programNamed, type Rule } from './programs.ts';
import { variable } from './state.ts';
import { applyUserRules } from './user-rules.ts';
import { unwrap } from './wrappers.ts';

const MAX_WRAPPERS = 20;
const MAX_PATTERN = 200;

const REASONS: Record<string, string> = {
  delete: 'This would delete files that the task may not have made.',
  discard: 'This would discard work that may not be committed.',
  permissions: 'This would change permissions.',
  network: 'This would use the network.',
  publish: 'This would publish, or change something on a server.',
  escalation: "Commands cannot take another user's rights. Run it without, or tell the user.",
  global_install:
    'Nothing may be installed outside the project. Install it there, or tell the user.',
  system: 'This would change the system. Work in the project, or tell the user.',
};

/** Judges one start of a program, and of those that it starts in turn. */
export function judgeCall(outer: Call, depth = 0): void {
  const [first, ...words] = outer.words;
  if (first === undefined) return;
  if (depth > MAX_WRAPPERS) throw new TooComplex();
  outer.findings.spend(COST.command + COST.name * words.length);
  const { name, program, own } = identify(outer, first);
  const all = parseArguments(words, program ?? {});
  const allowed = applyUserRules(outer, name, all, program);
  const directory = valuesOf(all, program?.folder).reduce(absolute, outer.state.directory);
  const { rule, subcommand } = ruleFor(
    { ...outer, state: { ...outer.state, directory } },
    program,
    all,
  );

  if (!rule) {
    outer.output.push(UNKNOWN);
    outer.findings.writeAnywhere();
    if (!isKnown(name)) askUnclear(outer, 'which program this would start');
    else if (!own && allowed.length === 0)
      askUnknown(outer, first.includes('/') && !program ? first : name);
    return;
  }

  const skipped =
    subcommand + (rule.skip ?? Number(!!program?.script && !hasAny(all, program.script)));
  const parsed = rule.runs && subcommand > 0 ? parseArguments(words, program ?? {}, skipped) : all;
  // BSD's sed takes an empty word after -i.
  const operands = program?.script ? parsed.operands.filter(Boolean) : parsed.operands;
  const args = { ...parsed, operands: operands.slice(skipped) };
  const folder = valuesOf(args, program?.folder).reduce(absolute, outer.state.directory);
  const call = { ...outer, dependency: false, state: { ...outer.state, directory: folder } };

  const reason = rule.reason ?? REASONS[rule.deny ?? rule.ask ?? ''] ?? '';
  if (rule.deny) deny(call, rule.deny, reason);
  if (rule.ask && allowed.length === 0)
    ask(call, rule.ask, reason, detailsOf(call, name, rule, args, program));
  if (rule.hosts) judgeHosts(call, rule.hosts, [...args.operands, ...valuesOf(args, ['--url'])]);

  const outputs = valuesOf(args, rule.outputs).filter((path) => path !== '-');
  if (rule.here && !hasAny(args, rule.outputs)) outputs.push('.');
  for (const path of outputs) judgeChange(call, 'write', path);
  // To allow "rm dist" is not to allow "rm dist src".
  const trusted = allowed.some(
    ({ length }) => length <= subcommand || length === all.operands.length,
  );
  judgeOperands(call, rule, args, trusted);
  const understood = rule.does && !words.some((word) => rule.opaque?.test(word));
  if (own || !understood) call.findings.writeAnywhere();

  if (rule.runs) for (const inner of unwrap(call, rule.runs, args)) judgeCall(inner, depth + 1);
  else if (rule.prints !== 'nothing') call.output.push(outputOf(call, rule.prints, args));
}

/** A program is the project's `own` if it lies in the workspace, or if the task made it. */
function identify(call: Call, word: string): { name: string; program?: Program; own: boolean } {
  const { scene, files, state } = call;
  const name = basename(word);
  const program = programNamed(name);
  if (!word.includes('/')) {
    const inProject = (folder: string) =>
      isWithin(scene.root, absolute(state.directory, folder)) &&
      files.exists(absolute(state.directory, `${folder}/${name}`));
    const path = variable(state, 'PATH')?.split(':') ?? [];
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
  const [, only, more] = call.words;
  if (program && !more && (only === '--version' || only === '--help'))
    return { rule: { does: 'nothing' }, subcommand: 0 };

  for (const rule of program?.rules ?? []) {
    const when = (rule.when ?? [[]]).find((words) =>
      words.every((word, at) => word === args.operands[at]),
    );
    if (!when || hasAny(args, rule.unless)) continue;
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
  for (
    let length = option.startsWith('--') && !option.includes('=') ? 4 : option.length;
    length < option.length;
    length++
  ) {
    if (options.has(option.slice(0, length))) return true;
  }
  return options.has(option);
}

/** The pattern is the whole command, so that "always" covers no other target or option. */
function detailsOf(call: Call, name: string, rule: Rule, args: Arguments, program?: Program) {
  const words = call.words.slice(1);
  const kept = words.filter(
    (word, at) => ![word, words[at - 1]].some((each) => program?.folder?.includes(each ?? '')),
  );
  const paths = args.operands
    .map((path) => absolute(call.state.directory, path))
    .filter((path) => rule.ask === 'discard' && call.files.exists(path))
    .flatMap((path) => call.files.places(path, false).map(({ real }) => real));
  return { ...patternOf([name, ...kept]), ...(paths.length > 0 && { paths }) };
}

/** The pattern names the program and its subcommands, or else all of its words. */
function askUnknown(call: Call, name: string): void {
  const words = call.words.slice(1);
  const end = words.findIndex((word) => !/^[a-z][\w:-]*$/i.test(word));
  const subcommands = words.slice(0, end < 0 ? 3 : Math.min(end, 3));
  const hidden = !isKnown(words[subcommands.length] ?? '');
  const shown = subcommands.length > 0 && !hidden ? subcommands : words;
  const path = name.includes('/')
    ? call.files.places(absolute(call.state.directory, name), true)[0]?.real
    : name;
  const reason = `The policy does not know what "${[name, ...subcommands].join(' ')}" does.`;
  ask(call, 'unknown', reason, patternOf(['run', path ?? UNKNOWN, ...shown]));
}

function patternOf(words: string[]): { pattern?: string } {
  const pattern = words
    .map((word) => (/^[^\s"]+$/.test(word) ? word : JSON.stringify(word)))
    .join(' ');
  return isKnown(words.join()) && pattern.length <= MAX_PATTERN ? { pattern } : {};
}
