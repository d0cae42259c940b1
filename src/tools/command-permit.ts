import { resolve } from 'node:path';
import { isOwnChange } from '../protocol/changes.ts';
import type { Concern } from '../protocol/policy.ts';
import type { Opened } from '../workspace/commands.ts';
import { placeholderIn } from '../workspace/masking/masker.ts';
import { admits, destinationOf, HOST_PATTERN } from '../workspace/network/hosts.ts';
import { isIgnoredIn, sceneOf } from './command-scene.ts';
import { type CallContext, Refusal, type ToolContext } from './tool.ts';

/** `npm test` may do these unseen, so it would only be noise to ask when a config spells them out. */
const ROUTINE_IN_CHECKS: Concern['kind'][] = ['unknown', 'unclear', 'delete', 'permissions'];

const TRIED_BEFORE = 'An earlier try was cut off, and may have done so already, or in part.';

export interface Permit {
  opened: Opened;
  /** Paths to record even if they are ignored: it names them, or a person let it touch them. */
  approved: string[];
  /** All that it can change, if that is known. */
  writes: string[] | undefined;
  /** The keys of its parts of high risk. */
  risks: string[];
}

/** Returns only if the command may run, and then says what it may reach. */
export async function permitCommand(command: string, context: CallContext): Promise<Permit> {
  const placeholder = placeholderIn(command);
  if (placeholder && !context.configured) {
    throw new Refusal(
      `${placeholder} stands for a secret, and a command would use it as it is. Use edit_file, which keeps the secret, or have the command read it from its file.`,
    );
  }
  const { concerns, writes, precious, risks } = await concernsAbout(command, context);
  const pathsOf = (some: Concern[]) => [...new Set(some.flatMap(({ paths }) => paths ?? []))];
  const granted = [...(await context.grants())].filter((each) => each.startsWith(HOST_PATTERN));
  const hosts = new Set([
    ...concerns.flatMap(({ hosts }) => hosts ?? []),
    ...granted.map((pattern) => pattern.slice(HOST_PATTERN.length)),
  ]);
  const outside = pathsOf(concerns.filter(({ kind }) => kind === 'outside'));
  const opened = { paths: outside, hosts: [...hosts].sort() };

  await context.demand(concerns, await reachOf(opened, context));
  const approved = [...pathsOf(concerns), ...precious];
  if (!context.configured) return { opened, approved, writes, risks };
  // A check may well format the task's files. Anything else is more likely the user's doing.
  const own = [...context.ledger.changed.values()].filter(isOwnChange);
  return {
    opened,
    approved,
    risks,
    writes: own.map(({ path }) => resolve(context.workspace.spec.root, path)),
  };
}

/** All that stands in a command's way, before grants are looked at. */
export async function concernsAbout(
  command: string,
  context: Pick<ToolContext, 'workspace' | 'ledger' | 'policy' | 'role' | 'configured'>,
) {
  const { workspace, ledger, policy, role, configured } = context;
  // The parser and the rules are loaded only by tasks that run a command.
  const { judgeCommand } = await import('./policy/judge.ts');
  const scene = await sceneOf(context);
  const judgement = judgeCommand(command, scene, policy);
  const precious = judgement.named.filter(
    (real) => isIgnoredIn(context.workspace, real) && scene.owner(real) === 'user',
  );
  const ask = (kind: Concern['kind'], reason: string, more: Partial<Concern>): Concern => {
    return { verdict: 'ask', kind, command, reason, ...more };
  };
  const counts = ({ verdict, kind }: Concern) =>
    verdict === 'deny' || !configured || !ROUTINE_IN_CHECKS.includes(kind);
  const concerns = judgement.concerns.filter(counts);
  const risks = [...judgement.risks].filter(([, concern]) => counts(concern));
  const inDoubt = new Set(ledger.inDoubt);
  // These have no pattern, so no grant covers them.
  const repeats = risks
    .filter(([key]) => inDoubt.has(key))
    .map(([, concern]) => ({ ...concern, reason: `${concern.reason} ${TRIED_BEFORE}` }));

  const online = concerns.some(({ kind }) => kind === 'network');
  const { blocked } = ledger;
  for (const host of blocked && (online || blocked.command === command) ? blocked.hosts : []) {
    const more = { hosts: [host], pattern: HOST_PATTERN + host };
    concerns.push(ask('network', `An earlier command was kept from ${host}.`, more));
  }

  const { unavailable } = await workspace.sandbox();
  if (unavailable) concerns.push(ask('rule', `There is no sandbox here (${unavailable}).`, {}));
  else if (role !== 'executor') {
    const pattern = `exactly ${command}`;
    concerns.push(ask('rule', "An editor's task asks before each command.", { pattern }));
  }

  const isOpen = ({ verdict, kind, hosts }: Concern) =>
    verdict === 'ask' &&
    kind === 'network' &&
    hosts?.every((host) => {
      const destination = destinationOf(`https://${host}`);
      return destination && admits(workspace.spec.openings?.hosts ?? [], destination);
    });
  return {
    writes: judgement.writes,
    precious,
    risks: risks.map(([key]) => key),
    concerns: [...concerns.filter((concern) => !isOpen(concern)), ...repeats],
  };
}

async function reachOf({ paths, hosts }: Opened, { workspace }: ToolContext): Promise<string> {
  const { root, worktree, openings } = workspace.spec;
  if ((await workspace.sandbox()).unavailable) return 'All of your files, and the network.';

  const files = [worktree ? `its copy of ${root}` : root, ...paths].join(', ');
  const beside = paths.length > 0 ? ' (and make new files beside what is outside)' : '';
  const services = Object.keys(openings?.services ?? {}).map((name) => `the service ${name}`);
  const network = [...hosts, ...(openings?.hosts ?? []), ...services].join(', ');
  return `It can write to ${files}${beside}, and ${network ? `reach ${network}` : 'has no network'}.`;
}
