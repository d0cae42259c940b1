const COURTESY =
  /^(?:(?:please|kindly|hi|hey|(?:can|could|would|will) you|i(?: want| need| would like|'d like)(?: you to)?)\b[\s,]*|请问?|麻烦你?|帮我)+/i;
const HAND_OVER = '(?:(?:give|show|write|provide|produce)(?: me| us)? )?(?:an? )?';

/** Ways to open a request for the same kind of answer. */
const KINDS = Object.entries({
  summary: `summari[sz]e|sum up|${HAND_OVER}(?:summary|overview|recap|rundown) of`,
  explanation: `explain|describe|${HAND_OVER}(?:explanation|description) of`,
  list: `${HAND_OVER}list(?: of)?|enumerate`,
}).map(([kind, forms]) => ({ kind, opening: new RegExp(`^(?:${forms}) `, 'i') }));

const ENDING = /(?:,? (?:please|thanks))?[.?!。？！]?$/;
const THE_PROJECT = /\b(?:this|the|our) (?:project|repo|repository|codebase)$/;

/**
 * What a request asks, apart from how it is put. Names, numbers, negations and the order of words
 * all stay: nearness of embeddings would take "the oldest" for "the newest".
 */
export function gistOf(goal: string): string {
  const request = goal.trim().replace(/\s+/g, ' ').replace(COURTESY, '').replace(ENDING, '');
  const { kind = '', opening = '' } = KINDS.find((each) => each.opening.test(request)) ?? {};
  // A capital in mid-sentence marks a name.
  const subject = request
    .replace(/^[A-Z](?=[a-z]+ )/, (first) => first.toLowerCase())
    .replace(opening, '');
  return `${kind}: ${subject.replace(THE_PROJECT, 'the project').replace(/(?<=^| )the /g, '')}`;
}
