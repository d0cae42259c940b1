import answerer from './answerer.yaml?raw';
import coder from './coder.yaml?raw';

/** The text of each definition, by id. */
export const BUILT_IN_AGENTS = new Map(Object.entries({ coder, answerer }));
