import { basename } from 'node:path';
import type { PolicyRules } from '../../protocol/policy.ts';
import { type Arguments, parseArguments } from './arguments.ts';
import { ask, askUnclear, type Call, deny } from './call.ts';
import { isKnown } from './marks.ts';
import { type Program, unversioned } from './programs.ts';

/**
 * Raises what the users' `deny` and `ask` rules say of a call. Any layer may tighten and none may
 * loosen another, so the strictest rule wins. Returns the operands of the `allow` rules that match.
 */
export function applyUserRules(
  call: Call,
  name: string,
  args: Arguments,
  program?: Program,
): string[][] {
  const about = (verdict: keyof PolicyRules) =>
    call.layers
      .flatMap((layer) => layer[verdict])
      .flatMap((entry) => {
        const { command, reason } =
          typeof entry === 'string' ? { command: entry, reason: '' } : entry;
        const [first = '', ...words] = command.trim().split(/\s+/);
        if (![name, unversioned(name)].includes(basename(first))) return [];
        const wanted = parseArguments(words, program ?? {});
        return hasOptions(args, wanted) ? [{ command, reason, operands: wanted.operands }] : [];
      });

  for (const verdict of ['deny', 'ask'] as const) {
    for (const { command, reason, operands } of about(verdict)) {
      const match = startsWith(args, operands);
      if (match === 'maybe') askUnclear(call, `whether this is "${command}"`);
      if (match !== 'yes') continue;
      if (verdict === 'ask') ask(call, 'rule', reason || `The policy asks before "${command}".`);
      else deny(call, 'rule', reason || `The policy forbids "${command}". Leave this to the user.`);
      return [];
    }
  }
  return about('allow')
    .map(({ operands }) => operands)
    .filter((operands) => operands.every((word, at) => word === args.operands[at]));
}

/** In any order, and `-rf` is the same as `-f -r`. */
function hasOptions({ options }: Arguments, wanted: Arguments): boolean {
  return [...wanted.options].every(([name, values]) => {
    const composite = /^-[^-]./.test(name) || name.includes('=');
    return (
      composite ||
      (options.has(name) && values.every((value) => options.get(name)?.includes(value)))
    );
  });
}

/** Passes over what may be an option's value, so `kubectl -n prod delete` is `kubectl delete`. */
function startsWith({ operands, doubtful }: Arguments, wanted: string[]): 'yes' | 'no' | 'maybe' {
  let found = 0;
  let unsure = false;
  for (const [at, operand] of operands.entries()) {
    if (found === wanted.length) break;
    if (operand === wanted[found]) found++;
    else if (!isKnown(operand)) unsure = true;
    else if (!doubtful.has(at)) break;
  }
  if (found === wanted.length) return 'yes';
  return unsure ? 'maybe' : 'no';
}
