// Where the files of an uncompressed zip archive lie, so that a tensor can be read straight from it.
import { stat } from "node:fs/promises";
import { readBytes } from "./stored.js";

export interface Extent {
  readonly from: number;
  readonly length: number;
}

const TAIL = 1 << 17;
/** A field that is full stands for a 64-bit one elsewhere. */
const FULL = 0xffffffff;

export async function listZip(path: string): Promise<Map<string, Extent>> {
  const { size } = await stat(path);
  const tail = await readBytes(path, Math.max(0, size - TAIL), Math.min(size, TAIL));
  const end = tail.lastIndexOf("PK\x05\x06");
  let [length, from] = [tail.readUInt32LE(end < 0 ? -1 : end + 12), tail.readUInt32LE(end + 16)];
  if (from === FULL)
    [length, from] = [40, 48].map((at) => Number(tail.readBigUInt64LE(tail.lastIndexOf("PK\x06\x06") + at)));
  const directory = await readBytes(path, from, length);
  const files = new Map<string, Extent>();
  for (let at = 0; at < length; ) {
    const [method, nameLength, extraLength, commentLength] = [10, 28, 30, 32].map((field) =>
      directory.readUInt16LE(at + field),
    );
    let wide = at + 46 + nameLength + 4;
    const [bytes, , header] = [24, 20, 42].map((field) => {
      if (directory.readUInt32LE(at + field) !== FULL) return directory.readUInt32LE(at + field);
      wide += 8;
      return Number(directory.readBigUInt64LE(wide - 8));
    });
    if (method !== 0) throw new RangeError("PyTorch does not compress.");
    const local = await readBytes(path, header, 30);
    files.set(directory.toString("utf8", at + 46, at + 46 + nameLength), {
      from: header + 30 + local.readUInt16LE(26) + local.readUInt16LE(28),
      length: bytes,
    });
    at += 46 + nameLength + extraLength + commentLength;
  }
  return files;
}
