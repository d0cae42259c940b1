import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { freshLab, sharedLab, testedBy } from '../support/lab.js';
import { listener } from '../support/listeners.js';
import { call, done, look, shell, write } from '../support/scripted-model.js';

const REFUSED = { status: 400, error: 'no such luck' };

describe('on one server', () => {
  const lab = sharedLab();
  const get = (path, token = lab.address.token) =>
    fetch(lab.address.url + path, { headers: { authorization: `Bearer ${token}` } });

  test('a trace shows calls, a retry, a time-out, a wait and the checks, in 80 harmless columns', async () => {
    const task = await lab.submit(
      [
        { status: 529, headers: { 'retry-after-ms': '1' } },
        shell('sleep 5', { timeout_ms: 100 }),
        shell('rm old.txt'),
        call('\x1b[2Jinvented', {}),
        write('new.txt', 'x'),
        { text: `\x1b]0;title\x07${'word '.repeat(40)}` },
      ],
      { files: { 'old.txt': '', ...testedBy('test -f new.txt') }, goal: 'Tidy up.' },
    );
    await task.question();
    const open = (await task.agency('trace', '--json')).json;
    expect(open.status).toBe('waiting_approval');
    expect(open.spans.at(-1)).toMatchObject({ kind: 'wait', status: 'open' });
    await task.answer('approved');
    await task.finished();

    const { spans, spend, retries } = (await task.agency('trace', '--json')).json;
    const ofKind = (wanted) => spans.filter(({ kind }) => kind === wanted);
    expect({ calls: spend.model_calls, retries }).toEqual({ calls: 5, retries: 1 });
    expect(ofKind('tool').map(({ status, agent }) => `${agent} ${status}`)).toEqual([
      'coder timeout',
      'coder ok',
      'coder error',
      'coder ok',
      'undefined ok',
    ]);
    expect(ofKind('wait')).toMatchObject([{ outcome: 'approved' }]);
    expect(ofKind('agent')[0].input).toContain('Tidy up.');

    const [brief, all] = [await task.agency('trace'), await task.agency('trace', '--all')];
    for (const { stdout } of [brief, all]) {
      expect(stdout).not.toMatch(/[^\P{Cc}\n]|.{81}/u);
      expect(stdout).toMatch(/run_command \[timed out\].*sleep 5/);
      expect(stdout).toMatch(/^coder +│.*×.*│\n\(person\) +│.*\?/m);
    }
    expect(brief.stdout).not.toContain('word word');
    expect(all.stdout).toMatch(/in │ \{"command":"rm old.txt"\}[\s\S]*out │ word word/);
  });

  test('a real fan-out and its retry are one trace, with a lane for each coder', async () => {
    const steps = ['a', 'b', 'c', 'd', 'e'].map((id) => ({
      id,
      goal: `Write ${id}.txt`,
      files: [`${id}.txt`],
    }));
    const verdicts = [
      REFUSED,
      { text: 'Fine.' },
      { text: '{"verdict": "approve", "findings": []}' },
    ];
    const model = await lab.useModel(async ({ raw, tools, results }) => {
      if (JSON.stringify(tools).includes('write_file')) {
        await sleep(200);
        return results.length > 0 ? done : write(raw.match(/<step>.*?(\w\.txt)/)[1], 'x');
      }
      return raw.includes('request_changes')
        ? verdicts.shift()
        : { text: JSON.stringify({ steps }) };
    });
    const cwd = lab.project(testedBy('test -f e.txt'));
    const failed = await lab.agency(
      ['run', 'Write five files.', '--pipeline', 'change', '--json'],
      { cwd },
    );
    const [{ task_id, trace_id }] = failed.events;
    expect([failed.code, (await lab.agency(['retry', task_id], { cwd })).code]).toEqual([1, 0]);

    const trace = (await lab.agency(['trace', trace_id, '--json'])).json;
    const answered = model.requests.length - 1;
    expect(trace).toMatchObject({
      status: 'succeeded',
      retries: 2,
      spend: { model_calls: answered },
    });
    const code = trace.spans.find(({ kind, name }) => kind === 'step' && name === 'code');
    const jobs = trace.spans.filter(({ job }) => job);
    expect(jobs.map(({ job, parent_id }) => [job, parent_id])).toEqual(
      steps.map(({ id }) => [id, code.span_id]),
    );

    const { stdout } = await lab.agency(['trace', jobs[2].task_id.slice(0, 8)]);
    const lanes = ['planner', ...steps.map(({ id }) => `coder ${id}`), '(server)', 'reviewer'];
    expect(stdout.match(/^[a-z(][^│\n]*?(?= +│)/gm)).toEqual(lanes);
    const { rows } = (await lab.agency(['usage', '--by', 'task', '--limit', '2', '--json'])).json;
    expect(rows.map(({ model_calls }) => model_calls)).toEqual([2, answered - 2]);
  });

  test('usage shows an unknown price as unknown, and names a wrong option', async () => {
    await lab.run([{ ...done, usage: { input: 250, cached: 750 } }], { model: 'lab/cached' });
    const { stdout } = await lab.agency(['usage', '--by', 'model', '--since', '2d']);
    expect(stdout).toMatch(/1 +250 +750 +75% +10 +unknown +lab\/cached\n/);
    expect(stdout).not.toContain('$0');
    for (const [option, value, advice] of [
      ['--since', '2026-02-30', 'such as 7d'],
      ['--by', 'colour', 'agent'],
    ]) {
      const wrong = await lab.agency(['usage', option, value]);
      expect(wrong).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
    }
  });

  test('metrics need a token, and count what happened before the first scrape', async () => {
    await lab.run([look(1), REFUSED], { model: 'lab/counted' });
    const waiting = await lab.submit([shell('rm a')], { files: { a: '' } });
    await waiting.question();
    expect((await get('/metrics', 'wrong')).status).toBe(401);
    const response = await get('/metrics');
    expect(response.headers.get('content-type')).toMatch(/^text\/plain; version=0.0.4/);
    const lines = (await response.text()).split('\n');
    for (const line of [
      'agency_tasks_finished_total{status="failed",pipeline="solo"} 1',
      'agency_tasks_open{status="waiting_approval",pipeline="solo"} 1',
      'agency_approvals_open 1',
      'agency_model_tokens_total{agent="coder",model="lab/counted",type="input"} 100',
      'agency_model_unpriced_calls_total{agent="coder",model="lab/counted"} 1',
      'agency_model_call_duration_seconds_count{agent="coder",model="lab/counted"} 1',
      'agency_tool_calls_total{tool="read_file",status="error"} 1',
    ]) {
      expect(lines).toContain(line);
    }
  });
});

describe('export', () => {
  /** `answer` gets the number of the request, and gives a status, or nothing to stay silent. */
  async function startCollector(answer = () => 200) {
    const requests = [];
    const { url } = await listener(async (request, response) => {
      const { url, headers } = request;
      const status = await answer(requests.push({ url, headers, body: await buffer(request) }));
      if (status) response.writeHead(status, { 'retry-after': '0.01' }).end();
    });
    const spans = () =>
      requests.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans);
    return { url, requests, spans };
  }

  function labWith(telemetry, env) {
    const lab = freshLab();
    lab.configure({ telemetry: { protocol: 'http/json', ...telemetry } });
    Object.assign(lab.env, env);
    return lab.startServer();
  }
  const stop = (lab) => lab.agency(['server', 'stop']);
  const logOf = (lab) => readFileSync(join(lab.state, 'server.log'), 'utf8');
  const attributesOf = ({ attributes }) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

  test('sends nothing for inherited OTEL variables alone', async () => {
    const collector = await startCollector();
    const lab = await labWith({}, { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url });
    await lab.run([REFUSED]);
    await stop(lab);
    expect(collector.requests).toEqual([]);
  });

  test('sends a tree with a failure anywhere, without its words, and passes over a sound one', async () => {
    const collector = await startCollector();
    const telemetry = { endpoint: collector.url, sample_ratio: 0, headers_env: { 'x-key': 'KEY' } };
    const lab = await labWith(telemetry, { KEY: 'open', OTEL_EXPORTER_OTLP_HEADERS: 'x-more=1' });
    await lab.run([call('read_file', { path: 'missing' })]);
    const child = [call('private_tool', {}), { ...REFUSED, error: 'private error' }];
    let parent;
    const adopt = async () => {
      await expect.poll(() => parent).toBeDefined();
      await lab.run(child, { parent_id: parent.id, goal: 'A private goal.' });
      return shell('echo private command');
    };
    parent = await lab.submit([adopt, { text: 'A private reply.', usage: { cached: 60 } }]);
    await parent.finished();
    const trace = await parent.call('task.trace');
    await stop(lab);

    const [{ url, headers, body }, ...others] = collector.requests;
    expect([url, headers['x-key'], headers['x-more'], others]).toEqual([
      '/v1/traces',
      'open',
      undefined,
      [],
    ]);
    expect(String(body)).not.toContain('private');
    const spans = collector.spans();
    expect(spans.map((span) => [span.traceId, span.spanId, span.parentSpanId])).toEqual(
      trace.spans.map((span) => [trace.trace_id, span.span_id, span.parent_id]),
    );
    expect(spans[0].startTimeUnixNano).toBe(`${Date.parse(trace.start)}000000`);
    expect(spans.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['invoke_agent coder', 'chat model', 'execute_tool run_command']),
    );
    expect(spans.filter(({ status }) => status.code === 2).map(({ name }) => name)).toContain(
      'chat model',
    );
    expect(spans.map(attributesOf)).toContainEqual(
      expect.objectContaining({
        'gen_ai.usage.input_tokens': 160,
        'gen_ai.usage.cache_read.input_tokens': 60,
      }),
    );
  });

  test('sends content if asked, as protobuf, through a proxy, and again after a 503', async () => {
    const proxy = await startCollector((serial) => (serial === 1 ? 503 : 200));
    const endpoint = `${proxy.url.replace('127.0.0.1', 'collector.localhost')}/otlp/`;
    const telemetry = { endpoint, protocol: undefined, sample_ratio: 1, include_content: true };
    const lab = await labWith(telemetry, { HTTP_PROXY: proxy.url });
    const { record } = await lab.run([shell('echo a command'), { text: 'A reply.' }], {
      goal: 'A goal.',
    });
    await expect.poll(() => proxy.requests).toHaveLength(2);
    const { url, headers, body } = proxy.requests[1];
    expect([url, headers['content-type']]).toEqual([
      `${endpoint}v1/traces`,
      'application/x-protobuf',
    ]);
    expect(body.toString('hex')).toContain(record.trace_id);
    for (const text of ['A goal.', 'echo a command', 'A reply.'])
      expect(String(body)).toContain(text);
  });

  test('sends a large tree in batches, and finishes them at shutdown', async () => {
    const collector = await startCollector(() => new Promise((send) => setTimeout(send, 300, 200)));
    const lab = await labWith({ endpoint: collector.url, sample_ratio: 1 });
    const calls = Array.from({ length: 600 }, (_, index) => look(index).calls[0]);
    const { spans } = await (await lab.run([{ calls }])).call('task.trace');
    await stop(lab);
    expect(collector.requests).toHaveLength(2);
    expect(new Set(collector.spans().map(({ spanId }) => spanId)).size).toBe(spans.length);
  });

  test('holds up neither tasks nor the shutdown for a collector that never answers', async () => {
    const collector = await startCollector(() => undefined);
    const lab = await labWith({ endpoint: collector.url });
    for (let count = 0; count < 3; count++) await lab.run([REFUSED]);
    await stop(lab);
    expect(collector.requests).toHaveLength(1);
    expect(logOf(lab)).toMatch(/was not exported in full.*\n.*passed over 2 tasks/);
  });

  test("names a header's missing variable, and sends nothing without it", async () => {
    const collector = await startCollector();
    const lab = await labWith({ endpoint: collector.url, headers_env: { authorization: 'AUTH' } });
    await lab.run([REFUSED]);
    await stop(lab);
    expect(logOf(lab)).toContain('AUTH is not set');
    expect(collector.requests).toEqual([]);
  });
});
