// The part of onnx.proto that our graphs need. The numbers are its field numbers.
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { bytesOf, type ElementType, elementType, type Tensor } from "./tensor.js";

export interface Port {
  readonly name: string;
  readonly type: ElementType;
  /** Left out where the runtime can infer it. */
  readonly rank?: number;
}

/** A number is an integer; no op that we use has a real-valued attribute. */
export type Attribute = number | string | number[] | GraphProto;

export interface NodeProto {
  readonly op: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly attributes: Readonly<Record<string, Attribute>>;
}

export interface GraphProto {
  readonly nodes: readonly NodeProto[];
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly constants: ReadonlyMap<string, Tensor>;
}

const IR_VERSION = 8;
const OPSET = 18;
const DATA_TYPES: Readonly<Record<ElementType, number>> = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7 };
const ATTRIBUTE_TYPES = { int: 2, string: 3, graph: 5, ints: 7 } as const;

type Field = readonly [number: number, value: number | string | Uint8Array];

function message(...fields: Field[]): Uint8Array {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (typeof value === "number") writer.tag(number, WireType.Varint).int64(value);
    else if (typeof value === "string") writer.tag(number, WireType.LengthDelimited).string(value);
    else writer.tag(number, WireType.LengthDelimited).bytes(value);
  }
  return writer.finish();
}

function repeated(number: number, values: readonly Field[1][]): Field[] {
  return values.map((value) => [number, value]);
}

function port({ name, type, rank }: Port): Uint8Array {
  const anyLengths = repeated(1, Array(rank ?? 0).fill(message()));
  const shape: Field[] = rank === undefined ? [] : [[2, message(...anyLengths)]];
  return message([1, name], [2, message([1, message([1, DATA_TYPES[type]], ...shape)])]);
}

function constant([name, tensor]: [string, Tensor]): Uint8Array {
  return message(...repeated(1, tensor.shape), [2, DATA_TYPES[elementType(tensor)]], [8, name], [9, bytesOf(tensor)]);
}

function attribute([name, value]: [string, Attribute]): Uint8Array {
  if (typeof value === "number") return message([1, name], [3, value], [20, ATTRIBUTE_TYPES.int]);
  if (typeof value === "string") return message([1, name], [4, value], [20, ATTRIBUTE_TYPES.string]);
  if (Array.isArray(value)) return message([1, name], ...repeated(8, value), [20, ATTRIBUTE_TYPES.ints]);
  return message([1, name], [6, graph(value)], [20, ATTRIBUTE_TYPES.graph]);
}

function node({ op, inputs, outputs, attributes }: NodeProto): Uint8Array {
  const encoded = Object.entries(attributes).map(attribute);
  return message(...repeated(1, inputs), ...repeated(2, outputs), [4, op], ...repeated(5, encoded));
}

function graph({ nodes, inputs, outputs, constants }: GraphProto): Uint8Array {
  return message(
    ...repeated(1, nodes.map(node)),
    [2, "graph"],
    ...repeated(5, [...constants].map(constant)),
    ...repeated(11, inputs.map(port)),
    ...repeated(12, outputs.map(port)),
  );
}

export function encodeModel(main: GraphProto): Uint8Array {
  return message([1, IR_VERSION], [7, graph(main)], [8, message([1, ""], [2, OPSET])]);
}
