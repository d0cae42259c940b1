import { inverseLength } from './arithmetic.ts';

/** Four sums at a time keep the processor busy, which one cannot. */
const STRIDE = 4;
/** A query of length 1 is rounded to so many steps. Its products with bytes still fit 30 bits. */
const QUERY_SCALE = 2 ** 14;

const rounded = new WeakMap<Float32Array, Int32Array>();

/** The vectors of one file, packed. */
export class Matrix {
  readonly #rows: Int8Array;
  readonly #scales: number[];
  readonly #width: number;

  constructor(rows: readonly Int8Array[]) {
    const width = Math.ceil((rows[0]?.length ?? 0) / STRIDE) * STRIDE;
    const widened = new Float32Array(width);
    this.#width = width;
    this.#rows = new Int8Array(rows.length * width);
    this.#scales = rows.map((row, index) => {
      this.#rows.set(row, index * width);
      widened.set(row);
      return inverseLength(widened) / QUERY_SCALE;
    });
  }

  /** `query` is of length 1, and is not changed afterwards. */
  cosines(query: Float32Array): number[] {
    const width = this.#width;
    if (width === 0) return [];
    const steps =
      rounded.get(query) ??
      Int32Array.from({ length: width }, (_, at) => Math.round((query[at] ?? 0) * QUERY_SCALE));
    rounded.set(query, steps);
    return this.#scales.map((scale, row) => scale * product(steps, this.#rows, row * width));
  }
}

/** A search does this for every block, so it keeps to whole numbers. */
function product(query: Int32Array, rows: Int8Array, start: number): number {
  let [a, b, c, d] = [0, 0, 0, 0];
  for (let at = 0, from = start; at < query.length; at += STRIDE, from += STRIDE) {
    a = (a + Math.imul(query[at] as number, rows[from] as number)) | 0;
    b = (b + Math.imul(query[at + 1] as number, rows[from + 1] as number)) | 0;
    c = (c + Math.imul(query[at + 2] as number, rows[from + 2] as number)) | 0;
    d = (d + Math.imul(query[at + 3] as number, rows[from + 3] as number)) | 0;
  }
  return a + b + c + d;
}
