import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { WorkspaceSpec } from '../protocol/task.ts';
import { existing } from './paths.ts';

const IN_HOME = [
  // Keys and tokens
  '.ssh .gnupg .aws .azure .kube .docker .netrc .pgpass .my.cnf .vault-token .password-store .env',
  '.git-credentials .config/git/credentials .config/gh .config/glab-cli .config/hub .config/op',
  '.config/gcloud .config/rclone .config/sops .terraform.d/credentials.tfrc.json .s3cfg .boto',
  '.npmrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml',
  '.m2/settings-security.xml .gradle/gradle.properties .cache/huggingface/token',
  // Other agents' logins
  '.claude .claude.json .codex .gemini .pi .local/share/opencode .config/github-copilot',
  // Shells, where keys get exported
  '.bashrc .bash_profile .profile .zshrc .zshenv .zprofile .config/fish .bash_history .zsh_history',
  // Key rings and browsers
  '.local/share/keyrings .mozilla .config/google-chrome .config/chromium',
  'Library/Keychains Library/Cookies',
].flatMap((line) => line.split(' '));

const IN_SYSTEM = ['/etc/shadow', '/etc/gshadow', '/etc/ssh', '/etc/ssl/private'];

/** What no tool and no command may touch, whether it exists yet or not. `own` are the server's. */
export function secretPaths({ toolchain, sandbox }: WorkspaceSpec, own: string[]): string[] {
  const named = [
    ...own,
    ...IN_SYSTEM,
    ...existing([toolchain.HOME ?? homedir(), homedir()]).flatMap((home) => [
      ...IN_HOME.map((name) => join(home, name)),
      ...sandbox.hide.map((path) => resolve(home, path.replace(/^~\//, ''))),
    ]),
  ];
  return [...new Set([...named, ...existing(named)])];
}
