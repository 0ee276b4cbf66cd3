// An encoder compiled for inference.
import { Graph, type Value } from "../../engine/graph.js";
import { denseInt8, weightLevels } from "../../engine/int8.js";
import { dense } from "../../engine/layers.js";
import { compile, type Hardware } from "../../engine/runtime.js";
import type { Floats } from "../../engine/tensor.js";
import type { Head } from "./architecture.js";
import { CALIBRATION_TEXT } from "./calibration-text.js";
import type { Encoder } from "./folder.js";
import {
  affine,
  applyHead,
  batchQueries,
  encode,
  layOut,
  longestSequence,
  type Query,
  type Wiring,
} from "./network.js";

/** For each query, a row for each of its positions. */
export type Run = (queries: readonly Query[]) => Promise<Floats[]>;

const BATCH_TOKENS = 1024;
const CALIBRATION_WINDOW = 126;
const MASK_EVERY = 9;

/** Makes each weight's value once, however often it is used. */
function memoised(make: (name: string) => Value): Wiring["weight"] {
  const made = new Map<string, Value>();
  return (name) => made.get(name) ?? (made.set(name, make(name)).get(name) as Value);
}

/** The peak and the mean of each input channel of each dense layer, on a sample of clinical text. */
async function calibrate(encoder: Encoder, { threads }: Hardware): Promise<Record<string, Floats>> {
  const { architecture, tokenizer, weights } = encoder;
  const graph = new Graph(false);
  const measures: Record<string, Value> = {};
  const wiring: Wiring = {
    weight: memoised((name) => graph.input(name, "float32", weights[name].shape.length)),
    project(x, names) {
      const means = graph.op("ReduceMean", [x, graph.list(0)]);
      measures[`${names[0]} means`] = means;
      measures[`${names[0]} peaks`] = graph.op("ReduceMax", [
        graph.op("Abs", [graph.op("Sub", [x, means])]),
        graph.list(0),
      ]);
      return names.map((name) => dense(x, affine(wiring, name)));
    },
  };
  encode(graph, graph.input("embedded", "float32", 2), architecture, wiring);
  const all = tokenizer
    .split(CALIBRATION_TEXT)
    .map(({ id }, i) => (encoder.head === "masked" && i % MASK_EVERY === 0 ? tokenizer.ids.mask : id));
  // Whole windows only, as padding would count too.
  const size = Math.min(CALIBRATION_WINDOW, longestSequence(architecture) - 2, all.length);
  const batch = Array.from({ length: Math.min(8, Math.floor(all.length / size)) }, (_, i) => {
    const ids = [tokenizer.ids.cls, ...all.slice(i * size, (i + 1) * size), tokenizer.ids.sep];
    return { ids, positions: [...ids.keys()] };
  });
  return (await compile(measures, { threads }))({ ...weights, ...layOut(encoder, batch) });
}

export interface RunOptions extends Hardware {
  /** For weights that are still being trained: they are read at each call, and not copied. */
  readonly isLive?: boolean;
  /** A last step in the graph, such as a softmax, which its kernels do faster than we would. */
  readonly finish?: (output: Value) => Value;
}

/** With no head, it gives the last hidden states. The heads stay in 32 bits. */
export async function compileEncoder(encoder: Encoder, head: Head | undefined, options: RunOptions): Promise<Run> {
  const { architecture, weights } = encoder;
  const graph = new Graph(false);
  const wiring: Wiring = {
    weight: memoised((name) =>
      options.isLive ? graph.input(name, "float32", weights[name].shape.length) : graph.constant(weights[name]),
    ),
  };
  if (options.precision === "int8") {
    const [measured, levels] = [await calibrate(encoder, options), await weightLevels()];
    wiring.project = (x, names) => {
      const [name] = names;
      // For a masked model, the last layer sees so few rows after its attention that 32 bits cost little.
      if (head === "masked" && name.includes(`.${architecture.layers - 1}.`) && names.length === 1)
        return [dense(x, affine(wiring, name))];
      const [peaks, means] = ["peaks", "means"].map((measure) => measured[`${name} ${measure}`].data);
      const layers = names.map((layer) => ({ weight: weights[`${layer}.weight`], bias: weights[`${layer}.bias`] }));
      return denseInt8(x, layers, { peaks, means, isOneSided: /\d\.output/.test(name) }, levels);
    };
  }
  const states = encode(graph, graph.input("embedded", "float32", 2), architecture, wiring);
  const output = head ? applyHead(states, head, architecture, wiring) : states;
  const program = await compile({ output: options.finish?.(output) ?? output }, options);

  return async (queries) => {
    const results = new Map<Query, Floats>();
    for (const batch of batchQueries(
      queries.filter(({ positions }) => positions.length > 0),
      BATCH_TOKENS,
    )) {
      const {
        data,
        shape: [, width],
      } = (await program({ ...weights, ...layOut(encoder, batch) })).output;
      let done = 0;
      for (const query of batch) {
        const count = query.positions.length;
        results.set(query, { data: data.subarray(done * width, (done + count) * width), shape: [count, width] });
        done += count;
      }
    }
    return queries.map((query) => results.get(query) ?? { data: new Float32Array(), shape: [0, 0] });
  };
}
