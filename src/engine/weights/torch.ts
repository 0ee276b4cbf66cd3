// pytorch_model.bin: a pickled dictionary of tensors, whose numbers lie beside it in a zip or, of old, after it.
import { stat } from "node:fs/promises";
import { ChartveilError } from "../../core/errors.js";
import { floats, size, type Tensor } from "../tensor.js";
import { Called, Imported, itemsOf, type Persistent, unpickle } from "./pickle.js";
import { asWeights, DTYPES, readBytes, type StoredTensors } from "./stored.js";
import { type Extent, listZip } from "./zip.js";

const STORAGES = new Map(
  Object.entries({
    Double: "F64",
    Float: "F32",
    Half: "F16",
    BFloat16: "BF16",
    Long: "I64",
    Int: "I32",
    Char: "I8",
    Byte: "U8",
    Bool: "U8",
  }).map(([name, dtype]) => [`torch.${name}Storage`, DTYPES[dtype]]),
);
const EXPECTED =
  /^(?:collections\.OrderedDict|torch\._utils\._rebuild_(?:tensor(?:_v2)?|parameter)|torch\.\w+Storage)$/;
const LONGEST_PICKLE = 1 << 24;

/** A tensor is a view of a storage. */
interface View {
  readonly key: string;
  readonly dtype: (typeof DTYPES)[string];
  readonly offset: number;
  readonly shape: number[];
  readonly strides: number[];
}

function viewOf(value: unknown): View | undefined {
  if (!(value instanceof Called && value.callee instanceof Imported && value.callee.name.includes("_rebuild_")))
    return undefined;
  if (value.args[0] instanceof Called) return viewOf(value.args[0]);
  const [storage, offset, shape, strides] = value.args as [Persistent, number, number[], number[]];
  const [, type, key] = storage.id as [string, Imported, string];
  const dtype = STORAGES.get(type.name);
  return dtype && { key, dtype, offset, shape, strides };
}

function readViews(path: string, bytes: Buffer, start: number): { views: Map<string, View>; end: number } {
  const { value, end, imports } = unpickle(bytes, start);
  const strange = [...imports].find((name) => !EXPECTED.test(name));
  if (strange)
    throw new ChartveilError(
      `${path}: it asks to run ${strange.slice(0, 80)}, so it holds more than weights. Nothing was run. If you trust it, save it again with save_pretrained.`,
    );
  const views = new Map<string, View>();
  for (const [name, item] of itemsOf(value) ?? []) {
    const view = viewOf(item);
    if (view) views.set(String(name), view);
  }
  return { views, end };
}

type Contents = { views: Map<string, View>; storages: Map<string, Extent> };

async function openZip(path: string): Promise<Contents> {
  const files = new Map(
    [...(await listZip(path))].map(([name, extent]) => [name.replace(/^[^/]*\/(?:data\/)?/, ""), extent]),
  );
  const { from, length } = files.get("data.pkl") ?? { from: -1, length: 0 };
  return { views: readViews(path, await readBytes(path, from, length), 0).views, storages: files };
}

/** Three pickles about the machine, the dictionary, the storages' keys, and then each storage after its length. */
async function openOld(path: string): Promise<Contents> {
  const fileSize = (await stat(path)).size;
  const bytes = await readBytes(path, 0, Math.min(fileSize, LONGEST_PICKLE));
  const { views, end } = readViews(
    path,
    bytes,
    [1, 2, 3].reduce((at) => unpickle(bytes, at).end, 0),
  );
  const { value: keys, end: first } = unpickle(bytes, end);
  const widths = new Map(Array.from(views.values(), ({ key, dtype }) => [key, dtype.bytes]));
  const storages = new Map<string, Extent>();
  let at = first;
  for (const key of keys as string[]) {
    const length = Number((await readBytes(path, at, 8)).readBigUInt64LE()) * (widths.get(key) ?? Number.NaN);
    storages.set(key, { from: at + 8, length });
    at += 8 + length;
  }
  if (!(at <= fileSize)) throw new RangeError("The file is cut short.");
  return { views, storages };
}

/** Weights that came from TensorFlow were saved transposed, so a view need not be in order. */
async function readView(path: string, { dtype, offset, shape, strides }: View, storage?: Extent): Promise<Tensor> {
  const reach = shape.reduce((last, length, axis) => last + (length - 1) * strides[axis], 1);
  if (!storage || reach < size(shape) || (offset + reach) * dtype.bytes > storage.length)
    throw new RangeError("A tensor lies outside its storage.");
  const data = dtype.read((await readBytes(path, storage.from + offset * dtype.bytes, reach * dtype.bytes)).buffer);
  if (shape.every((length, axis) => length === 1 || strides[axis] === size(shape.slice(axis + 1))))
    return { data, shape };
  const ordered = floats(...shape);
  const [[rows, columns = 1], [down, across = 0]] = [shape, strides];
  for (let i = 0; i < rows; i++)
    for (let j = 0; j < columns; j++) ordered.data[i * columns + j] = data[i * down + j * across] as number;
  return ordered;
}

export function openTorch(path: string): Promise<StoredTensors> {
  return asWeights(path, "PyTorch", async () => {
    const { views, storages } = await (String(await readBytes(path, 0, 2)) === "PK" ? openZip(path) : openOld(path));
    return new Map(
      Array.from(views, ([name, view]) => [
        name,
        () => asWeights(path, "PyTorch", () => readView(path, view, storages.get(view.key))),
      ]),
    );
  });
}
