const BITS = { least: 2 ** 8, most: 2 ** 17 };
const ASCII = /[ -~]{4,}/g;

/**
 * A bit for each run of four characters in a text, in any case. A file that lacks one of a query's
 * need not be read, and so a search reads few.
 */
export function sketchOf(text: string): Uint8Array {
  const bits = Math.min(Math.max(BITS.least, 2 ** Math.ceil(Math.log2(text.length))), BITS.most);
  const sketch = new Uint8Array(bits / 8);
  forEachRun(text, (hash) => {
    const at = (hash >>> 3) & (sketch.length - 1);
    sketch[at] = (sketch[at] as number) | (1 << (hash & 7));
  });
  return sketch;
}

/** Tells from a text's sketch whether it may hold `query`. Other scripts fold case in other ways. */
export function mayHold(query: string): (sketch: Uint8Array) => boolean {
  const hashes: number[] = [];
  for (const run of query.match(ASCII) ?? []) forEachRun(run, (hash) => hashes.push(hash));
  return (sketch) =>
    hashes.every(
      (hash) => (sketch[(hash >>> 3) & (sketch.length - 1)] as number) & (1 << (hash & 7)),
    );
}

function forEachRun(text: string, use: (hash: number) => void): void {
  for (let at = 0, window = 0; at < text.length; at++) {
    window = (window << 8) | ((text.charCodeAt(at) | 0x20) & 0xff);
    if (at >= 3) use(Math.imul(window, 0x9e3779b1) >>> 15);
  }
}
