// These loops are all of the time that vectors take, so they index without checks.

type Vector = Float32Array | Int8Array;

/** With `offset`, of the row that starts there in `b`. */
export function dot(a: Vector, b: Vector, offset = 0): number {
  // Separate sums let the processor work on several at once.
  let [first, second, third, fourth, at] = [0, 0, 0, 0, 0];
  for (; at + 3 < a.length; at += 4) {
    first += (a[at] as number) * (b[offset + at] as number);
    second += (a[at + 1] as number) * (b[offset + at + 1] as number);
    third += (a[at + 2] as number) * (b[offset + at + 2] as number);
    fourth += (a[at + 3] as number) * (b[offset + at + 3] as number);
  }
  for (; at < a.length; at++) first += (a[at] as number) * (b[offset + at] as number);
  return first + second + third + fourth;
}

export function addTo(sum: Float32Array, vector: Float32Array, weight: number): void {
  for (let at = 0; at < sum.length; at++) {
    sum[at] = (sum[at] as number) + weight * (vector[at] as number);
  }
}

/** What scales a vector to length 1. Zeros stay zeros. */
export function inverseLength(vector: Vector): number {
  return 1 / (Math.sqrt(dot(vector, vector)) || Infinity);
}

/** In place. */
export function normalised(vector: Float32Array): Float32Array {
  const scale = inverseLength(vector);
  for (let at = 0; at < vector.length; at++) vector[at] = (vector[at] as number) * scale;
  return vector;
}

/** The same direction in a quarter of the bytes. */
export function quantised(vector: Float32Array): Int8Array {
  let largest = 0;
  for (let at = 0; at < vector.length; at++) {
    largest = Math.max(largest, Math.abs(vector[at] as number));
  }
  const bytes = new Int8Array(vector.length);
  for (let at = 0; at < vector.length; at++) {
    bytes[at] = Math.round(((vector[at] as number) * 127) / largest);
  }
  return bytes;
}

/** The vectors of one file, packed. */
export class Matrix {
  readonly #rows: Int8Array;
  readonly #scales: number[];

  constructor(rows: readonly Int8Array[]) {
    const width = rows[0]?.length ?? 0;
    this.#rows = new Int8Array(rows.length * width);
    for (const [index, row] of rows.entries()) this.#rows.set(row, index * width);
    this.#scales = rows.map(inverseLength);
  }

  cosines(query: Float32Array): number[] {
    return this.#scales.map((scale, row) => scale * dot(query, this.#rows, row * query.length));
  }
}
