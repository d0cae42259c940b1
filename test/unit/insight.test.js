import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { padded, shorten, wrap } from '../../src/cli/columns.ts';
import { outlineOf } from '../../src/cli/trace/outline.ts';
import { drawTimeline } from '../../src/cli/trace/timeline.ts';
import { drawTree } from '../../src/cli/trace/tree.ts';
import { describeKnownCost } from '../../src/client/figures.ts';
import { isSampled } from '../../src/insight/export/exporter.ts';
import { Metrics } from '../../src/insight/metrics/metrics.ts';
import { traceOf } from '../../src/insight/trace.ts';
import { usageOf } from '../../src/insight/usage.ts';
import { Trace, UsageReport } from '../../src/protocol/insight.ts';
import { sha256 } from '../../src/store/hashes.ts';
import { BUILT_IN_TOOLS, ToolRegistry } from '../../src/tools/registry.ts';
import {
  end,
  enter,
  fanOut,
  handWrittenLogs,
  outage,
  prompt,
  reply,
  START,
  toolCall,
} from '../support/logs.js';

const DAY = 86_400_000;
const at = (ms) => ({ now: START + ms });

/** Each span as "kind name start+duration status", indented by its depth. */
function sketch({ spans }) {
  const depths = new Map([[undefined, -1]]);
  return spans.map(({ span_id, parent_id, kind, name, start, duration_ms, status }) => {
    depths.set(span_id, depths.get(parent_id) + 1);
    const indent = ' '.repeat(depths.get(span_id));
    return `${indent}${kind} ${name} ${Date.parse(start) - START}+${duration_ms} ${status}`;
  });
}

describe('a trace', () => {
  test("puts parallel jobs inside their parent's step, and counts each call once", async () => {
    const { team, task } = await handWrittenLogs();
    const { root } = await fanOut(task, 2);
    const trace = Trace.parse(await traceOf(team, root.id, at(9000)));
    const job = [
      '  task solo 1000+4000 ok',
      '   step code 1000+4000 ok',
      '    agent coder 1000+4000 ok',
      '     model lab/model 1000+4000 ok',
      '     tool read_file 5000+0 ok',
    ];
    expect(sketch(trace)).toEqual([
      'task solo 0+6000 ok',
      ' step plan 0+1000 ok',
      '  agent planner 0+1000 ok',
      '   model lab/model 0+1000 ok',
      ' step code 1000+4000 ok',
      ...job,
      ...job,
      ' step review 5000+1000 ok',
      '  agent reviewer 5000+1000 ok',
      '   model lab/model 5000+1000 ok',
    ]);
    expect(trace).toMatchObject({
      duration_ms: 6000,
      spend: { model_calls: 4, usage: { cost_usd: 1 } },
    });
    expect(trace.spans[4].spend).toMatchObject({ model_calls: 2, usage: { input_tokens: 200 } });
    expect(trace.spans[7]).toMatchObject({ input: 'Write part 0.', output: 'Done.' });
  });

  test('is found by any of its tasks, by its own id or a prefix, and by its team alone', async () => {
    const { store, team, task } = await handWrittenLogs();
    const { root, children } = await fanOut(task, 2);
    const whole = await traceOf(team, root.id, at(0));
    for (const id of [children[1].id, 'c1', root.trace_id, root.trace_id.slice(0, 20)]) {
      expect(await traceOf(team, id, at(0))).toEqual(whole);
    }
    await expect(traceOf(team, `${root.id}00`, at(0))).rejects.toThrow('No task or trace');
    await expect(traceOf(team, 'c', at(0))).rejects.toThrow('More than one');
    await expect(traceOf(store.team('other'), root.id, at(0))).rejects.toThrow('No task or trace');
  });

  test('counts a call after a failed one, and a repair, as retries', async () => {
    const { team, task } = await handWrittenLogs();
    const { id, add } = await task('aa', 0);
    await add(0, enter('plan'), prompt('planner', 'Plan it.'));
    await add(500, outage('planner', 500, 'timeout'));
    await add(
      2000,
      reply('planner', 500, { text: '{' }),
      prompt('planner', 'Mend it.', { repair: true }),
    );
    await add(3000, outage('planner', 100, 'permanent'), end('failed', { failure: 'permanent' }));
    const trace = await traceOf(team, id, at(9000));
    expect(sketch(trace)).toEqual([
      'task solo 0+3000 error',
      ' step plan 0+3000 error',
      '  agent planner 0+2000 error',
      '   model lab/model 0+500 timeout',
      '   model lab/model 1500+500 ok',
      '  agent planner 2000+1000 error',
      '   model lab/model 2900+100 error',
    ]);
    expect(trace.spans.map(({ retries }) => retries)).toEqual([2, 2, 1, 0, 1, 1, 0]);
    expect(trace.spans[2]).toMatchObject({ output: '{', outcome: 'malformed' });
  });

  test('shows each attempt at a task, even one whose agent goes on unprompted', async () => {
    const { team, task } = await handWrittenLogs();
    const first = await task('aa', 0);
    await first.add(1000, end('failed', { failure: 'timeout' }));
    const second = await task('bb', 5000, { retry_of: first.id });
    await second.add(6000, reply('coder', 800), end('succeeded'));
    const trace = await traceOf(team, second.id, at(9000));
    expect(await traceOf(team, first.trace_id, at(9000))).toEqual(trace);
    expect(sketch(trace)).toEqual([
      'task solo 0+1000 timeout',
      'task solo 5000+1000 ok',
      ' agent coder 5200+800 ok',
      '  model lab/model 5200+800 ok',
    ]);
    expect(trace).toMatchObject({
      task_id: second.id,
      status: 'succeeded',
      retries: 1,
      duration_ms: 6000,
    });
  });

  test('of an open task runs until now, and keeps its ids when the task ends', async () => {
    const { team, task } = await handWrittenLogs();
    const { id, add } = await task('aa', 0);
    const [started, executed] = toolCall('run_command', 2000);
    await add(0, enter('code'), prompt('coder', 'Go.'));
    await add(1000, started);
    const open = await traceOf(team, id, at(2500));
    expect(sketch(open).at(-1)).toBe('   tool run_command 1000+1500 open');
    await add(3000, executed, end('cancelled'));
    const ended = await traceOf(team, id, at(9000));
    expect(ended.spans.map(({ status }) => status)).toEqual([
      'cancelled',
      'cancelled',
      'cancelled',
      'ok',
    ]);
    const ids = ({ spans }) => spans.map(({ span_id }) => span_id);
    expect(ids(ended)).toEqual(ids(open));
    expect(new Set(ids(ended)).size).toBe(4);
  });
});

