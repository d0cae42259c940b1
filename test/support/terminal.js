import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Runs the command in a real terminal, which stays open and shows its exit code. */
export function openTerminal(lab, args, cwd) {
  const tmux = (...words) =>
    execFileSync('tmux', ['-S', join(lab.folder, 'tmux'), ...words], {
      env: { ...lab.env, SHELL: '/bin/sh' },
      encoding: 'utf8',
    });
  const command = `${lab.program} ${args}; echo "exit $?"; sleep 60`;
  tmux('new-session', '-d', '-x', '120', '-y', '60', '-c', cwd, command);
  onTestFinished(() => tmux('kill-server'));
  return {
    type: (...keys) => tmux('send-keys', ...keys),
    screen: () => tmux('capture-pane', '-p').trim(),
  };
}
