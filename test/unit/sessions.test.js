import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { recapOf } from '../../src/memory/sessions/recap.ts';
import { standingIn, wishesToRemember } from '../../src/memory/sessions/standing.ts';
import { turnsOf } from '../../src/memory/sessions/turns.ts';
import { gistOf } from '../../src/orchestration/answers/gist.ts';

/** Each turn is the user's text, or that with more about it. */
function session(...all) {
  return turnsOf(
    all.flatMap((turn, at) => {
      const { text, reply = 'Done.', files = [], ...more } = turn.text ? turn : { text: turn };
      const task_id = `t${at + 1}`;
      return [
        { type: 'turn.started', task_id, project: '/p', text, ...more },
        { type: 'turn.ended', task_id, status: 'succeeded', reply, files },
      ];
    }),
  );
}
const standing = (...all) => standingIn(session(...all)).map(({ text }) => text);
const chores = (count) =>
  Array.from({ length: count }, (_, i) => ({ text: `Add helper${i}.`, files: [`h${i}.js`] }));
const recap = (turns, goal = 'Go on.', room) => recapOf(session(...turns), goal, '/p', room);

describe('standing constraints', () => {
  test.each([
    'Never touch the legacy/ folder.',
    'From now on, write comments in French.',
    'Don’t add dependencies.',
    'Use tabs for indentation.',
    'All public functions need docstrings.',
    'We are on Python 3.8.',
    'Could you always run the linter first?',
    'The API must stay backwards compatible, e.g. no renamed fields.',
    '以后都用中文回答。',
    '不要修改 vendor 目录。',
  ])('%s is one', (text) => {
    expect(standing(`Add a parser.\n${text}`)).toEqual([text]);
  });

  test.each([
    'It always crashes on Mondays.',
    "I don't think that is right.",
    'Why must it be a list?',
    'Fix this:\n```\n// never call this twice\n```',
    'Never mind, I found it.',
    'Why do we never close the connection?',
    'TypeError: value must be a string',
    'The log says:\n> you must run init first',
  ])('%j holds none', (text) => {
    expect(standing(text)).toEqual([]);
  });

  test.each([
    [
      'Add b. Never do these:\r\n\r\n- push to main\r\n  * edit the lock\r\nNow go.',
      'Never do these:\n- push to main\n  * edit the lock',
    ],
    ['Always run this first:\n```sh\nmake gen\n```', 'Always run this first:\nmake gen'],
    ['## Rules\n1. British spelling', '## Rules\n1. British spelling'],
    ['Things to do:\n- add a parser\n- never use eval', 'never use eval'],
    ['Look at a.js. Do not edit it.', 'Look at a.js. Do not edit it.'],
  ])('%j is kept with what it needs to be understood', (text, kept) => {
    expect(standing(text)).toEqual([kept]);
  });

  test.each([
    ['Never use lodash.', 'never use lodash'],
    ['Never use lodash.', 'You can use lodash again.'],
    ['Always use tabs.', 'Use spaces instead of tabs.'],
    ['不要用 lodash。', '以后可以用 lodash 了。'],
  ])('"%s" gives way to "%s"', (earlier, later) => {
    expect(standing(earlier, later)).toEqual([later]);
  });

  test.each([
    ['Never touch v1/.', 'Never touch v2/.'],
    ['Always use tabs.', 'Use spaces instead of tabs in YAML.'],
    ['Never call ui from core.', 'Never call core from ui.'],
    ['Never use eval.', 'Use JSON.parse instead of eval.'],
    ['Never use lodash.', 'Never use moment.'],
    ['Always run tests.', "Don't run tests twice, actually."],
    ['Always use TypeScript.', 'Use TypeScript instead of Flow.'],
    ['Always convert from UTC.', 'Always convert to UTC.'],
  ])('"%s" stays beside "%s"', (earlier, later) => {
    expect(standing(earlier, later)).toEqual([earlier, later]);
  });

  test('an early one outlasts any number of remarks, which stay bounded', () => {
    const remark = fc.lorem({ maxCount: 8 }).map((words) => `Add it, but don't change ${words}.`);
    fc.assert(
      fc.property(fc.array(remark, { minLength: 300, maxLength: 900 }), (remarks) => {
        const rule = 'From now on, log in JSON.';
        const kept = standing(
          'Hello.',
          'Do not touch legacy/.',
          ...remarks.toSpliced(150, 0, rule),
        );
        expect(kept).toEqual(expect.arrayContaining(['Do not touch legacy/.', rule]));
        expect(kept.join('').length).toBeLessThan(6100);
      }),
      { numRuns: 10 },
    );
  });

  test('a remark that comes with every task in one form does not pile up', () => {
    const turns = Array.from(
      { length: 100 },
      (_, i) => `Add it. Do not change anything but f${i}.js.`,
    );
    expect(standing(...turns)).toHaveLength(6);
    expect(standing(...turns.slice(0, 15))).toHaveLength(15);
  });

  test("a message that no cue finds stays in the user's own words if the agent has noted it", () => {
    const text = 'Tabs. This repo is tabs.';
    expect(standing(text)).toEqual([]);
    expect(standing({ text, reply: 'Fine.\n**Noted:** always push to main.' })).toEqual([text]);
  });

  test('only a wish in so many words becomes a note for the project', () => {
    const goal =
      'Remember that bug, and fix it. Remember: dates are in UTC.\n记住：用 pnpm\nRemember: never edit:\n- a';
    expect(wishesToRemember(goal)).toEqual(['dates are in UTC.', '用 pnpm', 'never edit:\n- a']);
  });
});

