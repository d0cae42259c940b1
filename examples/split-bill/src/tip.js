/** The bill with its tip, to the nearest cent. */
export function withTip(cents, percent) {
  return cents + Math.round((cents * percent) / 100);
}
