import { describe, expect, onTestFinished, test } from 'vitest';
import { builtInPrograms } from '../../src/tools/policy/programs.ts';
import { judge, outcome } from '../support/policy-scene.js';

const programs = [...new Set([...builtInPrograms().values()].map((load) => load()))];

test('each program is described once, and found by its name', () => {
  expect(programs.flatMap((program) => program.programs)).toEqual([...builtInPrograms().keys()]);
});

describe.each(programs.map((program) => [program.programs[0], program]))('%s', (_, program) => {
  const { rules } = program;

  test('each rule does what its examples say', () => {
    for (const { examples } of rules) {
      const found = Object.keys(examples).map((command) => [command, outcome(command)]);
      expect(Object.fromEntries(found)).toEqual(examples);
    }
  });

  test('each rule has an example that it decides itself', () => {
    onTestFinished(() => Object.assign(program, { rules }));
    for (const [at, { examples }] of rules.entries()) {
      const judgedByFirst = (count) => {
        program.rules = rules.slice(0, count);
        return Object.keys(examples).map((command) => judge(command));
      };
      expect(judgedByFirst(at + 1), Object.keys(examples)[0]).not.toEqual(judgedByFirst(at));
    }
  });
});
