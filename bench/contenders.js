import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { call, edit, read, shell } from '../test/support/scripted-model.js';

export const PEER_PACKAGES = ['@earendil-works/pi-coding-agent@1.11.0', '@openai/codex@0.177.4'];

/** These take seconds for a task, so only their tokens are compared. */
export const SLOW_PEER_PACKAGES = [
  'opencode-ai@1.19.5',
  '@qwen-code/qwen-code@0.24.4',
  'cline@3.0.76',
];

/** So that no peer compacts its history. */
const WINDOW = 400_000;

const countOf = (lines) => lines && lines.last - lines.first + 1;
const ripgrep = (text, folder) => `rg -n '${text}' ${folder}`;

/**
 * How each agent is pointed at the scripted model, started, and asked to use its own tools.
 * `read` takes `{ first, last }` for a range of lines.
 */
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
      read: (path, lines) => read(path, lines && { line_range: `${lines.first}-${lines.last}` }),
      readSymbol: (path, symbol) => read(path, { symbol }),
      search: (query, scope) => call('code_search', { query, scope }),
      edit,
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
              models: [{ id: 'model', contextWindow: WINDOW }],
            },
          },
        }),
        '.pi/agent/settings.json': JSON.stringify({
          defaultProvider: 'bench',
          defaultModel: 'model',
        }),
      }),
      read: (path, lines) => call('read', { path, offset: lines?.first, limit: countOf(lines) }),
      search: (text, folder) => call('bash', { command: ripgrep(text, folder) }),
      edit: (path, oldText, newText) => call('edit', { path, edits: [{ oldText, newText }] }),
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
      read: (path, lines) =>
        call('exec_command', {
          cmd: lines ? `sed -n ${lines.first},${lines.last}p ${path}` : `cat ${path}`,
        }),
      search: (text, folder) => call('exec_command', { cmd: ripgrep(text, folder) }),
      edit(path, old, next) {
        const patch = `*** Begin Patch\n*** Update File: ${path}\n@@\n-${old}\n+${next}\n*** End Patch`;
        return call('exec_command', { cmd: `apply_patch <<'EOF'\n${patch}\nEOF` });
      },
      shell: (cmd) => call('exec_command', { cmd }),
    },
  };
}

/** `setUp` is run once before any task. `isAside` tells a request that is not the coding agent's. */
export function slowContenders(peersFolder) {
  const installed = (name) => join(peersFolder, 'node_modules/.bin', name);
  return {
    cline: {
      program: installed('cline'),
      task: (goal) => [goal],
      setUp: (url) => ['auth', '-p', 'openai-compatible', '-k', 'none', '-m', 'model', '-b', url],
      finish: call('submit_and_exit', { summary: 'The work is done.', verified: true }),
      env: { CLINE_NO_AUTO_UPDATE: '1' },
      files: () => ({
        '.cline/data/settings/global-settings.json': JSON.stringify({
          telemetryOptOut: true,
          autoUpdateEnabled: false,
        }),
      }),
      absolutePaths: true,
      read: (path, lines) =>
        call('read_files', { files: [{ path, start_line: lines?.first, end_line: lines?.last }] }),
      search: (text, folder) => call('run_commands', { commands: [ripgrep(text, folder)] }),
      edit: (path, old_text, new_text) => call('editor', { path, old_text, new_text }),
      shell: (command) => call('run_commands', { commands: [command] }),
    },
    opencode: {
      program: installed('opencode'),
      task: (goal) => ['run', goal],
      env: {
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        npm_config_offline: 'true',
      },
      files: (baseURL) => ({
        '.config/opencode/opencode.json': JSON.stringify({
          model: 'bench/model',
          share: 'disabled',
          enabled_providers: ['bench'],
          provider: {
            bench: {
              npm: '@ai-sdk/openai-compatible',
              options: { baseURL, apiKey: 'none' },
              models: { model: { limit: { context: WINDOW, output: 32_000 } } },
            },
          },
        }),
      }),
      absolutePaths: true,
      read: (filePath, lines) =>
        call('read', { filePath, offset: lines?.first, limit: countOf(lines) }),
      search: (pattern, path) => call('grep', { pattern, path }),
      edit: (filePath, oldString, newString) => call('edit', { filePath, oldString, newString }),
      shell: (command) => call('bash', { command }),
    },
    'qwen-code': {
      program: installed('qwen'),
      task: (goal) => ['--yolo', goal],
      files: (url) => ({
        '.qwen/.env': `OPENAI_API_KEY=none\nOPENAI_BASE_URL=${url}\nOPENAI_MODEL=model\n`,
        '.qwen/settings.json': JSON.stringify({
          security: { auth: { selectedType: 'openai' } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false },
          model: { generationConfig: { contextWindowSize: WINDOW } },
        }),
      }),
      absolutePaths: true,
      isAside: (raw) => raw.slice(0, 400).includes('You are now acting as'),
      read: (file_path, lines) =>
        call('read_file', { file_path, offset: lines && lines.first - 1, limit: countOf(lines) }),
      search: (pattern, path) => call('grep_search', { pattern, path }),
      edit: (file_path, old_string, new_string) =>
        call('edit', { file_path, old_string, new_string }),
      shell: (command) => call('run_shell_command', { command, is_background: false }),
    },
  };
}
