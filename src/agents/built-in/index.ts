import answerer from './answerer.yaml?raw';
import coder from './coder.yaml?raw';
import fixer from './fixer.yaml?raw';
import planner from './planner.yaml?raw';
import reviewer from './reviewer.yaml?raw';
import tester from './tester.yaml?raw';

/** The text of each definition, by id. */
export const BUILT_IN_AGENTS = new Map(
  Object.entries({ planner, coder, tester, fixer, reviewer, answerer }),
);
