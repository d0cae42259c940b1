import { isAbsolute, join, relative } from 'node:path';
import type { Environment } from '../models/credentials.ts';
import { ProjectConfig } from '../protocol/config.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { LocalHome } from '../protocol/local-home.ts';
import type { TaskSpec } from '../protocol/task.ts';
import { isFolder, realPath } from '../workspace/paths.ts';
import { PROJECT_CONFIG, projectRoot } from '../workspace/project.ts';
import { detectTestCommand } from '../workspace/test-command.ts';
import { loadYaml } from './yaml-file.ts';

/** File tools run in the server, where these would show its own keys. */
const NEVER_A_PROJECT = /^\/($|(proc|sys|dev)(\/(?!shm\/)|$))/;

export interface Place {
  root: string;
  directory: string;
}

export function placeOf(written: string, home: LocalHome): Place {
  if (!isAbsolute(written) || !isFolder(written)) {
    throw new AgencyError('invalid', `${written} is not the absolute path of a folder.`);
  }
  const directory = realPath(written);
  const root = projectRoot(directory);
  if (NEVER_A_PROJECT.test(root) || root === realPath(home.stateDirectory)) {
    throw new AgencyError('invalid', `A task cannot work in ${root}. Go to a project's folder.`);
  }
  return { root, directory };
}

/** The configured or detected test command, as it must be run from the task's directory. */
export function testsOf({ root, directory }: Place, env: Environment): TaskSpec['tests'] {
  const config = loadYaml(ProjectConfig, join(root, PROJECT_CONFIG));
  const command = config.test_command ?? detectTestCommand(root, env.PATH);
  if (!command) return undefined;
  const toRoot = directory === root ? '' : `cd ${relative(directory, root)}; `;
  return { command: toRoot + command, timeout_ms: config.test_timeout_ms };
}
