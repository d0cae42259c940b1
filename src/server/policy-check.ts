import type { Runtime } from '../orchestration/runtime.ts';
import { UserConfig } from '../protocol/config.ts';
import type { Input, Output } from '../protocol/methods.ts';
import { newId } from '../store/hashes.ts';
import type { TeamStore } from '../store/store.ts';
import { concernsAbout } from '../tools/command-permit.ts';
import { newLedger } from '../tools/ledger.ts';
import { reasonsOf, unsettled } from '../tools/questions.ts';
import type { Host } from './intake.ts';
import { placeOf, projectConfig } from './project.ts';
import { settingOf } from './setting.ts';
import { loadYaml } from './yaml-file.ts';

/** Judges a command by the same code as the gate does, for a task that has made nothing yet. */
export async function checkPolicy(
  { workspaces, now }: Runtime,
  team: TeamStore,
  { home, env: own }: Host,
  { command, directory, env: sent }: Input<'policy.check'>,
): Promise<Output<'policy.check'>> {
  const env = sent ?? own;
  const config = loadYaml(UserConfig, home.configFile);
  const place = placeOf(directory, home);
  const setting = await settingOf(team, place, projectConfig(place.root), { home, env, config });
  const spec = setting.workspace;
  const taskId = newId();
  const workspace = workspaces.open(team, { taskId, spec, env: () => env, keys: () => [] });
  try {
    const context = { ...setting, workspace, ledger: newLedger(now()), role: 'executor' } as const;
    const found = await concernsAbout(command, context);
    const grants = () => team.permissions.patterns(spec.root);
    const concerns = await unsettled(found.concerns, { grants });
    const usual = found.concerns[0]
      ? 'It is always allowed in this project.'
      : 'It runs in the sandbox, unasked.';
    return {
      verdict: concerns[0]?.verdict ?? 'allow',
      reason: reasonsOf(concerns) || usual,
      concerns,
    };
  } finally {
    await workspaces.release(taskId);
  }
}
