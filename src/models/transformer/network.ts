// The one encoder behind BERT, DistilBERT, RoBERTa and XLM-RoBERTa. N: all tokens, R: those that were asked for.
import { batchByLength } from "../../engine/batches.js";
import type { Graph, Value } from "../../engine/graph.js";
import { type Affine, activate, attention, dense, layerNorm } from "../../engine/layers.js";
import { gather } from "../../engine/ops.js";
import { addInto, type Floats, floats, type Ints, ints, row } from "../../engine/tensor.js";
import { type Architecture, DECODER, type Head, POSITIONS, TOKEN_TYPES, WORDS } from "./architecture.js";
import type { Encoder } from "./folder.js";

/** How a graph gets its weights: as constants, as inputs to learn, or in eight bits. */
export interface Wiring {
  weight(name: string): Value;
  /** The encoder's dense layers of these names, which all take `x`. */
  project?(x: Value, names: readonly string[]): Value[];
  drop?(x: Value): Value;
}

export const affine = ({ weight }: Wiring, name: string): Affine => ({
  weight: weight(`${name}.weight`),
  bias: weight(`${name}.bias`),
});

/** The inputs are those of `layOut`, and `rows`, the tokens whose states are wanted. */
export function encode(
  graph: Graph,
  embedded: Value,
  { layers, width, heads, activation, epsilon }: Architecture,
  wiring: Wiring,
): Value {
  const { drop = (x) => x, project = (x, names) => names.map((name) => dense(x, affine(wiring, name))) } = wiring;
  const mask = graph.input("mask", "int32", 2);
  const rows = graph.input("rows", "int32", 1);
  let x = drop(layerNorm(embedded, affine(wiring, "embeddings.LayerNorm"), epsilon)); // [N, width]
  for (let i = 0; i < layers; i++) {
    const name = `encoder.layer.${i}`;
    const [query, key, value] = project(
      x,
      ["query", "key", "value"].map((part) => `${name}.attention.self.${part}`),
    );
    let mixed = attention(query, key, value, { mask, heads, width });
    // After the last attention, no token needs any other.
    if (i === layers - 1) [mixed, x] = [gather(mixed, rows), gather(x, rows)]; // [R, width]
    const [attended] = project(mixed, [`${name}.attention.output.dense`]);
    x = layerNorm(drop(attended), affine(wiring, `${name}.attention.output.LayerNorm`), epsilon, x);
    const [inner] = project(x, [`${name}.intermediate.dense`]);
    const [fed] = project(activate(inner, activation), [`${name}.output.dense`]);
    x = layerNorm(drop(fed), affine(wiring, `${name}.output.LayerNorm`), epsilon, x);
  }
  return x;
}

/** [R, width] → [R, tags or vocabulary] */
export function applyHead(
  states: Value,
  head: Head,
  { headActivation, epsilon, isTied }: Architecture,
  wiring: Wiring,
): Value {
  if (head === "tags") return dense(wiring.drop?.(states) ?? states, affine(wiring, "classifier"));
  const changed = layerNorm(
    activate(dense(states, affine(wiring, "masked.dense")), headActivation),
    affine(wiring, "masked.LayerNorm"),
    epsilon,
  );
  return dense(changed, {
    weight: wiring.weight(isTied ? WORDS : DECODER),
    bias: wiring.weight("masked.decoder.bias"),
  });
}

/** Token ids, and the positions among them that matter. */
export interface Query {
  readonly ids: readonly number[];
  readonly positions: readonly number[];
}

/** Visits each token with its row in the padded batch, and the rows of each table that add up to its embedding. */
export function forEachEmbedding(
  { architecture: { firstPosition, tokenTypes } }: Encoder,
  batch: readonly Query[],
  visit: (token: number, table: string, index: number) => void,
): void {
  const steps = longest(batch);
  batch.forEach(({ ids }, sequence) => {
    ids.forEach((id, step) => {
      visit(sequence * steps + step, WORDS, id);
      visit(sequence * steps + step, POSITIONS, firstPosition + step);
      if (tokenTypes > 0) visit(sequence * steps + step, TOKEN_TYPES, 0);
    });
  });
}

const longest = (batch: readonly Query[]): number => Math.max(...batch.map(({ ids }) => ids.length));

/** Embeddings are looked up here, so that a table of a gigabyte is neither copied into a graph nor updated whole. */
export function layOut(encoder: Encoder, batch: readonly Query[]): { embedded: Floats; mask: Ints; rows: Ints } {
  const steps = longest(batch);
  const [embedded, mask] = [floats(batch.length * steps, encoder.architecture.width), ints(batch.length, steps)];
  forEachEmbedding(encoder, batch, (token, table, index) => {
    addInto(row(embedded, token), row(encoder.weights[table], index));
    mask.data[token] = 1;
  });
  const rows = Int32Array.from(
    batch.flatMap(({ positions }, sequence) => positions.map((position) => sequence * steps + position)),
  );
  return { embedded, mask, rows: { data: rows, shape: [rows.length] } };
}

export function batchQueries<T extends Query>(queries: readonly T[], budget: number): T[][] {
  return batchByLength(queries, ({ ids }) => ids.length, budget);
}

/** The most tokens in a sequence, its two ends included. */
export const longestSequence = ({ positions, firstPosition }: Architecture): number => positions - firstPosition;

/** Of the layers' matrices, which is also the multiplications that a token costs. */
export const weightCount = ({ layers, width, inner }: Architecture): number => layers * width * (4 * width + 2 * inner);
