// The character and word BiLSTM-CRF. U: distinct words, L: letters, T: steps, B: windows, K: tags.
import { logPartition } from "../../engine/crf.js";
import type { Graph, Value } from "../../engine/graph.js";
import { boundedInt8 } from "../../engine/int8.js";
import { lstm, lstmOverRows } from "../../engine/lstm.js";
import { add, concat, gather, linear, matmul, raw, reverse, scale, subtract, tanh } from "../../engine/ops.js";
import { CONTEXT_WIDTH } from "./features.js";
import { encodingWidth, type Model, type ModelSettings, type Sizes } from "./model.js";
import { tagCount } from "./tags.js";
import { SPELLING_GROUPS } from "./words.js";

/** Constants for tagging, inputs for training. Word vectors arrive already looked up. */
export type Weights = Readonly<Record<string, Value>>;

/** Both directions' states, each in the order in which it read: [steps, batch, width]. */
function bothWays(x: Value, lengths: Value, weights: Weights, name: string, width: number): Value[] {
  return Object.entries({ forward: x, backward: reverse(x, lengths) }).map(([direction, sequence]) => {
    const [input, recurrent, bias] = ["input", "recurrent", "bias"].map(
      (part) => weights[`${name}.${direction}.${part}`],
    );
    return lstm(sequence, { input, recurrent, bias }, width);
  });
}

/** All that depends on the word alone, so that it is computed once for each distinct word. */
export function encodeWords(graph: Graph, weights: Weights, sizes: Sizes, vectors: Value): Value {
  const spellings = SPELLING_GROUPS.map((_, group) => {
    const letters = gather(weights.characters, graph.input(`letters${group}`, "int32", 2)); // [L, group, character]
    const lengths = graph.input(`lengths${group}`, "int32", 1);
    const last = graph.input(`last${group}`, "int32", 1);
    const states = bothWays(letters, lengths, weights, "characterLstm", sizes.characterLstm);
    return concat(states.map((direction) => gather(direction, last))); // [group, 2 × characterLstm]
  });
  const spelling = gather(concat(spellings, 0), graph.input("spellings", "int32", 1)); // [U, 2 × characterLstm]
  const known = concat([vectors, spelling, graph.input("features", "float32", 2)]);
  return sizes.summary ? tanh(linear(known, weights["summary.weight"], weights["summary.bias"])) : known; // [U, encoding]
}

type Dropout = (x: Value, name: keyof ReturnType<typeof dropoutWidths>) => Value;

export function dropoutWidths(sizes: Sizes): { inputDropout: number; stateDropout: number } {
  return { inputDropout: encodingWidth(sizes) + CONTEXT_WIDTH, stateDropout: 2 * sizes.wordLstm };
}

/** Both directions' states, each in the order in which it read → [T, B, K] */
function scoreStates([forward, backward]: Value[], lengths: Value, weights: Weights, drop: Dropout = (x) => x): Value {
  const states = drop(concat([forward, reverse(backward, lengths)]), "stateDropout"); // [T, B, 2 × wordLstm]
  const hidden = tanh(linear(states, weights["hidden.weight"], weights["hidden.bias"])); // [T, B, hidden]
  return linear(hidden, weights["output.weight"], weights["output.bias"]);
}

/** For tagging. The inputs are the distinct `tokens`, each [encoding + context], and `picks` among them: [T, B, 1]. */
export function scoreTags(graph: Graph, weights: Weights, model: Model, int8Levels?: number): Value {
  const [tokens, picks] = [graph.input("tokens", "float32", 2), graph.input("picks", "float32", 3)];
  const lengths = graph.input("lengths", "int32", 1);
  const states = Object.entries({ forward: picks, backward: reverse(picks, lengths) }).map(([direction, order]) => {
    const name = (part: string): string => `wordLstm.${direction}.${part}`;
    const inBytes = int8Levels && boundedInt8(graph, model.weights[name("recurrent")], int8Levels);
    const recurrence = (state: Value, added: Value): Value =>
      inBytes ? raw.add(inBytes(state), added) : graph.op("Gemm", [state, weights[name("recurrent")], added]);
    return lstmOverRows(
      tokens,
      order,
      { input: weights[name("input")], bias: weights[name("bias")] },
      recurrence,
      model.sizes.wordLstm,
    );
  });
  return scoreStates(states, lengths, weights);
}

/**
 * Minus the log probability of the paths that the labels allow, summed over the batch. Where a note leaves
 * a word open, every tag is allowed, so the word teaches nothing.
 */
export function buildLoss(graph: Graph, weights: Weights, { labels, sizes }: ModelSettings, vectors: Value): Value {
  const floats = (name: string): Value => graph.input(name, "float32", 3);
  const lengths = graph.input("lengths", "int32", 1); // [B]
  const words = gather(encodeWords(graph, weights, sizes, vectors), graph.input("wordIndexes", "int32", 2));
  const tokens = concat([words, floats("context")]);
  const drop: Dropout = (x, name) => scale(x, floats(name));
  const states = bothWays(drop(tokens, "inputDropout"), lengths, weights, "wordLstm", sizes.wordLstm);
  const emitted = scoreStates(states, lengths, weights, drop);
  const scores = add(emitted, matmul(floats("edges"), weights["crf.edges"])); // [T, B, K]

  const padding = { lengths, mask: floats("mask") };
  const paths = (x: Value): Value => logPartition(x, weights["crf.transitions"], tagCount(labels), padding);
  return subtract(paths(scores), paths(add(scores, floats("penalties"))));
}
