export const MIN_SECRET_LENGTH = 8;
/** From this length on, even a value made of words is unlikely to turn up by chance. */
const UNIQUE_LENGTH = 16;

const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const TEMPLATE =
  /\$[{(]|\{\{|#\{|%\(|^\$[A-Za-z_]+\d?$|^\$[A-Z_\d]+$|^%\w+%?$|^[<{[].*[>}\]]$|\{\w*\}/;
const SAMPLE =
  /x{5}|\*{3}|\.{3}|example|change[-_]?me|placeholder|redacted|^(?:your|my|dummy|fake)[-_ ]/i;
const LOCATION = /^(?:[.~]{0,2}\/[\w.-]+[/.]|[a-z][a-z\d+]*:\/\/|[A-Z]:\\|-----)/;

/** Whether letters, capitals and digits take turns faster than they do in words. */
export function looksRandom(value: string): boolean {
  if (value.length < 12) return false;
  const pieces = value.slice(0, 200).match(PIECES) ?? [];
  const numbers = pieces.filter((piece) => /^\d/.test(piece)).length;
  if (numbers === pieces.length) return false;
  return numbers >= 4 || (pieces.length >= 6 && pieces.join('').length < pieces.length * 2.6);
}

/** Such a key may start with a slash or a plus, like a path or a sum. */
export function looksEncoded(value: string): boolean {
  return /^[A-Za-z\d+/]{32,}=*$/.test(value) && /[A-Z]/.test(value) && looksRandom(value);
}

function isLocation(value: string): boolean {
  return LOCATION.test(value) && !looksEncoded(value);
}

/** What people type when a form demands a digit or a symbol. */
export function looksChosen(value: string): boolean {
  return value.length >= MIN_SECRET_LENGTH && /[a-z]/i.test(value) && /[\d!@#$%^&*]/.test(value);
}

/** It shows where a secret goes or is kept, and is none itself. */
export function isStandIn(value: string): boolean {
  return TEMPLATE.test(value) || SAMPLE.test(value) || isLocation(value);
}

/** Whether it can be masked wherever it turns up. "postgres" and "us-east-1" cannot. */
export function isDistinctive(value: string): boolean {
  if (isLocation(value)) return false;
  if (value.length >= UNIQUE_LENGTH) return true;
  return looksChosen(value) && !/^[a-z]+(?:[-_.][a-z]+)*[-_.]?\d[\d.]?\d?$/.test(value);
}
