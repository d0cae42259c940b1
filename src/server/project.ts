import { isAbsolute, join, relative } from 'node:path';
import { ProjectConfig } from '../protocol/config.ts';
import type { Environment } from '../protocol/environment.ts';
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

export function projectConfig(root: string): ProjectConfig {
  return loadYaml(ProjectConfig, join(root, PROJECT_CONFIG));
}

export function namesChecks({ test_command, checks }: ProjectConfig): boolean {
  return test_command !== undefined || checks.length > 0;
}

/** The configured or detected commands, as they must be run from the task's directory. */
export function commandsOf(
  { root, directory }: Place,
  project: ProjectConfig,
  env: Environment,
): Pick<TaskSpec, 'checks' | 'setup'> {
  const { test_command, test_timeout_ms, setup_command, checks, services } = project;
  const toRoot = directory === root ? '' : `cd ${relative(directory, root)}; `;
  const fixed = ({ name, command, paths, timeout_ms, lease }: ProjectConfig['checks'][number]) => ({
    name: name ?? command,
    command: toRoot + command,
    timeout_ms: timeout_ms ?? test_timeout_ms,
    paths:
      paths === undefined ? undefined : [paths].flat().map((path) => path.replace(/^\.\//, '/')),
    // Worktrees have their own files, but share a database.
    leases: [
      ...(lease ? [`lease ${lease}`] : []),
      ...Object.values(services).map(({ host, port }) => `service ${host ?? ''}:${port}`),
    ],
  });
  const tests = namesChecks(project) ? test_command : detectTestCommand(root, env.PATH);
  return {
    checks: [...checks, ...(tests ? [{ command: tests }] : [])].map(fixed),
    setup: setup_command ? fixed({ command: setup_command }) : undefined,
  };
}
