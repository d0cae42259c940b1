import { join } from 'node:path';
import type { WorkspaceSpec } from '../../protocol/task.ts';
import { destinationOf, hostOf } from './hosts.ts';
import { settingsOf, textOf } from './settings.ts';

interface Source {
  hosts: string[];
  /** The project's own settings. */
  files?: string[];
  /** Variables and settings that name a host in place of the usual ones, and beside them. */
  instead?: RegExp;
  also?: RegExp;
}

const MAX_HOSTS = 20;
const CENTRAL = ['repo.maven.apache.org', 'repo1.maven.org'];

const SOURCES = {
  npm: {
    hosts: ['registry.npmjs.org', 'registry.yarnpkg.com'],
    files: ['.npmrc', '.yarnrc'],
    instead: /^[ \t]*(npm_config_|yarn_)?registry\b.*/gim,
    also: /^[ \t]*("?@[\w.-]+:|corepack_npm_)registry\b.*/gim,
  },
  pypi: {
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    files: ['requirements.txt', 'uv.toml'],
    instead: /^(-i|(--|pip_|uv_)?index[-_]url|uv_default_index)\b.*/gim,
    also: /^((--|pip_|uv_)?(extra[-_]index[-_]url|find[-_]links)|uv_index|url)\b.*(\r?\n[ \t]+\S.*)*/gim,
  },
  cargo: {
    hosts: ['index.crates.io', 'static.crates.io'],
    files: ['.cargo/config.toml'],
    instead: /^[ \t]*registry\b.*/gm,
    also: /^[ \t]*index\b.*/gm,
  },
  go: { hosts: ['proxy.golang.org', 'sum.golang.org'], instead: /^GOPROXY=.*/gm },
  maven: {
    hosts: CENTRAL,
    files: ['pom.xml'],
    instead: /<mirror>[\s\S]*?(<\/mirror>|$)/g,
    also: /<(repositories|pluginRepositories)>[\s\S]*?(<\/\1>|$)/g,
  },
  gradle: { hosts: [...CENTRAL, 'plugins.gradle.org', 'plugins-artifacts.gradle.org'] },
  gem: { hosts: ['rubygems.org', 'index.rubygems.org'] },
  composer: { hosts: ['repo.packagist.org', 'api.github.com', 'codeload.github.com'] },
  nuget: { hosts: ['api.nuget.org'] },
  conda: { hosts: ['conda.anaconda.org', 'repo.anaconda.com'] },
} satisfies Record<string, Source>;

export type Registry = keyof typeof SOURCES;

export const REGISTRIES = Object.keys(SOURCES) as Registry[];

/** The hosts that an install from a registry needs, going by the user's and the project's settings. */
export function registryHosts(registry: Registry, spec: WorkspaceSpec): string[] {
  const { hosts, files = [], instead, also }: Source = SOURCES[registry];
  const { root, directory, toolchain } = spec;
  // The first to name a mirror decides.
  const texts = [
    Object.entries(toolchain)
      .map(([name, value]) => `${name}=${value}`)
      .join('\n'),
    ...files.flatMap((name) => [directory, root].map((folder) => textOf(join(folder, name), root))),
    ...settingsOf(spec).flatMap((file) => (file.registry === registry ? file.shown : [])),
  ];
  const mirrors =
    texts.map((text) => hostsIn(text, instead)).find(({ length }) => length > 0) ?? [];
  const others = texts.flatMap((text) => hostsIn(text, also));
  const mirrored = mirrors.length > 0 && !mirrors.some((host) => hosts.includes(host));
  return [...new Set([...(mirrored ? [] : hosts), ...mirrors, ...others])].slice(0, MAX_HOSTS);
}

function hostsIn(text: string, setting?: RegExp): string[] {
  return ((setting && text.match(setting)) ?? [])
    .flatMap((found) => found.match(/https?:\/\/[^\s"'<>,|]+/g) ?? [])
    .flatMap((address) => destinationOf(address) ?? [])
    .map(hostOf);
}
