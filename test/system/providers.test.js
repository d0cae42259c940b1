import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { LabTask, never, providerOf, sharedLab } from '../support/lab.js';
import { done, look, read, write } from '../support/scripted-model.js';
import { FORMATS } from '../support/wire-formats.js';

const lab = sharedLab();
/** For tests that write a config, which each new task reads. */
const own = sharedLab();
const APIS = Object.keys(FORMATS);
const busy = (status, seconds = 0) => ({
  status,
  error: 'Overloaded',
  headers: { 'retry-after': seconds },
});
const signed = { reasoning: 'Let me look.', signature: 'c2lnbmVk', ...read('f') };
const signaturesIn = ({ history }) => history.flatMap(({ signatures }) => signatures ?? []);

/** Runs a task on a route that the config describes. */
async function runOn(api, script, route) {
  const model = await own.useModel(script, { api, ...route });
  const directory = own.project({ f: 'word '.repeat(7000).replace(/(.{99}) /g, '$1\n') });
  return (await startOn(directory, model)).finished();
}

async function startOn(directory, model) {
  const { task_id } = await own.client.call('task.create', { goal: 'Go.', directory });
  return new LabTask(own, task_id, directory, model);
}

describe.each(APIS)('%s', (api) => {
  test('streams text, runs parallel calls, and counts cached tokens apart', async () => {
    const usage = { input: 100, cached: 900, output: 20 };
    const calls = [...read('a').calls, ...read('b').calls];
    const task = await lab.run(
      [
        { text: 'Looking 看.', chunks: 3, calls, usage },
        { text: 'Seen.', usage },
      ],
      { api, files: { a: 'A', b: 'B' } },
    );
    expect(task.model.results()).toEqual(['A', 'B']);
    expect(task.eventsOf('message.completed')[0].content[0].text).toBe('Looking 看.');
    expect(task.record.usage).toEqual({
      input_tokens: 200,
      cache_read_tokens: 1800,
      cache_write_tokens: 0,
      output_tokens: 40,
      cost_usd: null,
    });
  });

  test('each request extends the last one unchanged, signed reasoning included', async () => {
    const task = await lab.run([signed, { ...signed, text: 'Again.' }, read('f')], {
      api,
      files: { f: 'x' },
    });
    const bodies = task.model.requests.map(({ raw }) =>
      JSON.parse(raw, (key, value) => (key === 'cache_control' ? undefined : value)),
    );
    const field = ['messages', 'input', 'contents'].find((name) => bodies[0][name]);
    expect(bodies).toHaveLength(4);
    for (const [index, body] of bodies.slice(1).entries()) {
      expect({ ...body, [field]: body[field].slice(0, bodies[index][field].length) }).toEqual(
        bodies[index],
      );
    }
  });

  test('opaque fields are replayed unchanged after a restart', async () => {
    const task = await own.submit([signed, never, done], { api, files: { f: 'x' } });
    await expect.poll(() => task.model.requests).toHaveLength(2);
    await own.killServer();
    await own.startServer();
    await task.finished();

    const [, before, after] = task.model.requests;
    expect(signaturesIn(after)).toEqual([signed.signature]);
    expect(after.raw).toBe(before.raw);
  });

  test.each(APIS)(
    "a fallback on %s gets the history without the first model's reasoning",
    async (otherApi) => {
      const first = await own.model(({ results }) => (results.length === 0 ? signed : busy(529)));
      const second = await own.model([read('f')]);
      own.configure({
        providers: { a: providerOf(first, api), b: providerOf(second, otherApi) },
        models: { coder: { primary: 'a/model', fallback: ['b/model'] } },
      });
      const task = await startOn(own.project({ f: 'x' }));
      expect((await task.finished()).record.status).toBe('succeeded');
      expect([first.requests.length, second.results()]).toEqual([5, ['x', 'x']]);
      expect(second.requests[0].raw).not.toMatch(/c2lnbmVk|Let me look/);
    },
  );

  test('an outage after 40 calls is waited out in sight, and loses nothing', async () => {
    const task = await lab.run(
      [...Array.from({ length: 40 }, (_, i) => look(i)), busy(529), busy(529, 1), done],
      {
        api,
        files: { f: 'x' },
      },
    );
    const [, waited] = task.eventsOf('model.failed');
    expect(waited.error).toContain('529');
    expect(Date.parse(waited.retry_at) - Date.parse(waited.time)).toBeGreaterThan(500);
    expect(Date.parse(task.eventsOf('model.called').at(-1).time)).toBeGreaterThanOrEqual(
      Date.parse(waited.retry_at),
    );
    expect(task.record).toMatchObject({ status: 'succeeded', model_calls: 41 });
    expect(task.model.results()).toHaveLength(40);
  });

  test('429 for ever parks the task, and a yes carries it on', async () => {
    let down = true;
    own.configure({ ask_after_outage_minutes: 0.05 });
    const task = await own.submit(
      ({ results }) => (results.length === 0 ? read('f') : down ? busy(429) : done),
      { api, files: { f: 'x' } },
    );
    expect(await task.question()).toMatchObject({
      kind: 'outage',
      reason: expect.stringContaining('429'),
    });
    down = false;
    await task.answer('approved');
    expect((await task.finished()).record).toMatchObject({ status: 'succeeded', model_calls: 2 });
  });

  test.each(['end', 'reset', 'stall'])(
    'a stream that breaks in mid-call (%s) is retried, and nothing of it runs',
    async (breaks) => {
      const broken = { text: 'Half', ...write('half', 'x'), breaks };
      const task = await (breaks === 'stall'
        ? runOn(api, [broken], { timeout_ms: 500 })
        : lab.run([broken], { api }));
      expect(task.record.status).toBe('succeeded');
      const failure = breaks === 'stall' ? 'timeout' : 'transient';
      expect(task.eventsOf('model.failed')).toMatchObject([{ failure }]);
      expect(task.results).toEqual([]);
      expect(task.model.requests[1].raw).toBe(task.model.requests[0].raw);
    },
  );

  test('a reply that runs out of room fails the task in sight', async () => {
    const task = await lab.run([{ text: 'I will now', truncated: true }], { api });
    expect(task.record).toMatchObject({
      status: 'failed',
      model_calls: 1,
      summary: expect.stringContaining('did not finish its reply'),
    });
  });

  test('a request that no fold can fit to the window fails in sight, known or not', async () => {
    const model = await own.useModel([], { api, context_window: 4096 });
    const known = await own.run(model, { api, goal: 'word '.repeat(7000) });
    expect(known.record).toMatchObject({
      status: 'failed',
      summary: expect.stringContaining('context window is 4096'),
    });
    expect(known.model.requests).toHaveLength(0);

    const told = await lab.run([{ status: 400, error: 'exceeds the available context size' }], {
      api,
    });
    expect(told.record).toMatchObject({
      status: 'failed',
      summary: expect.stringContaining('context size'),
    });
    expect(told.model.requests).toHaveLength(1);
  });

  test('a call written as text is repaired, and a quoted one never runs', async () => {
    const written = (path) =>
      `<tool_call>${JSON.stringify({ name: 'write_file', arguments: { path, content: 'x' } })}</tool_call>`;
    const task = await lab.run(
      [{ text: written('meant') }, { text: `Like this:\n\`\`\`\n${written('quoted')}\n\`\`\`` }],
      { api },
    );
    expect([task.file('meant'), task.file('quoted')]).toEqual(['x', undefined]);
    expect(task.record).toMatchObject({ status: 'succeeded', model_calls: 2 });
  });

  test('ids that a model uses twice are made unique', async () => {
    const same = { calls: [{ ...read('f').calls[0], id: 'call_0' }] };
    const task = await lab.run([same, same], { api, files: { f: 'x' } });
    expect(task.model.results()).toEqual(['x', 'x']);
    expect(task.record.status).toBe('succeeded');
  });

  test('a cancel closes the stream', async () => {
    const task = await lab.submit([{ text: 'Thinking', breaks: 'stall' }], { api });
    await expect.poll(() => task.model.requests).toHaveLength(1);
    expect((await task.call('task.cancel')).status).toBe('cancelled');
    await task.model.requests[0].closed;
  });

  test('a cancel between a call and its result leaves each call one result', async () => {
    const task = await lab.submit(
      [{ calls: [...write('../outside', 'x').calls, ...read('f').calls] }],
      { api },
    );
    await task.question();
    await task.call('task.cancel');
    await task.finished();
    const ids = task.eventsOf('message.completed')[0].content.flatMap(({ id }) => id ?? []);
    expect(task.results.map(({ call_id }) => call_id)).toEqual(ids);
    expect(ids).toHaveLength(2);
  });
});

