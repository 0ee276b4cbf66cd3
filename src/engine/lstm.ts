import type { Value } from "./graph.js";
import { linear, raw, stepShape } from "./ops.js";

const { add, mul, oneMinus } = raw;

/** Gates lie side by side in ONNX's order: input, output, forget, cell. */
export interface LstmWeights {
  readonly input: Value; // [inputs, 4 × width]
  readonly recurrent: Value; // [width, 4 × width]
  readonly bias: Value; // [4 × width]
}

/** [steps, batch, inputs] → [steps, batch, width]. Padding comes last, so it changes no real step. */
export function lstm(x: Value, weights: LstmWeights, width: number): Value {
  if (!x.graph.training) return fused(x, weights, width);
  // The input's share of every step is one large product, outside the loop.
  return recur(linear(x, weights.input, weights.bias), weights.recurrent, width);
}

function fused(x: Value, { input, recurrent, bias }: LstmWeights, width: number): Value {
  const { graph } = x;
  const biases = graph.op("Pad", [bias, graph.list(0, 4 * width)]);
  const weights = [graph.op("Transpose", [input]), graph.op("Transpose", [recurrent]), biases];
  const oneDirection = weights.map((weight) => graph.op("Unsqueeze", [weight, graph.list(0)]));
  return graph.op("Squeeze", [graph.op("LSTM", [x, ...oneDirection], { hidden_size: width }), graph.list(1)]);
}

/** One step from the gates' sums and the earlier cell, with all that the backward pass needs. */
function step(sums: Value, earlier: Value): Record<"i" | "o" | "f" | "g" | "cell" | "squashed" | "state", Value> {
  const { graph } = sums;
  const [zi, zo, zf, zg] = graph.ops("Split", [sums], 4, { axis: 1, num_outputs: 4 });
  const [i, o, f] = [zi, zo, zf].map((z) => graph.op("Sigmoid", [z]));
  const g = graph.op("Tanh", [zg]);
  const cell = add(mul(f, earlier), mul(i, g));
  const squashed = graph.op("Tanh", [cell]);
  return { i, o, f, g, cell, squashed, state: mul(o, squashed) };
}

/**
 * For inference, where most inputs come many times: each distinct one, a row of `rows`, is projected once.
 * `picks` is [steps, batch, 1]. `recurrence` multiplies a state by the recurrent weights, and adds its second argument.
 */
export function lstmOverRows(
  rows: Value,
  picks: Value,
  { input, bias }: Omit<LstmWeights, "recurrent">,
  recurrence: (state: Value, added: Value) => Value,
  width: number,
): Value {
  const { graph } = rows;
  const INT64 = 7;
  const projected = graph.op("Gemm", [rows, input, bias]);
  const zeros = raw.zeros(stepShape(picks, width));
  const [states] = graph.scan([zeros, zeros], [picks], ([h, c], [pick]) => {
    const { state, cell } = step(
      recurrence(h, graph.op("GatherND", [projected, graph.op("Cast", [pick], { to: INT64 })])),
      c,
    );
    return { state: [state, cell], emit: [state] };
  });
  return states;
}

function recur(projected: Value, recurrent: Value, width: number): Value {
  const { graph } = projected;
  const zeros = raw.zeros(stepShape(projected, width));

  const [states, earlierStates, ...saved] = graph.scan([zeros, zeros], [projected], ([h, c], [x]) => {
    const { i, o, f, g, cell, squashed, state } = step(graph.op("Gemm", [h, recurrent, x]), c);
    return { state: [state, cell], emit: [state, h, i, o, f, g, c, squashed] };
  });

  return graph.record(states, [projected, recurrent], (dStates) => {
    const transposed = graph.op("Transpose", [recurrent]);
    const [dProjected] = graph.scan(
      [zeros, zeros],
      [dStates, ...saved],
      ([dLaterState, dLaterCell], [dState, i, o, f, g, c, squashed]) => {
        const dSquashed = mul(add(dState, dLaterState), o);
        const dCell = add(dLaterCell, mul(dSquashed, oneMinus(mul(squashed, squashed))));
        const dCandidate = mul(dCell, i);
        const dEarlierCell = mul(dCell, f);
        const gates = [
          mul(dCandidate, g, oneMinus(i)),
          mul(dSquashed, squashed, oneMinus(o)),
          mul(dEarlierCell, c, oneMinus(f)),
          mul(dCandidate, oneMinus(mul(g, g))),
        ];
        const dz = graph.op("Concat", gates, { axis: 1 });
        return { state: [graph.op("MatMul", [dz, transposed]), dEarlierCell], emit: [dz] };
      },
      true,
    );
    return [dProjected, raw.outerSum(earlierStates, dProjected)];
  });
}