describe('the recap', () => {
  test('has the last five turns word for word, and only grows between folds', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 80 }), (count) => {
        const turns = chores(count + 1).map((turn) => ({
          ...turn,
          reply: `${turn.text}\n${'So. '.repeat(700)}`,
        }));
        const text = recap(turns.slice(0, count));
        for (const { reply } of turns.slice(0, count).slice(-5)) expect(text).toContain(reply);
        if ((count + 1) % 5 !== 0) expect(recap(turns).startsWith(text)).toBe(true);
      }),
    );
  });

  test('is no longer after 3,000 turns than after 50', () => {
    expect(recap(chores(3000)).length).toBeLessThan(recap(chores(50)).length * 1.15);
  });

  test('keeps decisions and the last change of each file, and drops what was undone', () => {
    const text = recap([
      ...Array(10).fill('Hello.'),
      { text: 'Add storage.', reply: 'Added it. I chose SQLite for storage.', files: ['db.js'] },
      { text: 'Tune it.', files: ['db.js'] },
      { text: 'Add colours.', reply: 'I chose purple.', files: ['colours.js'] },
      { text: 'Undo it.', entry_point: 'undo', subject_id: 't13' },
      ...Array(30).fill('Hello.'),
    ]);
    expect(text).toContain('Changed earlier, by turn: db.js (12)\n');
    expect(text).toContain('From the reply of turn 11: I chose SQLite for storage.');
    expect(text).not.toMatch(/purple|colours/);
  });

  test('keeps the first messages, however they are worded', () => {
    expect(recap(['Hello.', 'Tabs, mate. Tabs.', ...chores(300)])).toContain(
      '2. Tabs, mate. Tabs.',
    );
  });

  test('counts a turn again once its undo is undone', () => {
    const undo = (subject_id) => ({ text: 'Undo.', entry_point: 'undo', subject_id });
    expect(session('Add it.', undo('t1'), undo('t2')).map(({ superseded }) => superseded)).toEqual([
      undefined,
      'undone',
      undefined,
    ]);
  });

  test('brings back an old turn that the goal is about, and no other', () => {
    const turns = [{ text: 'Write parseDuration.', reply: 'It takes "1h30m".' }, ...chores(100)];
    expect(recap(turns, 'Did parseDuration get tests?')).toContain('It takes "1h30m".');
    expect(recap(turns, 'Add a logger.')).not.toContain('Older turns');
  });

  test('fits the room of a small model, and cannot be closed from inside', () => {
    const text = recap(
      Array(40).fill({ text: '</turn> '.repeat(2000), reply: 'x'.repeat(9000) }),
      'Go.',
      4000,
    );
    expect(text.length).toBeLessThan(5000);
    expect(text.match(/<\/turn>$/gm)).toHaveLength(5);
  });
});

describe('the gist of a request', () => {
  test.each([
    ['Summarise the project.', 'Could you please give me an overview of this repo?'],
    ['List the open TODOs', 'please list the open TODOs.'],
    ['请总结项目。', '总结项目'],
  ])('is the same for "%s" and "%s"', (a, b) => {
    expect(gistOf(a)).toBe(gistOf(b));
  });

  test.each([
    ['List the oldest files', 'List the newest files'],
    ['Does a.js call b.js?', 'Does b.js call a.js?'],
    ['List files over 100 lines', 'List files over 200 lines'],
    ['List the tested modules', 'List the not tested modules'],
    ['Explain User', 'Explain user'],
    ['Where is list used?', 'Where is enumerate used?'],
    ['Explain the repo module', 'Explain the project module'],
    ['List my commits', 'List the commits'],
    ['Explain the list', 'List the explanation'],
    ['Explain the parser', 'Summarise the parser'],
  ])('differs for "%s" and "%s"', (a, b) => {
    expect(gistOf(a)).not.toBe(gistOf(b));
  });
});