test('a reply that the server gave up on is asked for again', async () => {
  const task = await lab.run([{ text: 'The answer is', finish: 'abort' }, { text: 'It is 42.' }]);
  expect(task.record.summary).toBe('It is 42.');
});

test('a server that drops each connection on its reuse costs no retry', async () => {
  const used = new WeakSet();
  const dropping = (handler) =>
    createServer((request, response) => {
      if (used.has(request.socket)) return request.socket.destroy();
      used.add(request.socket);
      return handler(request, response);
    });
  const model = await lab.model([look(1), look(2)], dropping);
  const task = await lab.run([], { providers: { lab: providerOf(model) } });
  expect([task.record.model_calls, task.eventsOf('model.failed')]).toEqual([3, []]);
});

test('a local server that cuts the prompt in silence is found out, and sent less', async () => {
  const task = await runOn('openai-chat', [read('f'), { text: 'Huh?', usage: { input: 4096 } }]);
  expect(task.eventsOf('model.failed')).toMatchObject([
    { error: expect.stringContaining('read only 4096') },
  ]);
  expect(task.record.summary).toBe('Done.');
  expect(task.model.results()[0]).toContain('Cut to fit your context');
});

describe('50 tasks make no storm of retries', () => {
  const TASKS = 50;

  async function runAll(script) {
    const model = await own.useModel(script);
    const tasks = await Promise.all(Array.from({ length: TASKS }, () => startOn(own.project())));
    await Promise.all(tasks.map((task) => task.finished()));
    expect(new Set(tasks.map(({ record }) => record.status))).toEqual(new Set(['succeeded']));
    return model.requests.length;
  }

  /** Holds the first requests until all that may run at once have come, to fail together. */
  function together(script) {
    let arrivals = 0;
    let release;
    const gathered = new Promise((resolve) => {
      release = resolve;
    });
    return async () => {
      if (++arrivals === TASKS) release();
      await Promise.race([gathered, sleep(3000).then(release)]);
      return script();
    };
  }

  test('while a provider is down', async () => {
    let upAt;
    const requests = await runAll(
      together(() => {
        upAt ??= Date.now() + 3500;
        return Date.now() < upAt ? { status: 529 } : done;
      }),
    );
    // A failure and a success for each task, and a few probes. Alone, each would fail thrice.
    expect(requests).toBeLessThanOrEqual(2 * TASKS + 4);
  });

  test('when a slow provider bears five calls at a time', async () => {
    let running = 0;
    const requests = await runAll(
      together(async () => {
        if (running >= 5) return { status: 429 };
        running++;
        await sleep(200);
        running--;
        return done;
      }),
    );
    expect(requests).toBeLessThan(2.6 * TASKS);
  });
});

