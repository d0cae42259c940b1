import type { Arguments } from './arguments.ts';
import { ask, type Call, deny, noteRisk } from './call.ts';
import { absolute } from './files.ts';
import { isKnown, UNKNOWN } from './marks.ts';
import type { Program, Rule } from './programs.ts';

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

const RISKY = ['delete', 'discard', 'permissions', 'publish'];

const reasonOf = (rule: Rule) => rule.reason ?? REASONS[rule.deny ?? rule.ask ?? ''] ?? '';

export function denyByRule(call: Call, rule: Rule): void {
  if (rule.deny) deny(call, rule.deny, reasonOf(rule));
}

/** By the program alone, since a second try often has other options. */
export function noteRiskByRule(call: Call, name: string, rule: Rule, sends: boolean): void {
  if (sends) noteRisk(name, call, 'publish', 'This would send something to another machine.');
  else if (rule.ask && RISKY.includes(rule.ask)) noteRisk(name, call, rule.ask, reasonOf(rule));
}

/** The pattern is the whole command, so that "always" covers no other target or option. */
export function askByRule(
  call: Call,
  name: string,
  rule: Rule,
  args: Arguments,
  program?: Program,
): void {
  if (!rule.ask) return;
  const { files, state } = call;
  const words = call.words.slice(1);
  const [option = '', , ...rest] = words;
  const shown = program?.folder?.includes(option) ? rest : words;
  const paths = args.operands
    .map((path) => absolute(state.directory, path))
    .filter((path) => rule.ask === 'discard' && files.exists(path))
    .flatMap((path) => files.places(path, false).map(({ real }) => real));
  ask(call, rule.ask, reasonOf(rule), {
    ...patternOf(call, [name, ...shown]),
    ...(paths.length > 0 && { paths }),
  });
}

/** The pattern names the program and its subcommands, and says if more may follow. */
export function askUnknown(call: Call, name: string): void {
  const words = call.words.slice(1);
  const end = words.findIndex((word) => !/^[a-z][\w:-]*$/i.test(word));
  const subcommands = words.slice(0, end < 0 ? 3 : Math.min(end, 3));
  const hidden = !isKnown(words[subcommands.length] ?? '');
  const open = subcommands.length > 0 && subcommands.length < words.length && !hidden;
  const path = name.includes('/')
    ? call.files.places(absolute(call.state.directory, name), true)[0]?.real
    : name;
  const reason = `The policy does not know what "${[name, ...subcommands].join(' ')}" does.`;
  const shown = ['run', path ?? UNKNOWN, ...(open ? subcommands : words)];
  ask(call, 'unknown', reason, patternOf(call, shown, open ? ' (with any arguments)' : ''));
}

/** The same words do something else in another folder, so that is named too. */
function patternOf(
  { files, state, scene }: Call,
  words: string[],
  note = '',
): { pattern?: string } {
  const [place, other] = files.places(state.directory, true);
  if (!place || place.below || other || !isKnown(words.join())) return {};
  const quoted = words.map((word) => (/^[^\s"(]+$/.test(word) ? word : JSON.stringify(word)));
  const pattern =
    quoted.join(' ') + note + (place.real === scene.root ? '' : ` (in ${place.real})`);
  return pattern.length <= MAX_PATTERN ? { pattern } : {};
}
