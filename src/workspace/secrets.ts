import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { WorkspaceSpec } from '../protocol/task.ts';
import { settingsOf } from './network/settings.ts';
import { existing } from './paths.ts';

const IN_HOME = [
  // Keys and tokens
  '.ssh .gnupg .aws .azure .kube .docker .netrc .pgpass .my.cnf .vault-token .password-store .env',
  '.git-credentials .config/git/credentials .config/gh .config/glab-cli .config/hub .config/op',
  '.config/gcloud .config/rclone .config/sops .terraform.d/credentials.tfrc.json .s3cfg .boto',
  '.npmrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml',
  '.m2/settings-security.xml .gradle/gradle.properties .cache/huggingface/token',
  '.composer/auth.json .config/composer/auth.json .nuget/NuGet/NuGet.Config .config/pnpm/rc',
  // Other agents' logins
  '.claude .claude.json .codex .gemini .pi .local/share/opencode .config/github-copilot',
  // Shells, where keys get exported
  '.bashrc .bash_profile .profile .zshrc .zshenv .zprofile .config/fish .bash_history .zsh_history',
  // Key rings and browsers
  '.local/share/keyrings .mozilla .config/google-chrome .config/chromium',
  'Library/Keychains Library/Cookies',
].flatMap((line) => line.split(' '));

const IN_CARGO_HOME = ['credentials', 'credentials.toml'];

const IN_SYSTEM = ['/etc/shadow', '/etc/gshadow', '/etc/ssh', '/etc/ssl/private'];

/** What no tool and no command may touch, whether it exists yet or not. `own` are the server's. */
export function secretPaths(spec: WorkspaceSpec, own: string[]): string[] {
  const named = [
    ...own,
    ...IN_SYSTEM,
    ...settingsOf(spec).flatMap(({ path, whole }) => (whole ? [] : path)),
    ...existing([spec.toolchain.CARGO_HOME ?? '']).flatMap((home) =>
      IN_CARGO_HOME.map((name) => join(home, name)),
    ),
    ...homesOf(spec).flatMap((home) => IN_HOME.map((name) => join(home, name))),
    ...hiddenByUser(spec),
  ];
  return [...new Set([...named, ...existing(named)])];
}

export function hiddenByUser(spec: WorkspaceSpec): string[] {
  return homesOf(spec).flatMap((home) =>
    spec.sandbox.hide.map((path) => resolve(home, path.replace(/^~\//, ''))),
  );
}

export function isHome(real: string, spec: WorkspaceSpec): boolean {
  return homesOf(spec).includes(real);
}

function homesOf({ toolchain }: WorkspaceSpec): string[] {
  return existing([toolchain.HOME ?? homedir(), homedir()]);
}
