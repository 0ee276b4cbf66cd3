// Tensors that are read from a file only when they are asked for.
import { open } from "node:fs/promises";
import { ChartveilError, fileError } from "../../core/errors.js";
import type { Elements, Tensor } from "../tensor.js";

export type StoredTensors = Map<string, () => Promise<Tensor>>;

/** Reads a stretch of a file into memory of its own, so that it is aligned for any type. */
export async function readBytes(path: string, from: number, length: number): Promise<Buffer> {
  const handle = await open(path);
  try {
    if (!(from >= 0 && length >= 0 && from + length <= (await handle.stat()).size))
      throw new RangeError("The file is cut short.");
    const bytes = Buffer.allocUnsafeSlow(length);
    for (let done = 0; done < length; )
      done += (await handle.read(bytes, done, Math.min(length - done, 1 << 30), from + done)).bytesRead || Number.NaN;
    return bytes;
  } finally {
    await handle.close();
  }
}

/** Words any failure to make sense of a file of weights. */
export async function asWeights<T>(path: string, kind: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    const error = fileError(path, cause);
    if (error instanceof ChartveilError) throw error;
    const start = await readBytes(path, 0, 23).catch(() => "");
    if (String(start) === "version https://git-lfs")
      throw new ChartveilError(
        `${path}: this is a Git LFS pointer, and not the weights. Run \`git lfs pull\` in its folder.`,
      );
    throw new ChartveilError(
      `${path}: this is not a whole ${kind} file: it is truncated or damaged. Copy or download it again.`,
      { cause },
    );
  }
}

function halfToFloat(half: number): number {
  const [exponent, fraction] = [(half >> 10) & 31, (half & 1023) / 1024];
  const size =
    exponent === 31
      ? fraction
        ? Number.NaN
        : Infinity
      : exponent === 0
        ? fraction * 2 ** -14
        : (1 + fraction) * 2 ** (exponent - 15);
  return half >> 15 ? -size : size;
}

let halves: Float32Array | undefined;

function widen(narrow: Uint16Array, isBrain: boolean): Float32Array {
  halves ??= Float32Array.from({ length: 1 << 16 }, (_, half) => halfToFloat(half));
  const wide = new Float32Array(narrow.length);
  const bits = new Uint32Array(wide.buffer);
  if (isBrain) for (let i = 0; i < wide.length; i++) bits[i] = narrow[i] << 16;
  else for (let i = 0; i < wide.length; i++) wide[i] = halves[narrow[i]];
  return wide;
}

/** By safetensors' names for types. Floats of any width come out as 32-bit. */
export const DTYPES: Readonly<Record<string, { readonly bytes: number; read(buffer: ArrayBufferLike): Elements }>> = {
  F64: { bytes: 8, read: (buffer) => new Float32Array(new Float64Array(buffer)) },
  F32: { bytes: 4, read: (buffer) => new Float32Array(buffer) },
  F16: { bytes: 2, read: (buffer) => widen(new Uint16Array(buffer), false) },
  BF16: { bytes: 2, read: (buffer) => widen(new Uint16Array(buffer), true) },
  I64: { bytes: 8, read: (buffer) => new BigInt64Array(buffer) },
  I32: { bytes: 4, read: (buffer) => new Int32Array(buffer) },
  I8: { bytes: 1, read: (buffer) => new Int8Array(buffer) },
  U8: { bytes: 1, read: (buffer) => new Uint8Array(buffer) },
};
