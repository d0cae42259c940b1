import compile from 'watr/compile';
import { inverseLength } from './arithmetic.ts';

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

interface Kernel {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
  multiply(width: number, rows: number, end: number, sums: number): void;
}

const LANES = 16;
const PAGE_BYTES = 65_536;
/** A query of length 1 is rounded to so many steps. Its products with bytes still fit 32 bits. */
const QUERY_SCALE = 2 ** 14;

/**
 * Multiplies each row of bytes by the 16-bit query at address 0. A search does so for every block,
 * and JavaScript, which cannot take sixteen numbers at once, is several times slower.
 */
const KERNEL = `(module
  (memory (export "memory") 1)
  (func (export "multiply") (param $width i32) (param $row i32) (param $end i32) (param $sums i32)
    (local $query i32) (local $sum v128)
    (loop $rows
      (local.set $sum (v128.const i32x4 0 0 0 0))
      (local.set $query (i32.const 0))
      (loop $lanes
        (local.set $sum (i32x4.add (local.get $sum) (i32x4.add
          (i32x4.dot_i16x8_s
            (v128.load (local.get $query)) (v128.load8x8_s (local.get $row)))
          (i32x4.dot_i16x8_s
            (v128.load offset=16 (local.get $query)) (v128.load8x8_s offset=8 (local.get $row))))))
        (local.set $row (i32.add (local.get $row) (i32.const 16)))
        (local.set $query (i32.add (local.get $query) (i32.const 32)))
        (br_if $lanes (i32.lt_u (local.get $query) (i32.mul (local.get $width) (i32.const 2)))))
      (i32.store (local.get $sums) (i32.add
        (i32.add (i32x4.extract_lane 0 (local.get $sum)) (i32x4.extract_lane 1 (local.get $sum)))
        (i32.add (i32x4.extract_lane 2 (local.get $sum)) (i32x4.extract_lane 3 (local.get $sum)))))
      (local.set $sums (i32.add (local.get $sums) (i32.const 4)))
      (br_if $rows (i32.lt_u (local.get $row) (local.get $end))))))`;

/** The kernel, with views of its memory. One serves a whole thread. */
class Multiplier {
  readonly #kernel = new WebAssembly.Instance(new WebAssembly.Module(compile(KERNEL))).exports;
  #bytes = new Int8Array(this.#kernel.memory.buffer);
  #sums = new Int32Array(this.#kernel.memory.buffer);
  #query?: Float32Array;

  /** Each row's product with the query, times its scale. */
  products(query: Float32Array, rows: Int8Array, scales: readonly number[]): number[] {
    const width = rows.length / scales.length;
    const end = 2 * width + rows.length;
    this.#reserve(end + 4 * scales.length);
    if (query !== this.#query) this.#load(query, width);
    this.#bytes.set(rows, 2 * width);
    this.#kernel.multiply(width, 2 * width, end, end);

    const [products, sums, first] = [scales.slice(), this.#sums, end >> 2];
    for (let row = 0; row < products.length; row++) {
      products[row] = (products[row] as number) * (sums[first + row] as number);
    }
    return products;
  }

  #load(query: Float32Array, width: number): void {
    const steps = query.map((value) => Math.round(value * QUERY_SCALE));
    new Int16Array(this.#bytes.buffer, 0, width).fill(0).set(steps);
    this.#query = query;
  }

  #reserve(bytes: number): void {
    if (bytes <= this.#bytes.length) return;
    const { memory } = this.#kernel;
    memory.grow(Math.ceil((bytes - this.#bytes.length) / PAGE_BYTES));
    [this.#bytes, this.#sums] = [new Int8Array(memory.buffer), new Int32Array(memory.buffer)];
  }
}

let multiplier: Multiplier | undefined;

/** The vectors of one file, packed. */
export class Matrix {
  readonly #rows: Int8Array;
  readonly #scales: number[];

  constructor(rows: readonly Int8Array[]) {
    const width = Math.ceil((rows[0]?.length ?? 0) / LANES) * LANES;
    this.#rows = new Int8Array(rows.length * width);
    const widened = new Float32Array(width);
    this.#scales = rows.map((row, index) => {
      this.#rows.set(row, index * width);
      widened.set(row);
      return inverseLength(widened) / QUERY_SCALE;
    });
  }

  /** `query` is of length 1, and is not changed afterwards. */
  cosines(query: Float32Array): number[] {
    if (this.#rows.length === 0) return [];
    multiplier ??= new Multiplier();
    return multiplier.products(query, this.#rows, this.#scales);
  }
}
