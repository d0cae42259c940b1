import type { WorkspaceSpec } from '../../protocol/task.ts';

const HOSTS = {
  npm: ['registry.npmjs.org', 'registry.yarnpkg.com'],
  pypi: ['pypi.org', 'files.pythonhosted.org'],
  cargo: ['index.crates.io', 'static.crates.io'],
  go: ['proxy.golang.org', 'sum.golang.org'],
  maven: ['repo.maven.apache.org', 'repo1.maven.org'],
  gradle: ['repo.maven.apache.org', 'plugins.gradle.org', 'services.gradle.org'],
  gem: ['rubygems.org', 'index.rubygems.org'],
  composer: ['repo.packagist.org', 'api.github.com', 'codeload.github.com'],
  nuget: ['api.nuget.org'],
  conda: ['conda.anaconda.org', 'repo.anaconda.com'],
};

export type Registry = keyof typeof HOSTS;

/** The hosts that an install from a registry needs. */
export function registryHosts(registry: Registry, _spec: WorkspaceSpec): string[] {
  return HOSTS[registry];
}
