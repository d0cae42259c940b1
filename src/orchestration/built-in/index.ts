import ask from './ask.yaml?raw';
import solo from './solo.yaml?raw';

/** The text of each definition, by id. */
export const BUILT_IN_PIPELINES = new Map(Object.entries({ solo, ask }));
