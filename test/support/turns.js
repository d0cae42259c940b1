import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { foldConversation, NEW_CONVERSATION } from '../../src/agents/conversation.ts';
import { takeTurn } from '../../src/agents/turn.ts';
import { Models } from '../../src/models/models.ts';
import { resolveModels } from '../../src/models/routes.ts';
import { ModelSettings } from '../../src/protocol/model-config.ts';
import { callsOf } from '../../src/protocol/parts.ts';
import { loadYaml } from '../../src/server/yaml-file.ts';
import { scratchFolder } from './scratch.js';
import { startModel } from './scripted-model.js';

const TOOLS = ['read_file', 'write_file'].map((name) => ({
  name,
  description: name,
  inputSchema: { type: 'object', properties: { path: { type: 'string' } } },
}));

export async function scripted(script) {
  const model = await startModel(script);
  onTestFinished(() => model.close());
  return model;
}

export function modelsFor(config, { env = {}, ...wish } = {}) {
  const configFile = join(scratchFolder({ 'config.yaml': JSON.stringify(config) }), 'config.yaml');
  const sources = { config: loadYaml(ModelSettings, configFile), configFile, env };
  return resolveModels({ agent: 'coder', intent: 'change', ...wish }, sources);
}

/** The models' side of a server, on a clock that moves only when a task waits. */
export class Stage {
  now = Date.parse('2030-01-01');
  models = new Models(() => this.now);
  #count = 0;

  task(config, options = {}) {
    const agent = { id: 'coder', instructions: 'Be brief.', ...modelsFor(config, options) };
    return new StagedTask(this, agent, `task-${++this.#count}`, options.env ?? {});
  }
}

class StagedTask {
  events = [];
  conversation = NEW_CONVERSATION;
  stop = new AbortController();

  constructor(stage, agent, caller, credentials) {
    Object.assign(this, { stage, agent, caller, credentials });
    this.record({ type: 'agent.prompted', text: 'Go.' });
  }

  record(draft) {
    const event = { ...draft, time: new Date(this.stage.now).toISOString() };
    this.events.push(event);
    this.conversation = foldConversation(this.conversation, event);
  }

  /** One attempt, with a result for each call that comes of it. Returns its first event. */
  async turn(more) {
    const { agent, conversation, caller, credentials, stage, stop } = this;
    const context = { tools: TOOLS, caller, credentials, signal: stop.signal, onText() {} };
    const drafts = await takeTurn(agent, conversation, {
      ...context,
      models: stage.models,
      ...more,
    });
    for (const draft of drafts) this.record(draft);
    for (const { id, tool } of callsOf(drafts[1]?.content ?? [])) {
      this.record({ type: 'tool.executed', call_id: id, tool, status: 'ok', output: 'x' });
    }
    return drafts[0];
  }

  /** Tries and waits as the driver does, until a reply comes or there is no next try. */
  async step(more) {
    for (;;) {
      const event = await this.turn(more);
      if (!event.retry_at) return event;
      this.stage.now = Math.max(this.stage.now, Date.parse(event.retry_at));
    }
  }

  get failures() {
    return this.events.filter(({ type }) => type === 'model.failed');
  }

  /** The seconds from each failure to its retry. */
  get waits() {
    return this.failures.map(
      ({ time, retry_at }) => (Date.parse(retry_at) - Date.parse(time)) / 1000,
    );
  }

  get verdict() {
    return this.events.find(({ type }) => type === 'task.stopping')?.summary;
  }
}

/** A config whose models, `a/model` and so on, are these servers in order of fallback. */
export function chain(...servers) {
  const names = servers.map((_, index) => 'abc'[index]);
  const providers = servers.map(({ url }, i) => [names[i], { api: 'openai-chat', base_url: url }]);
  const [primary, ...fallback] = names.map((name) => `${name}/model`);
  return { providers: Object.fromEntries(providers), models: { default: { primary, fallback } } };
}
