import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recogniseIntent } from '../../src/orchestration/intent.ts';
import { onlyReads } from '../../src/protocol/intents.ts';

const TRACE = 'TypeError: x is undefined\n    at total (/app/src/bill.js:12:5)';
const DIFF = `diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-ok\n+ FAIL  src/a.test.js\n`;

const GOALS = {
  question: [
    'How does the queue pick the next task?',
    'where is the rate limit set',
    'What does parseConfig do, and who calls it?',
    'Why does this fail?',
    'Is the cache shared between teams?',
    'How do I run the tests?',
    'Can you explain the retry logic?',
    'Explain src/store/quota.ts. Do not change anything.',
    'Explain how the lexer and the parser work together',
    'Find all callers of settle',
    'Please tell me which files read the config',
    '这个函数是做什么的？',
    '为什么测试会失败？',
    '请解释一下队列的实现',
    '登录逻辑在哪里？',
    '这个项目用了哪些依赖？',
  ],
  summary: [
    'Summarize this repository',
    'Give me a short overview of the architecture.',
    'summarise the last ten commits',
    '总结一下这个项目',
  ],
  review: [
    'Review my changes',
    'review',
    'Review a.ts and b.ts for bugs, security and edge cases',
    'Please review src/auth.ts for security problems. Focus on tokens.',
    'Review this diff and tell me what is wrong',
    "Review the branch, but don't change anything.",
    '帮我审查一下这次的改动',
  ],
  debug: [
    'Debug the login flow',
    'Please investigate why the build is slow',
    'Diagnose the flaky test',
    `Why does this happen?\n${TRACE}`,
    'It crashes:\n```\nTraceback (most recent call last):\n  File "a.py", line 1, in <module>\n```',
    '排查一下内存泄漏',
  ],
  large_change: [
    'Rename Bill to Invoice across the codebase',
    'Migrate from Jest to Vitest',
    'Migrate the backend to TypeScript',
    'Refactor the storage and queue modules',
    'Add logging to a.ts, b.ts, c.ts, src/d.ts and e.ts.',
    'To do:\n1. Add a table\n2. Write the API\n3. Update the CLI\n4. Remove the flag\n5. Document it',
    '把整个项目从 JavaScript 迁移到 TypeScript',
    '重构存储模块',
  ],
  change: [
    '',
    'Fix the failing test',
    'Can you fix the date test?',
    'Why does this fail? Fix it',
    'why does this fail fix it',
    'Why does this fail, and can you fix it?',
    'Why is it slow? Speed it up.',
    'Review and fix',
    'Review and harden',
    'Review the parser and tighten the checks',
    'Review the parser and dedupe helpers',
    'Review my changes, fixing what you find',
    'Review the code and please fix any bugs?',
    'Review page crashes on load',
    'Review the comments on the PR and act on them',
    'Explain the flag in the README',
    'Summarize the changes in CHANGELOG.md',
    'How about a --json flag?',
    'Why not use a map here?',
    'Is it possible to add a dark mode?',
    'Are you able to rename this?',
    'When the list is empty, return null',
    'Do not crash on an empty file',
    'Why is the total wrong?\nI split 100 three ways and got 99.99. Is that rounding? Or a bug?',
    'Debug logging is too loud',
    'Fix the typo across the codebase',
    'Refactor the total function in the billing module',
    'Add a migration for the users table',
    'To reproduce:\n1. Create a\n2. Add b\n3. Set c\n4. Run d\n5. Delete e',
    '修复失败的测试',
    '为什么会失败？帮我修一下',
    '审查并修复这个文件',
    '解释一下这个函数，然后加注释',
    '能不能加一个导出按钮？',
  ],
};

test.each(Object.entries(GOALS).flatMap(([intent, goals]) => goals.map((goal) => [goal, intent])))(
  '%j is a %s',
  (goal, intent) => expect(recogniseIntent(goal)).toBe(intent),
);

test.each([
  ['Fix this', TRACE, 'debug'],
  ['Why does this fail?', 'ok 1 - adds\nnot ok 2 - splits', 'debug'],
  ['Summarize this', TRACE, 'summary'],
  ['Explain this error', TRACE, 'question'],
  ['Review this', DIFF, 'review'],
  ['Apply this', DIFF, 'change'],
  ['Implement this', 'On failure, show an error. No test may fail.', 'change'],
  ['Speed this up', '12 passed, 0 failed', 'change'],
])('%j with %j attached is a %s', (goal, attachment, intent) => {
  expect(recogniseIntent(goal, attachment)).toBe(intent);
});

test('a goal that goes on to ask for work is never only read', () => {
  const reading = fc.constantFrom(...GOALS.question, ...GOALS.summary, ...GOALS.review);
  const joint = fc.constantFrom('. ', '\n', ' and ', ', then ', '; ', ' - please ', '，然后');
  const work = fc.constantFrom(
    'fix it',
    'add a test',
    'inline the helper',
    'speed it up',
    '修复它',
  );
  fc.assert(
    fc.property(reading, joint, work, (...parts) => {
      expect(onlyReads(recogniseIntent(parts.join('')))).toBe(false);
    }),
    { numRuns: 1000 },
  );
});

test.each([' ', '\n', 'a', 'a.', '. ', 'please ', '在哪', '从', '`', '    at x:1', '- add '])(
  'a megabyte of %j is classed at once',
  (unit) => {
    const text = unit.repeat(1_000_000 / unit.length);
    const started = performance.now();
    for (const start of ['', 'migrate ', 'what ']) recogniseIntent(`${start + text}!`);
    expect(performance.now() - started).toBeLessThan(4000);
  },
);
