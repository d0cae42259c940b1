import { type Arguments, hasAny, parseArguments, valuesOf } from './arguments.ts';
import { askUnclear, type Call } from './call.ts';
import { judgeChange, judgeOperands } from './changes.ts';
import { absolute } from './files.ts';
import { COST, TooComplex } from './findings.ts';
import { judgeHosts } from './hosts.ts';
import { identify, ruleFor } from './identity.ts';
import { isKnown, UNKNOWN } from './marks.ts';
import { outputOf } from './output.ts';
import { OWN, type Program, programNamed, type Rule } from './programs.ts';
import { askByRule, askUnknown, denyByRule, noteRiskByRule } from './questions.ts';
import { variable } from './state.ts';
import { applyUserRules } from './user-rules.ts';
import { unwrap } from './wrappers.ts';

const MAX_WRAPPERS = 20;
/** With one of these changed, even a program that only reads may run other code. */
const HOOKS = ['PATH', 'LD_PRELOAD', 'BASH_ENV', 'GIT_EXTERNAL_DIFF', 'RIPGREP_CONFIG_PATH'];

/** Judges one start of a program, and of those that it starts in turn. */
export function judgeCall(outer: Call, depth = 0): void {
  const [first, ...words] = outer.words;
  if (first === undefined) return;
  if (depth > MAX_WRAPPERS) throw new TooComplex();
  outer.findings.spend(COST.command + COST.name * words.length);
  const { name, program, own } = identify(outer, first);
  const all = parseArguments(words, program ?? {});
  const allowed = applyUserRules(outer, name, all, program);
  const { rule, subcommand } = ruleFor(
    inFolder(outer, all, program),
    program ?? (own ? programNamed(OWN) : undefined),
    all,
  );
  if (!rule?.does && !rule?.runs) outer.findings.make(outer.scene.root);

  if (!rule) {
    outer.output.push(UNKNOWN);
    outer.findings.writeAnywhere();
    if (!isKnown(name)) askUnclear(outer, 'which program this would start');
    else if (!own && allowed.length === 0) askUnknown(outer, program ? name : first);
    return;
  }

  const args = argumentsFor(rule, words, subcommand, program);
  const call = { ...inFolder(outer, args, program), dependency: false };
  denyByRule(call, rule);
  if (allowed.length === 0) askByRule(call, name, rule, args, program);
  const hosts = judgeHosts(call, rule.hosts ?? [], [
    ...args.operands,
    ...valuesOf(args, ['--url']),
  ]);
  const sends = rule.ask === 'network' || hasAny(args, program?.sends);
  noteRiskByRule(call, name, rule, sends && hosts.length > 0);

  // To allow "rm dist" is not to allow "rm dist src".
  const trusted = allowed.some(
    ({ length }) => length <= subcommand || length === all.operands.length,
  );
  judgeOperands(call, rule, args, trusted);
  judgeOutputs(call, rule, args);
  if (own) call.findings.writeAnywhere();

  if (rule.runs) for (const inner of unwrap(call, rule.runs, args)) judgeCall(inner, depth + 1);
  else if (rule.prints !== 'nothing') call.output.push(outputOf(call, rule.prints, args));
}

/** Follows options such as git's -C. */
function inFolder(call: Call, args: Arguments, program?: Program): Call {
  const directory = valuesOf(args, program?.folder).reduce(absolute, call.state.directory);
  return { ...call, state: { ...call.state, directory } };
}

/** The arguments, with just the operands that a rule's effects concern. */
function argumentsFor(
  rule: Rule,
  words: string[],
  subcommand: number,
  program?: Program,
): Arguments {
  const wraps = rule.runs && subcommand > 0;
  const args = parseArguments(words, program ?? {}, wraps ? subcommand : undefined);
  if (!program?.script)
    return { ...args, operands: args.operands.slice(subcommand + (rule.skip ?? 0)) };
  // BSD's sed takes an empty word after -i.
  const operands = args.operands.filter(Boolean);
  return { ...args, operands: operands.slice(hasAny(args, program.script) ? 0 : 1) };
}

function judgeOutputs(call: Call, rule: Rule, args: Arguments): void {
  const outputs = valuesOf(args, rule.outputs).filter((path) => path !== '-');
  if (rule.here && !hasAny(args, rule.outputs)) outputs.push('.');
  for (const path of outputs) judgeChange(call, 'write', path);
  // An unknown word may be any option.
  const opaque = (word: string) =>
    word.includes(UNKNOWN) ? rule.opaque || rule.outputs : rule.opaque?.test(word);
  const hooked = HOOKS.some((name) => variable(call.state, name) !== call.scene.env[name]);
  if (!rule.does || hooked || call.words.some(opaque)) call.findings.writeAnywhere();
}
