import fc from 'fast-check';
import { expect, test } from 'vitest';
import { callsOf } from '../../src/protocol/parts.ts';
import { isLastEvent } from '../../src/protocol/task-record.ts';
import { simulate } from '../support/simulation.js';

const runs = fc
  .sample(
    fc.tuple(
      fc.constantFrom('solo', 'change', 'change', 'debug'),
      // Unbiased, since small numbers would make the world cooperate too often.
      fc.noBias(fc.array(fc.nat(1319), { maxLength: 300, size: 'max' })),
    ),
    400,
  )
  .map(([pipeline, choices]) => simulate(pipeline, choices));

test('a task ends once, with its last event, after all of its children', () => {
  for (const { events, of } of runs) {
    expect(events.filter(isLastEvent)).toEqual([events.at(-1)]);
    expect(of('child.finished')).toHaveLength(of('child.started').length);
  }
});

test('every call gets exactly one result, and acts at most once', () => {
  for (const { of, effects } of runs) {
    const calls = of('message.completed', 'call.requested').flatMap(
      (event) => event.call ?? callsOf(event.content),
    );
    expect(of('tool.executed').map(({ call_id }) => call_id)).toEqual(calls.map(({ id }) => id));
    expect(new Set(effects).size).toBe(effects.length);
  }
});

test('work is verified only if a check exited with 0 after the last change', () => {
  for (const { of, record } of runs.filter(({ record }) => record.status === 'succeeded')) {
    const last = of('tool.executed', 'child.finished').findLast(
      ({ call_id, changes, changed }) =>
        call_id?.startsWith('check') || (changes ?? changed)?.length,
    );
    const checked = Boolean(last.call_id?.startsWith('check') && last.exit_code === 0);
    const { verified, detail } = record.verification;
    expect(verified).toBe(checked && !detail.includes('weakened'));
    if (!verified)
      expect(of('human.approval.required').map(({ kind }) => kind)).toContain('checks');
  }
});

test('a job starts after those that it needs, and beside none that shares a file', () => {
  for (const { events } of runs) {
    const running = new Map();
    const done = new Set();
    for (const { type, child_id, job, status } of events) {
      if (type === 'step.finished') done.clear();
      if (status === 'succeeded' && running.has(child_id)) done.add(running.get(child_id).id);
      if (type === 'child.finished') running.delete(child_id);
      if (!job) continue;
      const taken = [...running.values()].flatMap(({ files }) => files);
      expect(job.files.filter((file) => taken.includes(file))).toEqual([]);
      expect([job.after.every((id) => done.has(id)), done.has(job.id)]).toEqual([true, false]);
      running.set(child_id, job);
    }
  }
});

test('a shared plan is done only when each of its steps has succeeded', () => {
  for (const { events } of runs) {
    let [planned, succeeded] = [0, 0];
    const jobs = new Set(events.flatMap(({ job, child_id }) => (job ? child_id : [])));
    for (const { plan, status, child_id, step, outcome } of events) {
      if (plan) [planned, succeeded] = [plan.length, 0];
      if (status === 'succeeded' && jobs.has(child_id)) succeeded++;
      if (step === 'code' && outcome === 'done' && planned > 4) expect(succeeded).toBe(planned);
    }
  }
});

test('after a cancel nothing more is started, and the task ends as cancelled', () => {
  for (const { events, record } of runs) {
    const at = events.findIndex(
      ({ type, status }) => type === 'task.stopping' && status === 'cancelled',
    );
    expect(record.status === 'cancelled').toBe(at >= 0);
    const after = at < 0 ? [] : events.slice(at + 1, -1);
    expect(
      after.filter(({ type }) => type !== 'tool.executed' && type !== 'child.finished'),
    ).toEqual([]);
  }
});

test('the simulation reaches every ending, outcome and question', () => {
  const seen = runs.flatMap(({ record, events }) => [
    `${record.status} ${record.verification?.verified ?? ''}`.trim(),
    ...events.flatMap(({ step, outcome, kind }) => kind ?? (step && outcome) ?? []),
  ]);
  expect(seen).toEqual(
    expect.arrayContaining([
      ...['cancelled', 'failed', 'succeeded false', 'succeeded true'],
      ...['replan', 'fixture', 'request_changes', 'old_failures', 'weakened', 'output', 'outage'],
    ]),
  );
});
