import { stat } from "node:fs/promises";
import { bytesOf, type ElementType, elementType, size, type Tensor } from "../tensor.js";
import { asWeights, DTYPES, readBytes, type StoredTensors } from "./stored.js";

const NAMES: Readonly<Record<ElementType, string>> = {
  float32: "F32",
  int32: "I32",
  int64: "I64",
  int8: "I8",
  uint8: "U8",
};
const LONGEST_HEADER = 100_000_000;

interface Entry {
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly data_offsets: readonly [number, number];
}

/** The file in parts, which are views of the tensors: joined, they could pass the size of a buffer. */
export function encodeSafetensors(
  tensors: Readonly<Record<string, Tensor>>,
  metadata?: Readonly<Record<string, string>>,
): Uint8Array[] {
  // Widest elements first, so that every tensor starts aligned.
  const ordered = Object.entries(tensors).sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  const entries: Record<string, Entry> = {};
  let offset = 0;
  for (const [name, tensor] of ordered) {
    const end = offset + tensor.data.byteLength;
    entries[name] = { dtype: NAMES[elementType(tensor)], shape: tensor.shape, data_offsets: [offset, end] };
    offset = end;
  }
  const json = JSON.stringify({ __metadata__: metadata, ...entries });
  const header = Buffer.alloc(8 + 8 * Math.ceil(Buffer.byteLength(json) / 8), " ");
  header.writeBigUInt64LE(BigInt(header.length - 8));
  header.write(json, 8);
  return [header, ...ordered.map(([, tensor]) => bytesOf(tensor))];
}

export function openSafetensors(path: string): Promise<StoredTensors> {
  return asWeights(path, "safetensors", async () => {
    const length = Number((await readBytes(path, 0, 8)).readBigUInt64LE());
    const header = await readBytes(path, 8, length > LONGEST_HEADER ? -1 : length);
    const { __metadata__, ...entries } = JSON.parse(header.toString()) as Record<string, Entry>;
    const end = Object.values(entries).reduce((last, { data_offsets: [, to] }) => Math.max(last, to), 0);
    if (8 + length + end > (await stat(path)).size) throw new RangeError("The file is cut short.");
    async function read({ dtype, shape, data_offsets: [from, to] }: Entry): Promise<Tensor> {
      if (to - from !== size(shape) * DTYPES[dtype].bytes) throw new RangeError("A tensor has the wrong size.");
      return { data: DTYPES[dtype].read((await readBytes(path, 8 + length + from, to - from)).buffer), shape };
    }
    return new Map(
      Object.entries(entries).map(([name, entry]) => [name, () => asWeights(path, "safetensors", () => read(entry))]),
    );
  });
}

export async function readSafetensors(path: string): Promise<Record<string, Tensor>> {
  const tensors: [string, Tensor][] = [];
  for (const [name, read] of await openSafetensors(path)) tensors.push([name, await read()]);
  return Object.fromEntries(tensors);
}
