export const MIN_SECRET_LENGTH = 8;
/** From this length on, even a value made of words is unlikely to turn up by chance. */
const UNIQUE_LENGTH = 16;

const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const TEMPLATE =
  /\$[{(]|\{\{|#\{|%\(|^\$[A-Za-z_]+\d?$|^\$[A-Z_\d]+$|^%\w+%?$|^[<{[].*[>}\]]$|\{\w*\}/;
const SAMPLE =
  /x{5}|\*{3}|\.{3}|example|change[-_]?me|placeholder|redacted|^(?:your|dummy|fake)[-_ ]/i;
/** What source code gives a secret's name to: a test's value, a version, a date, a selector. */
const HARMLESS =
  /^(?:my[-_ ]|(?:test|password|secret){1,2}[-_]?\d{0,6}$|[\^~v]?\d+\.\d+\.\d+|\d{4}-\d\d-\d\d(?:T|$)|#[a-z]+(?:[-_A-Z][a-z]+)*$)/;
const CONSTANT = /^[A-Z]+(?:_[A-Z]+)+(?:_V?\d+)?$/;
const LOCATION = /^(?:[.~]{0,2}\/[\w.-]+[/.]|[a-z][a-z\d+]*:\/\/|[A-Z]:\\|-----)/;

/** Whether letters, capitals and digits take turns faster than they do in words. */
export function looksRandom(value: string): boolean {
  if (value.length < 12) return false;
  if (encodesText(value)) return true;
  const pieces = value.slice(0, 200).match(PIECES) ?? [];
  const numbers = pieces.filter((piece) => /^\d/.test(piece)).length;
  if (numbers === pieces.length) return false;
  return numbers >= 4 || (pieces.length >= 6 && pieces.join('').length < pieces.length * 2.6);
}

/** As `user:password` does, in base64. */
function encodesText(value: string): boolean {
  return (
    /^[A-Za-z\d+/]{16,}={0,2}$/.test(value) &&
    /^[ -~\n]+$/.test(Buffer.from(value, 'base64').toString('latin1'))
  );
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

/** Outside the files that are made for secrets, more values are given the benefit of the doubt. */
export function isSample(value: string): boolean {
  return isStandIn(value) || HARMLESS.test(value) || CONSTANT.test(value);
}

/** Whether it can be masked wherever it turns up. "postgres" and "us-east-1" cannot. */
export function isDistinctive(value: string): boolean {
  if (isLocation(value)) return false;
  if (value.length >= UNIQUE_LENGTH) return true;
  return looksChosen(value) && !/^[a-z]+(?:[-_.][a-z]+)*[-_.]?\d[\d.]?\d?$/.test(value);
}
