import type { Runtime } from '../orchestration/runtime.ts';
import type { Input, Output } from '../protocol/methods.ts';
import type { TeamStore } from '../store/store.ts';
import { concernsAbout } from '../tools/command-permit.ts';
import { newLedger } from '../tools/ledger.ts';
import { reasonsOf, unsettled } from '../tools/questions.ts';
import type { Host } from './intake.ts';
import { visit } from './visit.ts';

/** Judges a command by the same code as the gate does, for a task that has made nothing yet. */
export function checkPolicy(
  runtime: Runtime,
  team: TeamStore,
  host: Host,
  request: Input<'policy.check'>,
): Promise<Output<'policy.check'>> {
  return visit(runtime, team, host, request, async (workspace, setting) => {
    const ledger = newLedger(runtime.now());
    const context = { ...setting, workspace, ledger, role: 'executor' } as const;
    const found = await concernsAbout(request.command, context);
    const grants = () => team.permissions.patterns(workspace.spec.root);
    const concerns = await unsettled(found.concerns, { grants });
    const usual = found.concerns[0]
      ? 'It is always allowed in this project.'
      : 'It runs in the sandbox, unasked.';
    return {
      verdict: concerns[0]?.verdict ?? 'allow',
      reason: reasonsOf(concerns) || usual,
      concerns,
    };
  });
}
