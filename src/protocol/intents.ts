const WRITING = ['change', 'large_change', 'debug'] as const;
const READING = ['question', 'summary', 'review'] as const;

/** What a task is for. It picks the pipeline in `auto`, and the model in a routing rule. */
export const INTENTS = [...WRITING, ...READING] as const;

export type Intent = (typeof INTENTS)[number];

export function onlyReads(intent: Intent): boolean {
  return READING.some((each) => each === intent);
}
