import type { Attribute, GraphProto, NodeProto, Port } from "./onnx.js";
import type { ElementType, Tensor } from "./tensor.js";

/** A tensor that a graph will compute. */
export interface Value {
  readonly graph: Graph;
  readonly name: string;
}

type Attributes = Readonly<Record<string, Attribute>>;

/** Given the gradient of an op's output, builds the gradient of each of its inputs. */
type Backward = (gradient: Value) => Value[];

interface Step {
  readonly state: Value[];
  readonly emit: Value[];
}

/** Builds an ONNX graph, and on request its backward pass as more nodes of the same graph. */
export class Graph {
  #nodes: NodeProto[] = [];
  #count = 0;
  readonly #inputs: Port[] = [];
  readonly #constants = new Map<string, Tensor>();
  readonly #tape: { output: Value; inputs: Value[]; backward: Backward }[] = [];

  /** In the place of an optional input that is not given. */
  readonly absent: Value = { graph: this, name: "" };

  /** Outside training, ops may pick fused kernels that have no gradient. */
  constructor(readonly training: boolean) {}

  input(name: string, type: ElementType, rank: number): Value {
    this.#inputs.push({ name, type, rank });
    return { graph: this, name };
  }

  constant(tensor: Tensor): Value {
    const value = this.#fresh();
    this.#constants.set(value.name, tensor);
    return value;
  }

  scalar(value: number): Value {
    return this.constant({ data: Float32Array.of(value), shape: [] });
  }

  /** A list of axes or lengths, as ONNX takes them. */
  list(...values: number[]): Value {
    return this.constant({ data: BigInt64Array.from(values, BigInt), shape: [values.length] });
  }

  op(op: string, inputs: Value[], attributes: Attributes = {}): Value {
    return this.ops(op, inputs, 1, attributes)[0];
  }

  /** An op with `count` outputs. */
  ops(op: string, inputs: Value[], count: number, attributes: Attributes = {}): Value[] {
    const outputs = Array.from({ length: count }, () => this.#fresh());
    this.#nodes.push({ op, inputs: names(inputs), outputs: names(outputs), attributes });
    return outputs;
  }

  /** Loops `step` over the first axis of `sequences` and stacks what it emits. It works on matrices. */
  scan(initial: Value[], sequences: Value[], step: (state: Value[], items: Value[]) => Step, reverse = false): Value[] {
    const outer = this.#nodes;
    this.#nodes = [];
    const state = initial.map(() => this.#fresh());
    const items = sequences.map(() => this.#fresh());
    const next = step(state, items);
    // A body's outputs must be distinct from its inputs and from each other.
    const taken = new Set([...state, ...items]);
    const outputs = [...next.state, ...next.emit].map((value) => {
      if (taken.has(value)) return this.op("Identity", [value]);
      taken.add(value);
      return value;
    });
    const matrices = (values: Value[]): Port[] => values.map(({ name }) => ({ name, type: "float32", rank: 2 }));
    const body: GraphProto = {
      nodes: this.#nodes,
      inputs: matrices([...state, ...items]),
      outputs: matrices(outputs),
      constants: new Map(),
    };
    this.#nodes = outer;
    return this.ops("Scan", [...initial, ...sequences], outputs.length, {
      body,
      num_scan_inputs: sequences.length,
      scan_input_directions: sequences.map(() => Number(reverse)),
      scan_output_directions: next.emit.map(() => Number(reverse)),
    }).slice(initial.length);
  }

  /** Says how a gradient flows from `output` back to `inputs`, and returns `output`. */
  record(output: Value, inputs: Value[], backward: Backward): Value {
    this.#tape.push({ output, inputs, backward });
    return output;
  }

  /** The gradient of a scalar with respect to each of `values`. */
  gradients(loss: Value, values: Readonly<Record<string, Value>>): Record<string, Value> {
    const found = new Map([[loss, this.scalar(1)]]);
    for (const { output, inputs, backward } of this.#tape.toReversed()) {
      const gradient = found.get(output);
      if (!gradient) continue;
      backward(gradient).forEach((part, i) => {
        const earlier = found.get(inputs[i]);
        found.set(inputs[i], earlier ? this.op("Add", [earlier, part]) : part);
      });
    }
    return Object.fromEntries(
      Object.entries(values).map(([name, value]) => {
        const gradient = found.get(value);
        if (!gradient) throw new Error(`The loss does not depend on ${name}.`);
        return [name, gradient];
      }),
    );
  }

  /** The graph that computes `outputs`, without the nodes that they do not need. */
  build(outputs: Value[]): GraphProto {
    const needed = new Set(names(outputs));
    const need = ({ inputs, attributes: { body } }: NodeProto): void => {
      for (const name of inputs) needed.add(name);
      if (typeof body === "object" && "nodes" in body) body.nodes.forEach(need);
    };
    const nodes: NodeProto[] = [];
    for (const node of this.#nodes.toReversed()) {
      if (!node.outputs.some((name) => needed.has(name))) continue;
      need(node);
      nodes.push(node);
    }
    return {
      nodes: nodes.reverse(),
      inputs: this.#inputs.filter(({ name }) => needed.has(name)),
      outputs: [...new Set(names(outputs))].map((name) => ({ name, type: "float32" })),
      constants: new Map([...this.#constants].filter(([name]) => needed.has(name))),
    };
  }

  #fresh(): Value {
    return { graph: this, name: `%${this.#count++}` };
  }
}

function names(values: readonly Value[]): string[] {
  return values.map(({ name }) => name);
}
