import type { ProjectConfig, UserConfig } from '../protocol/config.ts';
import type { Environment } from '../protocol/environment.ts';
import type { LocalHome } from '../protocol/local-home.ts';
import { PolicyRules } from '../protocol/policy.ts';
import type { TaskSpec } from '../protocol/task.ts';
import type { TeamStore } from '../store/store.ts';
import { toolchainOf } from '../workspace/toolchain.ts';
import type { Place } from './project.ts';
import { permissionsIn } from './trust.ts';
import { loadYaml } from './yaml-file.ts';

export type Setting = Pick<TaskSpec, 'workspace' | 'policy' | 'withheld'>;

/** Where a task in this place would work, and what it would be allowed. */
export async function settingOf(
  team: TeamStore,
  place: Place,
  project: ProjectConfig,
  { home, env, config }: { home: LocalHome; env: Environment; config: UserConfig },
): Promise<Setting> {
  const { rules, openings, withheld } = await permissionsIn(team, place.root, project, env);
  return {
    workspace: { ...place, toolchain: toolchainOf(env), sandbox: config.sandbox, openings },
    policy: [loadYaml(PolicyRules, home.policyFile), rules],
    withheld,
  };
}
