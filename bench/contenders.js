import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { call, read, shell } from '../test/support/scripted-model.js';

export const PEER_PACKAGES = ['@earendil-works/pi-coding-agent@1.11.0', '@openai/codex@0.177.4'];

/** How each agent is pointed at the scripted model, started, and asked to read or run something. */
export function contenders(peersFolder) {
  const installed = (name) => join(peersFolder, 'node_modules/.bin', name);
  return {
    agency: {
      program: fileURLToPath(new URL('../bin/agency.cjs', import.meta.url)),
      task: (goal) => ['run', goal],
      stop: ['server', 'stop'],
      files: (url) => ({
        '.config/agency/config.yaml': JSON.stringify({
          providers: { bench: { api: 'openai-chat', base_url: url } },
          models: { default: 'bench/model' },
        }),
      }),
      read,
      shell,
    },
    pi: {
      program: installed('pi'),
      task: (goal) => ['-p', goal],
      env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
      files: (baseUrl) => ({
        '.pi/agent/models.json': JSON.stringify({
          providers: {
            bench: {
              baseUrl,
              api: 'openai-completions',
              apiKey: 'none',
              models: [{ id: 'model' }],
            },
          },
        }),
        '.pi/agent/settings.json': JSON.stringify({
          defaultProvider: 'bench',
          defaultModel: 'model',
        }),
      }),
      read: (path) => call('read', { path }),
      shell: (command) => call('bash', { command }),
    },
    codex: {
      program: installed('codex'),
      task: (goal) => ['exec', '--skip-git-repo-check', '--sandbox', 'workspace-write', goal],
      env: { BENCH_KEY: 'none' },
      files: (url) => ({
        '.codex/config.toml': [
          'model = "gpt-5.5"',
          'model_provider = "bench"',
          'check_for_update_on_startup = false',
          'analytics.enabled = false',
          'feedback.enabled = false',
          `model_providers.bench = { name = "bench", base_url = "${url}", wire_api = "responses", env_key = "BENCH_KEY" }`,
        ].join('\n'),
      }),
      read: (path) => call('exec_command', { cmd: `cat ${path}` }),
      shell: (cmd) => call('exec_command', { cmd }),
    },
  };
}