describe('the terminal', () => {
  test('shows parallel coders side by side, between the planner and the reviewer', async () => {
    const { team, task } = await handWrittenLogs();
    const { root } = await fanOut(task, 2);
    const lines = drawTimeline(await traceOf(team, root.id, at(0)), 35, false);
    expect(lines.slice(1, -1)).toEqual([
      'planner              │██          │',
      'coder part0          │  ████████  │',
      'coder part1          │  ████████  │',
      'reviewer             │          ██│',
    ]);
  });

  test('folds 100 jobs and 20,000 events into a screen, and keeps the one that failed', async () => {
    const { team, task } = await handWrittenLogs();
    const { root } = await fanOut(task, 100, 50);
    const trace = await traceOf(team, root.id, at(0));
    expect(trace.spend.model_calls).toBe(5002);
    trace.spans.find(({ job }) => job === 'part77').status = 'error';
    const tree = drawTree(outlineOf(trace.spans, false), 80, false).map(({ text }) => text);
    expect(tree.length).toBeLessThan(20);
    expect(tree.join('\n')).toMatch(/99 × coder task\n.*\[failed\] part77/);
    expect(drawTimeline(trace, 80, false).slice(-3, -1)).toEqual([
      expect.stringMatching(/^reviewer/),
      'and 84 more lanes',
    ]);
    expect(outlineOf(trace.spans, true)).toHaveLength(trace.spans.length);
  });

  test('keeps any text within its columns, without control codes', () => {
    const pieces = ['a', ' ', '\n', '\t', '\r', '\x1b[2J', '\x9b', '\u202e', '中', '😀'];
    const columns = (line) => [...line].length + (line.match(/[中😀]/gu)?.length ?? 0);
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 60 });
    fc.assert(
      fc.property(text, fc.integer({ min: 2, max: 30 }), (given, width) => {
        for (const line of [shorten(given, width), ...wrap(given, width)]) {
          expect(columns(line)).toBeLessThanOrEqual(width);
          expect(line).not.toMatch(/[\p{Cc}\p{Cs}\u202e]/u);
        }
        expect(columns(padded(given, width))).toBe(width);
        expect(
          wrap(given, width)
            .join('')
            .match(/[中😀]/gu),
        ).toEqual(given.match(/[中😀]/gu));
      }),
    );
  });
});

