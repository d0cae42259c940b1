import ask from './ask.yaml?raw';
import auto from './auto.yaml?raw';
import change from './change.yaml?raw';
import debug from './debug.yaml?raw';
import review from './review.yaml?raw';
import solo from './solo.yaml?raw';

/** The text of each definition, by id. */
export const BUILT_IN_PIPELINES = new Map(
  Object.entries({ auto, solo, change, debug, review, ask }),
);
