import type { Value } from "./graph.js";
import { raw, reverse, stepShape } from "./ops.js";

const { add, sub, mul, div, rowSums } = raw;

/** Scores further than this below the best are raised to it: smaller products turn denormal, and slow. */
const FLOOR = -35;

export interface Padding {
  readonly lengths: Value; // [batch]
  readonly mask: Value; // [steps, batch, 1], 1 at real steps
}

/**
 * The log of the summed weight of all tag paths through a linear-chain CRF, added up over the batch.
 * `scores` is [steps, batch, tags] and `transitions` is [from, to]. The gradients are the marginals.
 */
export function logPartition(scores: Value, transitions: Value, tags: number, { lengths, mask }: Padding): Value {
  const { graph } = scores;
  const peaks = graph.op("ReduceMax", [scores, graph.list(-1)]);
  const weights = graph.op("Exp", [graph.op("Max", [sub(scores, peaks), graph.scalar(FLOOR)])]);
  const moves = graph.op("Exp", [transitions]);
  const zeros = raw.zeros(stepShape(scores, tags));

  // The forward algorithm, rescaled at each step so that it can use products instead of logarithms.
  const sweep = (sequence: Value, matrix: Value): Value[] =>
    graph.scan([raw.oneMinus(zeros), zeros], [sequence], ([arriving, earlier], [weight]) => {
      const joint = mul(arriving, weight);
      const norm = rowSums(joint);
      const belief = div(joint, norm);
      return { state: [graph.op("MatMul", [belief, matrix]), belief], emit: [arriving, earlier, norm] };
    });

  const [fromLeft, earlierBeliefs, norms] = sweep(weights, moves);
  const total = graph.op("ReduceSum", [mul(add(graph.op("Log", [norms]), peaks), mask)], { keepdims: 0 });

  return graph.record(total, [scores, transitions], (dTotal) => {
    const [fromRight] = sweep(reverse(weights, lengths), graph.op("Transpose", [moves]));
    const onward = mul(weights, reverse(fromRight, lengths));
    const share = mul(onward, div(mul(mask, dTotal), rowSums(mul(fromLeft, onward))));
    return [mul(fromLeft, share), mul(moves, raw.outerSum(earlierBeliefs, share))];
  });
}
