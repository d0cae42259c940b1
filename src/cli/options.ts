import { InvalidArgumentError } from 'commander';

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

/** An id as people paste it. */
export function id(text: string): string {
  if (!/^[\da-f]+$/i.test(text.trim()))
    throw new InvalidArgumentError('An id is made of the digits 0-9 and a-f.');
  return text.trim();
}