describe('usage', () => {
  async function twoDaysOfWork() {
    const { team, task } = await handWrittenLogs();
    const root = await task('aa', 0, { user: 'ann' });
    await root.add(0, reply('planner', 1, { cache_read_tokens: 300 }));
    const child = await task('bb', DAY, { user: 'ann', parent_id: root.id });
    await child.add(
      DAY,
      reply('coder', 1),
      reply('coder', 1, { model: 'local/x', cost_usd: null }),
    );
    await (await task('cc', DAY + 1, { user: 'bob' })).add(
      DAY + 1,
      reply('coder', 1, { cost_usd: 2 }),
    );
    await (await task('dd', DAY, { teamId: 'other' })).add(DAY, reply('coder', 1));
    return async (request) =>
      UsageReport.parse(await usageOf(team, { since: '7d', limit: 50, ...request }, START + DAY));
  }
  const costs = ({ rows }) =>
    rows.map((row) => `${row.key} ${row.model_calls} ${describeKnownCost(row)}`);

  test.each([
    ['day', ['2030-03-11 3 $2.25+', '2030-03-10 1 $0.2500']],
    ['model', ['lab/model 3 $2.50', 'local/x 1 unknown']],
    ['agent', ['coder 3 $2.25+', 'planner 1 $0.2500']],
    ['user', ['bob 1 $2.00', 'ann 3 $0.5000+']],
    ['task', ['cc00000000000000 1 $2.00', 'aa00000000000000 3 $0.5000+']],
  ])("by %s adds up to the team's total, and an unknown price is never 0", async (by, rows) => {
    const report = await (await twoDaysOfWork())({ by });
    expect(costs(report)).toEqual(rows);
    const cost = { usage: { cost_usd: null }, known_cost_usd: 2.5, unpriced_calls: 1 };
    expect(report.total).toMatchObject({ model_calls: 4, ...cost, cache_share: 3 / 7 });
  });

  test("leaves out a task's calls from before the period, and keeps the total past the limit", async () => {
    const usage = await twoDaysOfWork();
    expect(costs(await usage({ by: 'task', since: '1d' }))[1]).toBe('aa00000000000000 2 $0.2500+');
    const limited = await usage({ by: 'task', since: '2030-03-11', limit: 1 });
    expect(limited).toMatchObject({ rows: [{ model_calls: 1 }], total: { model_calls: 3 } });
  });
});

test("metrics are one team's, and no flood of names makes them grow", async () => {
  const { store, task } = await handWrittenLogs();
  const faults = [];
  const tools = new ToolRegistry(BUILT_IN_TOOLS);
  const metrics = new Metrics({ store, tools, report: (error) => faults.push(error) });
  const { add } = await task('aa', 0);
  for (let index = 0; index < 300; index++) {
    await add(0, reply('coder', 1, { model: `lab/m${index}` }), toolCall(`made_up_${index}`, 1));
  }
  await (await task('bb', 0, { teamId: 'other' })).add(0, enter('code'), outage('spy', 1));

  const text = await metrics.scrape('team');
  expect(text.match(/^agency_model_calls_total/gm)).toHaveLength(51);
  expect(text).toContain('agency_model_calls_total{agent="coder",model="other"} 250\n');
  expect(text.match(/^agency_tool.*/gm)).toEqual([
    'agency_tool_calls_total{tool="other",status="ok"} 300',
  ]);
  expect(text).toContain('agency_queue_depth{priority="P1"} 1\n');
  expect(text).toContain('agency_tasks_running 0\n');
  expect(text).not.toContain('spy');
  expect(await metrics.scrape('other')).toContain(
    '{agent="spy",model="lab/model",failure="transient"} 1',
  );
  expect(faults).toEqual([]);
});

test('the share of traces that is sampled is the one asked for', () => {
  const ids = Array.from({ length: 20_000 }, (_, index) => sha256(String(index)).slice(0, 32));
  const share = (ratio) => ids.filter((id) => isSampled(id, ratio)).length / ids.length;
  expect(share(0.01)).toBeCloseTo(0.01, 2);
  expect([share(0), share(1)]).toEqual([0, 1]);
});
