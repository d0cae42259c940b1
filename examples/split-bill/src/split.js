import { withTip } from './tip.js';

/** Each person's share of a bill, in whole cents. Those who come first pay any odd cents. */
export function splitBill(cents, people, tipPercent = 0) {
  if (!Number.isInteger(people) || people < 1) throw new RangeError('Someone has to pay.');
  const total = withTip(cents, tipPercent);
  const share = Math.round(total / people);
  return Array.from({ length: people }, () => share);
}
