import { fingerprintsOf } from '../models/credentials.ts';
import type { ProjectConfig } from '../protocol/config.ts';
import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { Output } from '../protocol/methods.ts';
import type { TeamStore } from '../store/store.ts';
import { projectConfig } from './project.ts';

/** Each thing that a project's config asks for beyond the defaults, as a person is shown it. */
function wideningIn({ services, hosts, pass_env, policy }: ProjectConfig): string[] {
  return [
    ...Object.entries(services).map(
      ([name, { host = '127.0.0.1', port }]) => `reach the service ${name} at ${host}:${port}`,
    ),
    ...hosts.map((host) => `reach ${host}`),
    ...pass_env.map((name) => `read your variable ${name}`),
    ...policy.allow.map((rule) => `run ${typeof rule === 'string' ? rule : rule.command} unasked`),
  ];
}

export async function trustOf(
  { permissions }: TeamStore,
  project: string,
  config = projectConfig(project),
): Promise<Output<'trust.get'>> {
  const settings = wideningIn(config);
  const known = settings.length > 0 ? await permissions.trustedSettings(project) : [];
  return { project, settings, trusted: settings.every((each) => known.includes(each)) };
}

export async function setTrust(team: TeamStore, project: string, seen: string[], user: string) {
  if (seen.length > 0 && String(seen) !== String(wideningIn(projectConfig(project)))) {
    throw new AgencyError('conflict', 'The config has changed since you saw it. Look again.');
  }
  await team.permissions.trust(project, seen, user);
  return trustOf(team, project);
}

/** What of a project's config is in force. Until it is trusted, it can only tighten. */
export async function permissionsIn(
  team: TeamStore,
  project: string,
  config: ProjectConfig,
  env: Environment,
) {
  const { trusted, settings } = await trustOf(team, project, config);
  const { services, hosts, pass_env, policy } = config;
  if (!trusted) return { rules: { ...policy, allow: [] }, withheld: settings };
  const openings = { services, hosts, pass_env, fingerprints: fingerprintsOf(env, pass_env) };
  return { rules: policy, openings: settings.length > 0 ? openings : undefined };
}
