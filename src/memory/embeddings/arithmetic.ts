// These loops are most of the time that embedding takes. So they index without checks, and each sees
// one kind of array: a loop that is given two kinds runs several times slower.

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

/** But for rounding, and for how one model's answers differ from run to run. */
export function areAlike(a: Float32Array, b: Float32Array | undefined): boolean {
  return a.length === b?.length && dot(a, a) + dot(b, b) - 2 * dot(a, b) < 0.02;
}

export function addTo(sum: Float32Array, vector: Float32Array, weight: number): void {
  for (let at = 0; at < sum.length; at++) {
    sum[at] = (sum[at] as number) + weight * (vector[at] as number);
  }
}

/** What scales a vector to length 1. Zeros stay zeros. */
export function inverseLength(vector: Float32Array): number {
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
    bytes[at] = Math.floor(((vector[at] as number) * 127) / largest + 0.5);
  }
  return bytes;
}
