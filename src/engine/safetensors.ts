import { readFile } from "node:fs/promises";
import { ChartveilError, onFile } from "../core/errors.js";
import { bytesOf, type ElementType, elementType, mapValues, size, type Tensor } from "./tensor.js";

const ARRAYS = { F32: Float32Array, I32: Int32Array, I64: BigInt64Array, I8: Int8Array, U8: Uint8Array } as const;
type Dtype = keyof typeof ARRAYS;
const DTYPES: Readonly<Record<ElementType, Dtype>> = {
  float32: "F32",
  int32: "I32",
  int64: "I64",
  int8: "I8",
  uint8: "U8",
};

interface Entry {
  readonly dtype: Dtype;
  readonly shape: readonly number[];
  readonly data_offsets: readonly [number, number];
}

export function encodeSafetensors(tensors: Readonly<Record<string, Tensor>>): Buffer {
  // Widest elements first, so that every tensor starts aligned.
  const ordered = Object.entries(tensors).sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  const entries: Record<string, Entry> = {};
  let offset = 0;
  for (const [name, tensor] of ordered) {
    const end = offset + tensor.data.byteLength;
    entries[name] = { dtype: DTYPES[elementType(tensor)], shape: tensor.shape, data_offsets: [offset, end] };
    offset = end;
  }
  const json = JSON.stringify(entries);
  const header = Buffer.alloc(8 + 8 * Math.ceil(Buffer.byteLength(json) / 8), " ");
  header.writeBigUInt64LE(BigInt(header.length - 8));
  header.write(json, 8);
  return Buffer.concat([header, ...ordered.map(([, tensor]) => bytesOf(tensor))]);
}

function decodeSafetensors(file: Buffer): Record<string, Tensor> {
  const bodyStart = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...entries } = JSON.parse(file.toString("utf8", 8, bodyStart)) as Record<string, Entry>;
  return mapValues(entries, ({ dtype, shape, data_offsets: [from, to] }) => {
    const Elements = ARRAYS[dtype];
    const bytes = file.subarray(bodyStart + from, bodyStart + to);
    if (bytes.length !== size(shape) * Elements.BYTES_PER_ELEMENT) throw new RangeError("A tensor is cut short.");
    const aligned = bytes.byteOffset % Elements.BYTES_PER_ELEMENT === 0 ? bytes : Uint8Array.from(bytes);
    return { data: new Elements(aligned.buffer as ArrayBuffer, aligned.byteOffset, size(shape)), shape };
  });
}

export async function readSafetensors(path: string): Promise<Record<string, Tensor>> {
  const file = await onFile(path, () => readFile(path));
  try {
    return decodeSafetensors(file);
  } catch (cause) {
    throw new ChartveilError(`${path}: this is not a whole safetensors file. Copy or install it again.`, { cause });
  }
}