test("a command's key reaches the provider, but neither the log nor the model", async () => {
  const key = 'Zq8vN3mK7xW2pL5r';
  const model = await own.model([read('notes.txt'), { status: 400, error: `Who is ${key}?` }]);
  const provider = { ...providerOf(model), api_key_command: `echo ${key}` };
  own.configure({ providers: { lab: provider }, models: { default: 'lab/model' } });
  const task = await (await startOn(own.project({ 'notes.txt': `see ${key}` }))).finished();

  expect(model.requests.map((request) => request.key)).toEqual([key, key]);
  expect(model.results()).toEqual([expect.stringMatching(/^see \[secret:/)]);
  expect(task.record.summary).toContain('Who is [key]?');
  expect(JSON.stringify(task.events)).not.toContain(key);
  await expect(own.submit([], { providers: { lab: provider } })).rejects.toThrow('api_key_command');
});

describe('a key in the environment is all the set-up needed', () => {
  test.each([
    ['ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL', 'anthropic', 2.6],
    ['OPENAI_API_KEY', 'OPENAI_BASE_URL', 'openai-responses', 2.6],
    ['GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL', 'google', 5.2],
  ])('%s', async (keyVariable, urlVariable, api, cost) => {
    const model = await lab.model([
      { text: 'Hi.', usage: { input: 45_000, cached: 100_000, output: 250_000 } },
    ]);
    const env = { [keyVariable]: 'made-up-key\n', [urlVariable]: providerOf(model, api).base_url };
    const { events, stdout } = await lab.agency(['ask', '--json', 'Hello?'], { env });
    expect(model.requests).toMatchObject([{ api, key: 'made-up-key' }]);
    expect(events.find(({ type }) => type === 'model.called').usage.cost_usd).toBeCloseTo(cost);
    expect(stdout).not.toContain('made-up-key');
  });

  test('Anthropic is asked to cache, and OpenAI not to store', async () => {
    const [anthropic, openai] = await Promise.all(
      ['anthropic', 'openai-responses'].map((api) =>
        lab.run([read('.'), read('.'), read('.')], { api }),
      ),
    );
    expect(anthropic.model.requests.at(-1).raw.match(/cache_control/g)).toHaveLength(3);
    expect(openai.model.requests[0].body.store).toBe(false);
  });

  test('a refused key fails at once, names its variable, and is not quoted', async () => {
    const model = await lab.model([{ status: 401, error: 'Incorrect key: made-up-key' }]);
    const run = await lab.agency(['run', 'Go.'], {
      env: { OPENAI_API_KEY: 'made-up-key', OPENAI_BASE_URL: model.url },
    });
    expect(run).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Incorrect key: [key] (check OPENAI_API_KEY)'),
    });
    expect(model.requests).toHaveLength(1);
  });

  test('with none, three lines say how to get a model', async () => {
    const { code, stderr } = await lab.agency(['run', 'Go.']);
    expect(code).toBe(2);
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringContaining('ANTHROPIC_API_KEY'),
      expect.stringContaining('ollama'),
      expect.stringContaining('config.yaml'),
    ]);
  });
});

