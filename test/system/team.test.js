import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.js';
import { commitAll, freshLab, git, sharedLab, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { call, done, edit, read, shell, write } from '../support/scripted-model.js';
import {
  agentOf,
  approves,
  objects,
  pathOf,
  plans,
  promptsOf,
  requestsOf,
  says,
  team,
} from '../support/team.js';

const lab = sharedLab();
const change = (parts, options) => lab.run(team(parts), { pipeline: 'change', ...options });
const onePlan = plans({ id: 'only', goal: 'Do it.' });

describe.runIf(has('namespaces'))('the change pipeline', () => {
  test('plans, codes, tests and reviews, and each agent sees only its share', async () => {
    const files = {
      'sum.js': 'exports.add = (a, b) => a + b;\n',
      'notes.md': 'NOTES: add() adds.\n',
      ...testedBy("node -e \"console.log('TEST-OUTPUT', require('./sum').sum(1, 2))\""),
    };
    const task = await change(
      {
        planner: [
          call('code_search', { query: 'add' }),
          {
            text: `PLANNER-ASIDE\n${plans({ id: 'a', goal: 'STEP-GOAL', files: ['sum.js'] }).text}`,
          },
        ],
        coder: [
          edit('sum.js', 'add', 'sum'),
          { text: 'CODER-REPORT' },
          edit('notes.md', 'add()', 'sum()'),
          { text: 'Mended the notes.' },
        ],
        reviewer: [objects('notes.md', 'FINDING'), approves],
      },
      { files, goal: 'USER-GOAL' },
    );
    expect(pathOf(task)).toEqual([
      ...['plan done', 'code done', 'test passed', 'review request_changes'],
      ...['revise done', 'test passed', 'review approve'],
    ]);
    expect(task.file('notes.md')).toContain('sum()');
    expect(task.record).toMatchObject({
      verification: { verified: true },
      summary: 'CODER-REPORT\n\nMended the notes.',
    });

    const marks = [
      'USER-GOAL',
      'NOTES',
      'PLANNER-ASIDE',
      'STEP-GOAL',
      'CODER-REPORT',
      'FINDING',
      '+exports.sum',
      'passed.',
    ];
    const heardBy = (agent, turn) => {
      const { raw } = requestsOf(task.model, agent).at(turn);
      return marks.filter((mark) => raw.includes(mark));
    };
    expect(heardBy('planner', -1)).toEqual(['USER-GOAL', 'NOTES']);
    expect(heardBy('coder', 0)).toEqual(['USER-GOAL', 'STEP-GOAL']);
    expect(heardBy('reviewer', 0)).toEqual(['USER-GOAL', '+exports.sum', 'passed.']);
    expect(heardBy('coder', 2)).toContain('FINDING');
    expect(requestsOf(task.model, 'tester')).toEqual([]);
    expect(requestsOf(task.model, 'planner')[0].tools).not.toContain('edit_file');
    expect(promptsOf(task.model.requests.at(-1)).at(-1)).toMatch(
      /^Changed since(?!.*sum\.js).*\+NOTES: sum.*Mended the notes/s,
    );
    expect((await task.agency('receipt')).stdout).toMatch(/verdict:\s+`+\w*\s+Approved/);
    // Each is told a thing once.
    expect(
      promptsOf(task.model.requests.at(-1))
        .join()
        .match(/USER-GOAL/g),
    ).toHaveLength(1);
  });

  test('sends a broken fixture to the fixer, and runs the tests again', async () => {
    const task = await change(
      {
        planner: onePlan,
        coder: [write('name', 'new')],
        tester: { text: 'The fixture has the old name. {"verdict": "fixture"}' },
        fixer: [write('fixture', 'new')],
      },
      {
        files: { name: 'old', fixture: 'old', ...testedBy('diff name fixture') },
        goal: 'USER-GOAL',
      },
    );
    expect(pathOf(task).slice(2)).toEqual([
      'test failed',
      'diagnose fixture',
      'repair done',
      'test passed',
      'review approve',
    ]);
    const [tester, fixer] = ['tester', 'fixer'].map(
      (agent) => promptsOf(requestsOf(task.model, agent)[0])[0],
    );
    expect(tester).toMatch(/`diff name fixture` failed.*< new/s);
    expect(tester).not.toContain('USER-GOAL');
    expect(fixer).toContain('The fixture has the old name.');
  });

  test('fails if the tests keep failing, whatever the agents say', async () => {
    const task = await change(
      { planner: onePlan, coder: [write('bad', '')], tester: { text: 'All tests passed.' } },
      { files: testedBy('test ! -e bad') },
    );
    expect(task.record).toMatchObject({
      status: 'failed',
      summary: expect.stringContaining('Gave up after 3 rounds'),
    });
    expect(requestsOf(task.model, 'reviewer')).toEqual([]);
  });

  test("a reviewer's approval does not stand in for a person's", async () => {
    const files = { 'package.json': '{"scripts":{"test":"exit 1"}}' };
    const parts = { planner: onePlan, coder: [edit('package.json', 'exit 1', 'true')] };
    const task = await lab.submit(team(parts), { pipeline: 'change', files });
    expect(await task.question()).toMatchObject({ kind: 'checks' });
    await task.answer('rejected');
    expect((await task.finished()).record.status).toBe('failed');
  });
});

test('a reviewer who is never content hands over to a person', async () => {
  const parts = { planner: onePlan, reviewer: objects('f', 'Still wrong.') };
  const task = await lab.submit(team(parts), { pipeline: 'change' });
  expect(await task.question()).toMatchObject({
    kind: 'gate',
    reason: expect.stringContaining('Still wrong.'),
  });
  expect(requestsOf(task.model, 'reviewer')).toHaveLength(3);
  await task.answer('approved');
  expect((await task.finished()).record.status).toBe('succeeded');
});

test('the reviewer is shown no secret, and can read the rest of a long diff', async () => {
  const long = Array.from({ length: 9000 }, (_, i) => `line ${i}\n`).join('');
  const task = await change(
    {
      planner: onePlan,
      coder: [edit('.env', 'PORT=1', 'PORT=2'), write('long.txt', long)],
      reviewer: [
        (request) => call('read_log', { ref: /log\d+/.exec(request.raw)[0], pattern: 'line 8999' }),
        approves,
      ],
    },
    { files: { '.env': 'DB_PASSWORD=kq83hZ0pLm2vX\nPORT=1\n' } },
  );
  const { raw, results } = task.model.requests.at(-1);
  expect([raw.includes('+PORT=2'), raw.includes('kq83hZ0pLm2vX')]).toEqual([true, false]);
  expect(results[0]).toContain('+line 8999');
});

test("what one agent has read does not let another overwrite the user's change", async () => {
  const directory = lab.project({ f: 'first' });
  const userSaves = () => writeFiles(directory, { f: 'mine' }) && read('f');
  const task = await change(
    {
      planner: onePlan,
      coder: [read('f'), done, write('f', 'its')],
      reviewer: [userSaves, objects('f', 'Rewrite it.'), approves],
    },
    { directory },
  );
  expect([task.file('f'), task.results.at(-1).output]).toEqual([
    'mine',
    expect.stringContaining('Conflict'),
  ]);
});

describe('output that is not in its form', () => {
  test.each([
    ['no JSON', { text: 'First a, then b.' }, 'no JSON'],
    ['a cut', { text: '{"steps": [{"id": "a", "goal": "x"}, {"id' }, /cut|clos|end/],
    ['no steps', plans(), 'steps'],
    ['an unknown need', plans({ id: 'a', goal: 'x', after: ['z'] }), 'no step has the id "z"'],
    [
      'a circle',
      plans({ id: 'a', goal: 'x', after: ['b'] }, { id: 'b', goal: 'x', after: ['a'] }),
      'circle among: a, b',
    ],
    ['one id twice', plans({ id: 'a', goal: 'x' }, { id: 'a', goal: 'y' }), 'two steps'],
    [
      'an unknown agent',
      plans({ id: 'a', goal: 'x', agent: 'wizard' }),
      'use one of: coder, fixer',
    ],
  ])('goes back for repair: a plan with %s', async (_, reply, advice) => {
    const task = await change({ planner: [reply, onePlan] });
    expect(task.record.status).toBe('succeeded');
    expect(promptsOf(task.model.requests[1]).at(-1)).toMatch(advice);
  });

  test('goes to a person after three misses in a row, with what was written', async () => {
    const miss = says({ verdict: 'RAW-WORDS' });
    const reviewer = [miss, call('teleport', {}), miss, approves];
    const task = await lab.submit(team({ planner: onePlan, reviewer }), { pipeline: 'change' });
    expect(await task.question()).toMatchObject({
      kind: 'output',
      reason: expect.stringContaining('RAW-WORDS'),
    });
    expect((await task.call('task.get')).status).toBe('waiting_review');
    expect(requestsOf(task.model, 'reviewer')).toHaveLength(3);

    await task.agency('approve', '--note', 'Say approve.');
    expect((await task.finished()).record.status).toBe('succeeded');
    expect(promptsOf(task.model.requests.at(-1)).at(-1)).toBe('Say approve.');
  });

  test('asks nobody if a good reply comes between the misses', async () => {
    const miss = call('read_file', {});
    const task = await lab.run([miss, miss, read('.'), miss, miss]);
    expect(task.record.status).toBe('succeeded');
  });
});

describe.runIf(has('namespaces'))('the debug pipeline', () => {
  test("puts the failure in the coder's first request", async () => {
    const files = testedBy('test -e mended || { echo FAULT; exit 1; }');
    const task = await lab.run([write('mended', '')], { pipeline: 'debug', files });
    expect(pathOf(task)).toEqual(['reproduce failed', 'code done', 'test passed']);
    expect(promptsOf(task.model.requests[0])[0]).toMatch(/` failed\.\nFAULT/);
  });
});

describe.runIf(has('namespaces'))('the review pipeline', () => {
  const shownFor = async (directory, more) => {
    const task = await lab.run([approves], { pipeline: 'review', directory, ...more });
    expect(task.record).toMatchObject({ status: 'succeeded', has_changes: false });
    return promptsOf(task.model.requests[0])[0];
  };

  test('takes the branch with its uncommitted work, or else the last commit', async () => {
    const directory = commitAll(lab.project({ f: 'one\n' }));
    git(directory, 'branch', '-M', 'main');
    const commit = (text) => git(writeFiles(directory, { f: text }), 'commit', '-am', text);
    commit('two\n');
    expect(await shownFor(directory)).toContain('-one\n+two');
    git(directory, 'switch', '-c', 'topic');
    commit('three\n');
    commit('four\n');
    expect(await shownFor(directory)).toContain('-two\n+four');
    writeFiles(directory, { f: 'five\n', added: '', '.agency/config.yaml': '' });
    expect(await shownFor(directory)).toMatch(
      /\(two\).*:\n- four\n- three\nNew, and not shown: added\ndiff.*-two\n\+five/s,
    );
    expect(await shownFor(directory, { goal: 'Review the last commit' })).toContain(
      '-three\n+four',
    );
    expect(await shownFor(lab.project())).toContain('there is no diff');
  });

  test('takes a piped diff, and tells the reviewer of failing tests without asking anyone', async () => {
    const attachment = 'diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+PIPED\n';
    const shown = await shownFor(lab.project(testedBy('echo FAULT | tee report; false')), {
      attachment,
    });
    expect(shown).toMatch(/failed\.\nFAULT.*\+PIPED/s);
  });

  test('fails if it may not look for the diff', async () => {
    const task = await lab.run([approves], { pipeline: 'review', role: 'reader' });
    expect([task.record.status, task.model.requests]).toEqual(['failed', []]);
  });

  test('prints the findings, and not their JSON', async () => {
    const own = freshLab();
    await own.useModel([objects('f', 'It leaks.')]);
    const cwd = writeFiles(commitAll(own.project({ f: 'a\n' })), { f: 'b\n' });
    expect(await own.agency(['run', 'Review my changes'], { cwd })).toMatchObject({
      code: 0,
      stdout: 'Changes are requested:\n- f:1: It leaks.\n',
    });
  });
});

describe('auto', () => {
  test.each([
    ['Fix the failing date test', {}, 'solo', 'executor', 'coder'],
    ['Where are retries handled?', {}, 'ask', 'reader', 'answerer'],
    ['Rename fetchUser to getUser across the codebase', {}, 'change', 'executor', 'planner'],
    ['Debug the crash at start', {}, 'debug', 'executor', 'coder'],
    ['Fix the failing date test', { role: 'reader' }, 'ask', 'reader', 'answerer'],
    ['Rename it across the codebase', { agent: 'fixer' }, 'solo', 'executor', 'fixer'],
  ])('for "%s" %j picks %s, with no call of its own', async (goal, more, pipeline, role, first) => {
    const task = await lab.run(team({ planner: onePlan }), { pipeline: undefined, goal, ...more });
    expect(task.record).toMatchObject({ pipeline, role, status: 'succeeded' });
    expect(agentOf(task.model.requests[0])).toBe(first);
  });
});

test.each([
  ['one call', [read('.')], 8],
  ['two calls by turns', [read('.'), read('f')], 8],
  ['an edit and its reverse', [edit('f', 'a', 'b'), edit('f', 'b', 'a')], 8],
  ...(has('namespaces')
    ? [['a test that prints its time', [shell('echo took $RANDOM ms')], 8]]
    : []),
])('a coder that repeats %s is stopped', async (_, round, calls) => {
  const task = await lab.run(Array(20).fill(round).flat(), { files: { f: 'a' } });
  expect(task.record).toMatchObject({
    summary: expect.stringContaining('No progress'),
    model_calls: calls,
  });
});
