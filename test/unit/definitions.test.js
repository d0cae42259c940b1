import { join } from 'node:path';
import { expect, test } from 'vitest';
import { localHome } from '../../src/protocol/local-home.ts';
import { definitionsFor, listDefinitions } from '../../src/server/definitions.ts';
import { scratchFolder } from '../support/scratch.js';

const shelvesWith = (files) => {
  const root = scratchFolder(files);
  return definitionsFor(root, localHome(join(root, 'home')));
};
const steps = (...lines) =>
  ['id: p', 'summary: s', 'steps:', ...lines.map((line) => `  ${line}`)].join('\n');
const last = 'z: { agent: coder, next: { done: succeed } }';

test('the built-in definitions are sound', () => {
  const root = scratchFolder();
  const { agents, pipelines } = listDefinitions(root, localHome(root));
  expect([...agents, ...pipelines].filter(({ problem }) => problem)).toEqual([]);
  expect([agents.length, pipelines.length]).toEqual([6, 6]);
});

test.each([
  [
    steps('a: { agent: coder, next: { done: b } }'),
    ':4: steps.a.next.done: there is no step "b"; use one of: a, succeed, fail',
  ],
  [
    steps(last, 'a: { agent: codr, next: { done: z } }'),
    ':5: steps.a.agent: there is no agent "codr"',
  ],
  [
    steps('a:', '  agent: coder', '  max_round: 3', '  next: { done: succeed }'),
    ':6: steps.a.max_round: unknown key; use one of: agent,',
  ],
  [steps('a:', '  check: test', '  next: { passed: succeed }'), ':5: steps.a.check:'],
  [steps('a: { agent: coder }'), ':4: steps.a.next: write it as { OUTCOME: STEP }'],
  [
    steps('a: { agent: coder, run: make, next: { done: succeed } }'),
    'does not go with the other keys',
  ],
  [
    steps('a: { agent: reviewer, next: { done: succeed } }'),
    'use one of: approve, request_changes',
  ],
  [`\`\`\`yaml\n${steps(last)}`, 'remove the Markdown fence'],
  ['id:\u00a0p\nsummary: s', 'no-break space'],
  ['id: p\nsummary: a: b', ':2: Nested mappings are not allowed in compact mappings; put'],
  [`${steps(last)}\nstart: a`, ':5: start: there is no step "a"'],
  [`${steps(last)}\nstarts: z`, ':5: starts: unknown key; use one of: id,'],
  [steps('a: { agent: coder, inputs: [dif], next: { done: succeed } }'), 'there is no input "dif"'],
  [
    steps('a: { agent: reviewer, next: { approve: succeed } }'),
    'say where "request_changes" leads',
  ],
  [
    steps('a: { agent: coder, next: { done: succeed, passed: fail } }'),
    'no outcome "passed"; use one of: done',
  ],
  [steps('a: { agent: [coder, reviewer], next: { done: succeed } }'), 'the same verdicts'],
  [steps('a: { agent: coder, plan: {}, next: { done: succeed } }'), 'no step makes a plan'],
  [
    steps(last, 'b: { agent: coder, next: { done: z } }'),
    ':5: steps.b: no outcome leads to this step',
  ],
  [steps('a: { agent: coder, next: { done: fail } }'), 'nothing leads to "succeed"'],
  [steps('diff: { agent: coder, next: { done: succeed } }'), 'rename it'],
  [steps('a: { parallel: {}, next: { done: succeed } }'), 'at least one branch'],
  [
    steps(
      'a: { agent: coder, next: { done: b } }',
      'b: { check: tests, next: { passed: succeed, failed: a } }',
    ),
    ':5: steps.b.next.failed: the loop a → b → a has no bound',
  ],
  [
    steps('a: { agent: coder, max_rounds: 2, next: { done: succeed, exhausted: a } }'),
    'the loop a → a has no bound',
  ],
  [steps(last).replace('id: p', 'id: q'), ':1: id: make it "p"'],
  ['id: p\nsummary: s\nchoose: []\notherwise: p', ':4: otherwise: there is no pipeline "p"'],
  ['', 'p.yaml:1: id: it is missing'],
])('a pipeline is refused: %s', (text, message) => {
  expect(() => shelvesWith({ '.agency/pipelines/p.yaml': text }).pipelines.get('p')).toThrow(
    message,
  );
});

test.each([
  ['tools: [read_file,\n  apply_changes]', ':4: tools.1: there is no tool "apply_changes"'],
  ['output: report', ':3: output: use plan, review, or a schema'],
  ['output: { properties: {} }', 'use plan, review, or a schema'],
  [
    'output:\n  type: object\n  properties:\n    a: { pattern: "(a+)+" }',
    ':6: output.properties.a.pattern: unknown key; use one of: type,',
  ],
  ['limits: { concurrency: 0 }', ':3: limits.concurrency:'],
])('an agent is refused: %s', (text, message) => {
  const { agents } = shelvesWith({ '.agency/agents/a.yaml': `id: a\nsummary: s\n${text}` });
  expect(() => agents.get('a')).toThrow(message);
});

test('two files for one id are refused', () => {
  const { agents } = shelvesWith({ '.agency/agents/a.yaml': '', '.agency/agents/A.yml': '' });
  expect(() => agents.get('a')).toThrow('Keep one.');
});