test('a prompt that is mostly spaces is not taken for one that the server has cut', async () => {
  const files = { f: `${' '.repeat(60)}x\n`.repeat(600) };
  const task = await lab.run([read('f'), { text: 'Done.', usage: { input: 4100 } }], { files });
  expect(task.record.status).toBe('succeeded');
});

test('rules send each intent of the command to its own cloud', async () => {
  const model = await own.model([]);
  const cloud = (api) => ({
    api,
    base_url: model.url,
    region: 'global',
    project: 'acme',
    api_key_env: 'KEY',
  });
  own.configure({
    providers: { a: cloud('azure'), b: cloud('bedrock'), v: cloud('vertex') },
    models: { default: 'a/gpt-6.2-sol' },
    routing: [
      { intent: 'summary', model: 'b/zai.glm-5' },
      { agent: 'coder', up_to_input_tokens: 20_000, model: 'v/claude-sonnet-5-6' },
    ],
  });
  const options = { cwd: own.project(), env: { KEY: 'made-up' } };
  for (const goal of ['Summarize the project', 'Fix the typo', 'Where is the parser?']) {
    expect(await own.agency(['run', goal], options)).toMatchObject({ code: 0 });
  }
  expect(model.requests.map(({ url }) => url)).toEqual([
    '/model/zai.glm-5/converse-stream',
    expect.stringContaining('claude-sonnet-5-6:streamRawPredict'),
    '/openai/v1/responses',
  ]);
});
