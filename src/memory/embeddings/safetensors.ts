import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import * as z from 'zod';
import { MIB } from '../../protocol/limits.ts';
import { unlessUnreadable } from '../../workspace/paths.ts';

const MAX_HEADER_BYTES = 16 * MIB;

/** The bytes of each number, and how to read one. */
const TYPES: Record<string, [number, (bytes: Buffer, at: number) => number]> = {
  F64: [8, (bytes, at) => bytes.readDoubleLE(at)],
  F32: [4, (bytes, at) => bytes.readFloatLE(at)],
  F16: [2, (bytes, at) => fromHalf(bytes.readUInt16LE(at), 10, 15)],
  BF16: [2, (bytes, at) => fromHalf(bytes.readUInt16LE(at), 7, 127)],
  I64: [8, (bytes, at) => Number(bytes.readBigInt64LE(at))],
  I32: [4, (bytes, at) => bytes.readInt32LE(at)],
  I8: [1, (bytes, at) => bytes.readInt8(at)],
};

const Size = z.int().nonnegative();
const Header = z
  .object({ __metadata__: z.unknown().optional() })
  .catchall(
    z.object({ dtype: z.string(), shape: z.array(Size), data_offsets: z.tuple([Size, Size]) }),
  )
  .transform(({ __metadata__, ...tensors }) => new Map(Object.entries(tensors)));

export interface Tensor {
  shape: number[];
  row(index: number): Float32Array;
}

/** Reads rows as they are asked for, so that a model takes no time to load and little memory. */
export class Safetensors {
  readonly #file: number;
  readonly #start: number;
  readonly #header: z.infer<typeof Header>;

  constructor(readonly path: string) {
    this.#file = openSync(path, 'r');
    try {
      const headerBytes = Number(this.#read(0, 8).readBigUInt64LE());
      const header =
        headerBytes <= MAX_HEADER_BYTES &&
        unlessUnreadable(() => Header.parse(JSON.parse(String(this.#read(8, headerBytes)))));
      if (!header) throw this.#damage('it does not begin as a safetensors file does');
      this.#header = header;
      this.#start = 8 + headerBytes;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** The first whose name matches. */
  tensor(name: RegExp): Tensor | undefined {
    const found = [...this.#header].find(([key]) => name.test(key));
    if (!found) return undefined;
    const [key, { dtype, shape, data_offsets }] = found;
    const type = Object.hasOwn(TYPES, dtype) && TYPES[dtype];
    if (!type) throw new Error(`${this.path} holds ${key} as ${dtype}, which is not supported.`);

    const [size, numberAt] = type;
    const [from, to] = [this.#start + data_offsets[0], this.#start + data_offsets[1]];
    const [rows = 0, width = 1] = shape;
    if (to > fstatSync(this.#file).size) throw this.#damage('it is cut short');
    if (to - from !== rows * width * size) throw this.#damage(`${key} does not fit its shape`);
    const row = (index: number) => {
      if (!(index >= 0 && index < rows)) throw this.#damage(`${key} has no row ${index}`);
      const bytes = this.#read(from + index * width * size, width * size);
      const numbers = new Float32Array(width);
      for (let at = 0; at < width; at++) {
        numbers[at] = numberAt(bytes, at * size);
        if (!Number.isFinite(numbers[at])) throw this.#damage(`${key} holds what is no number`);
      }
      return numbers;
    };
    return { shape, row };
  }

  close(): void {
    closeSync(this.#file);
  }

  #read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(this.#file, bytes, { position }) < length) throw this.#damage('it is cut short');
    return bytes;
  }

  #damage(what: string): Error {
    return new Error(`${this.path} is damaged: ${what}.`);
  }
}

/** Node has `Float16Array` only from version 24. */
function fromHalf(bits: number, fractionBits: number, bias: number): number {
  const exponent = (bits & 0x7fff) >> fractionBits;
  if (exponent > 2 * bias) return Number.NaN;
  const fraction = (bits & ((1 << fractionBits) - 1)) / (1 << fractionBits);
  const size =
    exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias);
  return bits & 0x8000 ? -size : size;
}
