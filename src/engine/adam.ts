const BETA1 = 0.9;
const BETA2 = 0.99;
const EPSILON = 1e-8;

export interface StepSettings {
  /** Counted from 1. */
  readonly step: number;
  readonly rate: number;
  /** Multiplies the gradient first, to average or clip it. */
  readonly gradientScale: number;
  /** Decoupled, as in AdamW. */
  readonly weightDecay: number;
}

/** Adam over one array of weights, which it changes in place. */
export class Adam {
  readonly mean: Float32Array;
  readonly variance: Float32Array;

  constructor(readonly weights: Float32Array) {
    this.mean = new Float32Array(weights.length);
    this.variance = new Float32Array(weights.length);
  }

  /** Updates the weights from `offset` on, so that an embedding pays only for the rows it used. */
  update(gradient: Float32Array, { step, rate, gradientScale, weightDecay }: StepSettings, offset = 0): void {
    const { weights, mean, variance } = this;
    const stride = rate / (1 - BETA1 ** step);
    const unbias = 1 / (1 - BETA2 ** step);
    const kept = 1 - rate * weightDecay;
    for (let i = 0, at = offset; i < gradient.length; i++, at++) {
      const g = gradient[i] * gradientScale;
      const m = BETA1 * mean[at] + (1 - BETA1) * g;
      const v = BETA2 * variance[at] + (1 - BETA2) * g * g;
      mean[at] = m;
      variance[at] = v;
      weights[at] = kept * weights[at] - (stride * m) / (Math.sqrt(v * unbias) + EPSILON);
    }
  }
}

/** The Euclidean length of all the arrays taken as one vector. */
export function norm(arrays: readonly Float32Array[]): number {
  let sum = 0;
  for (const array of arrays) for (let i = 0; i < array.length; i++) sum += array[i] * array[i];
  return Math.sqrt(sum);
}
