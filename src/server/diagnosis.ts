import { existsSync } from 'node:fs';
import { resolveModels } from '../models/routes.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { UserConfig } from '../protocol/config.ts';
import type { VectorStatus } from '../protocol/embeddings-config.ts';
import { messageOf } from '../protocol/errors.ts';
import type { LocalHome } from '../protocol/local-home.ts';
import type { Finding, Input } from '../protocol/methods.ts';
import { PolicyRules } from '../protocol/policy.ts';
import { untilTrusted } from '../protocol/text.ts';
import type { TeamStore } from '../store/store.ts';
import { PROJECT_CONFIG, projectRoot } from '../workspace/project.ts';
import { listDefinitions } from './definitions.ts';
import { commandsOf, placeOf, projectConfig } from './project.ts';
import { trustOf } from './trust.ts';
import { loadYaml } from './yaml-file.ts';

const SANDBOX_REMEDY =
  'It needs Linux 5.12 or later, bash, `unshare` from util-linux 2.35 or later, and user namespaces. ' +
  'On Ubuntu 24.04 and in containers they must be allowed first: see docs/sandbox.md. ' +
  'Then run `agency server stop`.';

type Verdict = Omit<Finding, 'name'>;

const ok = (detail: string): Verdict => ({ status: 'ok', detail });

/** Goes through the steps of starting a task, and says which of them would fail. */
export async function diagnose(
  { directory, env }: Input<'server.diagnose'>,
  home: LocalHome,
  { workspaces, indexes }: Runtime,
  team: TeamStore,
): Promise<Finding[]> {
  const { configFile } = home;
  const [sandbox, vectors] = await Promise.all([workspaces.sandbox(), indexes.lastVectors()]);
  const { agents, pipelines } = listDefinitions(projectRoot(directory), home);
  const config = check('config', () => {
    const ids = ['default', ...agents.map(({ id }) => id)];
    const settings = loadYaml(UserConfig, configFile);
    for (const section of ['models', 'agents'] as const) {
      const unused = Object.keys(settings[section]).find((id) => !ids.includes(id));
      const detail = `No agent here uses ${section}.${unused}. The ids are: ${ids.join(', ')}.`;
      if (unused) return { status: 'warning', detail };
    }
    return ok(existsSync(configFile) ? configFile : `None at ${configFile}, and none is needed.`);
  });
  const model = () => {
    const sources = { config: loadYaml(UserConfig, configFile), configFile, env };
    const [route] = resolveModels({ agent: 'coder', intent: 'change' }, sources).routes;
    const source = route?.key_command ? 'api_key_command' : route?.key_env;
    const key = source ? `key from ${source}` : 'no key';
    return ok(
      `${route?.name} at ${route?.base_url}, ${key}${route?.price ? '' : ', price unknown'}`,
    );
  };
  // A fault in the project's config is named under "tests".
  const trust = await (async () => trustOf(team, placeOf(directory, home).root))().catch(() => {});
  const ignored = untilTrusted(trust?.settings ?? []);
  return [
    config,
    ...(trust?.trusted === false
      ? [{ name: 'trust', status: 'warning', detail: ignored } as const]
      : []),
    ...(config.status !== 'problem' ? [check('model', model)] : []),
    check('policy', () => {
      const { allow, ask, deny } = loadYaml(PolicyRules, home.policyFile);
      const count = allow.length + ask.length + deny.length;
      return ok(`The built-in rules, and ${count || 'none'} of yours in ${home.policyFile}`);
    }),
    check('pipelines', () => {
      const { problem } = [...agents, ...pipelines].find((each) => each.problem) ?? {};
      if (problem) throw new Error(problem);
      return ok(pipelines.map(({ id }) => id).join(', '));
    }),
    check('sandbox', () => {
      if (!sandbox.unavailable) return ok(sandbox.name);
      throw new Error(
        `Every command will ask first, since: ${sandbox.unavailable}\n${SANDBOX_REMEDY}`,
      );
    }),
    ...(config.status !== 'problem' ? [check('search', () => searchBy(vectors, configFile))] : []),
    check('tests', () => {
      const place = placeOf(directory, home);
      const tests = commandsOf(place, projectConfig(place.root), env)
        .checks.map(({ name }) => name)
        .join('; ');
      if (tests) return ok(`${tests}, for ${place.root} (not tried here)`);
      const detail = `None found in ${place.root}, so work there is "not verified". Set test_command in ${PROJECT_CONFIG}.`;
      return { status: 'warning', detail };
    }),
  ];
}

function searchBy(vectors: VectorStatus | undefined, configFile: string): Verdict {
  if (loadYaml(UserConfig, configFile).embeddings === 'off')
    return ok('By words: embeddings are off.');
  if (!vectors)
    return ok('By words, and by meaning once a search or `agency index` has the model.');
  if (!vectors.fault) return ok(`By words, and by meaning with ${vectors.model}`);
  const detail = `By words alone, since: ${vectors.fault}\n\`agency index\` tries again.`;
  return { status: 'warning', detail };
}

function check(name: string, look: () => Verdict): Finding {
  try {
    return { name, ...look() };
  } catch (error) {
    return { name, status: 'problem', detail: messageOf(error) };
  }
}
