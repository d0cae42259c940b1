import { describe, expect, test } from 'vitest';
import { builtInPrograms } from '../../src/tools/policy/programs.ts';
import { outcome } from '../support/policy-scene.js';

const programs = [...new Set([...builtInPrograms().values()].map((load) => load()))];

test('each program is described once, and found by its name', () => {
  expect(programs.flatMap((program) => program.programs)).toEqual([...builtInPrograms().keys()]);
});

describe.each(programs.map((program) => [program.programs[0], program]))('%s', (_, program) => {
  test('each rule does what its examples say', () => {
    for (const { examples = {} } of program.rules) {
      const commands = Object.keys(examples);
      expect(commands).not.toEqual([]);
      expect(Object.fromEntries(commands.map((each) => [each, outcome(each)]))).toEqual(examples);
    }
  });
});
