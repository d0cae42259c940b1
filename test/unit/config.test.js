import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveModels } from '../../src/models/routes.ts';
import { UserConfig } from '../../src/protocol/config.ts';
import { loadYaml } from '../../src/server/yaml-file.ts';
import { detectTestCommand } from '../../src/workspace/test-command.ts';
import { scratchFolder } from '../support/scratch.js';

const EXAMPLE = `providers:
  local: { api: openai-chat, base_url: "http://127.0.0.1:8080/v1", api_key_env: LOCAL_KEY }
models:
  default: local/qwen/coder:7b
  reviewer: { primary: local/big, fallback: [local/small], style: precise, timeout_ms: 30000 }
`;
const withProvider = (more) => `providers:\n  p: { api: bedrock, ${more} }`;
const load = (content) =>
  loadYaml(UserConfig, join(scratchFolder({ 'c.yaml': content }), 'c.yaml'));

describe('a config file', () => {
  test('reads the same with CRLF, a byte-order mark, blank lines and empty sections', () => {
    expect(load(`\ufeff\n${EXAMPLE}\nserver:\n  # port: 1\n`.replaceAll('\n', '\r\n'))).toEqual(
      load(EXAMPLE),
    );
    expect(load(`# note\n${EXAMPLE}`.replaceAll('\n', '\r'))).toEqual(load(EXAMPLE));
    expect(load('# nothing yet\n')).toEqual(UserConfig.parse({}));
  });

  test.each([
    ['modles: {}', ':1: modles: unknown key; use one of: providers, models'],
    [
      EXAMPLE.replace('style', 'stile'),
      ':5: models.reviewer.stile: unknown key; use one of: primary, fallback, style',
    ],
    [
      EXAMPLE.replace('openai-chat', 'openai'),
      ':2: providers.local.api: Invalid option: expected one of "openai-chat"',
    ],
    [EXAMPLE.replace('http://', ''), ':2: providers.local.base_url: write a full URL'],
    [
      EXAMPLE.replace('http://', 'http://me:pw@'),
      ':2: providers.local.base_url: keep credentials out',
    ],
    [EXAMPLE.replace('LOCAL_KEY', 'sk-123'), ':2: providers.local.api_key_env: give the name'],
    ['models:\n  default:\n    style: precise', ':2: models.default.primary:'],
    [
      withProvider('headers: { X-Api-Key: abc }'),
      ':2: providers.p.headers.X-Api-Key: this would be',
    ],
    [withProvider('headers: { X-Team: "a\\nb" }'), 'X-Team: use one line'],
    [withProvider('api_key_env: K, api_key_command: k'), 'api_key_command: give this or'],
    [withProvider('region: evil.example/'), ':2: providers.p.region: name a region'],
    [
      'model_overrides:\n  a/b:\n    prompt_template: Be kind.',
      ':3: model_overrides.a/b.prompt_template: write {{instructions}} once',
    ],
    [
      'models:\n  default: { primary: a/b, prompt_template: "{{instructions}} {{goal}}" }',
      ':2: models.default.prompt_template: the only placeholder is',
    ],
    ['model_overrides:\n  b: {}', ':2: model_overrides.b: write it as PROVIDER/MODEL'],
    ['routing:\n  - { intent: chat, model: a/b }', ':2: routing.0.intent: Invalid option'],
    [
      'routing:\n  - { intent: [debug, chat], model: a/b }',
      ':2: routing.0.intent.1: Invalid option',
    ],
    [
      'routing:\n  - { size: 1, model: a/b }',
      ':2: routing.0.size: unknown key; use one of: agent,',
    ],
    [
      'routing:\n  - { above_input_tokens: 9, up_to_input_tokens: 9, model: a/b }',
      'up_to_input_tokens: make it more than',
    ],
    ['models:\n  default: 7', ':2: models.default: expected string or object'],
    ['models:\n\tdefault: a/b', ':2: Tabs are not allowed'],
    ['models: {}\nmodels: {}', ':2: Map keys must be unique'],
    [Buffer.from('models: {}', 'utf16le'), 'is not UTF-8'],
  ])('with a mistake names the line and the fix (%#)', (content, message) => {
    expect(() => load(content)).toThrow(message);
  });
});

test('the examples in the guide to models are valid', () => {
  const guide = readFileSync(new URL('../../docs/models.md', import.meta.url), 'utf8');
  const examples = [...guide.matchAll(/```yaml\n([^`]+)```/g)].map(([, text]) => load(text));
  expect(examples).toHaveLength(3);
});

test("routes come from the command line, the agent's entry, the default and the keys, in that order", () => {
  const env = { LOCAL_KEY: 'k', OPENAI_API_KEY: 'k' };
  const namesOf = (agent, text, model) =>
    resolveModels({ agent, intent: 'change', model }, { config: load(text), env }).routes.map(
      ({ name }) => name,
    );
  expect(namesOf('reviewer', EXAMPLE, 'ollama/x')).toEqual(['ollama/x']);
  expect(namesOf('reviewer', EXAMPLE)).toEqual(['local/big', 'local/small']);
  expect(namesOf('coder', EXAMPLE)).toEqual(['local/qwen/coder:7b']);
  expect(namesOf('coder', '')).toEqual([expect.stringMatching(/^openai\//)]);
});

describe('the test command', () => {
  const npm = { 'package.json': '\ufeff{"scripts":{"test":"mocha"}}' };
  const unittest = 'class T(unittest.TestCase): pass';

  test.each([
    [npm, 'npm test'],
    [{ ...npm, 'pnpm-lock.yaml': '' }, 'pnpm test'],
    [{ 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\""}}' }, undefined],
    [{ 'Cargo.toml': '' }, 'cargo test'],
    [{ 'go.mod': '' }, 'go test ./...'],
    [{ Makefile: 'all:\r\n\r\ntest: all\r\n' }, 'make test'],
    [{ 'tests/unit/test_a.py': 'def test_a(): pass' }, 'python -m pytest -q'],
    [{ 'tests/test_a.py': unittest }, 'python -m unittest discover -s tests'],
    [
      { 'tests/test_a.py': unittest, 'tests/test_b.py': 'def test_b(): pass' },
      'python -m pytest -q',
    ],
    [{ 'conftest.py': '', '.venv/bin/python': '' }, '.venv/bin/python -m pytest -q'],
    [{ 'main.py': '' }, undefined],
  ])('of %j is %s', (files, command) => {
    expect(detectTestCommand(scratchFolder(files))).toBe(command);
  });

  test('is not guessed to be missing when the manifest is broken', () => {
    expect(() => detectTestCommand(scratchFolder({ 'package.json': '{' }))).toThrow(
      'not valid JSON',
    );
  });
});
