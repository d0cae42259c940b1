import type { Runtime } from '../orchestration/runtime.ts';
import { UserConfig } from '../protocol/config.ts';
import type { Environment } from '../protocol/environment.ts';
import { newId } from '../store/hashes.ts';
import type { TeamStore } from '../store/store.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Host } from './intake.ts';
import { placeOf, projectConfig } from './project.ts';
import { type Setting, settingOf } from './setting.ts';
import { loadYaml } from './yaml-file.ts';

/** Lets a call that is no task see a folder as a task of the same caller would. */
export async function visit<Result>(
  { workspaces }: Runtime,
  team: TeamStore,
  { home, env: own }: Host,
  { directory, env = own }: { directory: string; env?: Environment },
  use: (workspace: Workspace, setting: Setting) => Promise<Result>,
): Promise<Result> {
  const config = loadYaml(UserConfig, home.configFile);
  const place = placeOf(directory, home);
  const setting = await settingOf(team, place, projectConfig(place.root), { home, env, config });
  const [taskId, spec] = [newId(), setting.workspace];
  try {
    return await use(
      workspaces.open(team, { taskId, spec, env: () => env, keys: () => [] }),
      setting,
    );
  } finally {
    await workspaces.release(taskId);
  }
}
