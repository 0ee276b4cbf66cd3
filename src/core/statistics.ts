import type { Random } from "./random.js";

/** A value with its 95% interval. */
export interface Estimate {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

export const RESAMPLES = 1000;
const Z95 = 1.959964;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The middle 95% of `draws`, widened if need be to hold the value. */
export function withInterval(value: number, draws: ArrayLike<number>): Estimate {
  const sorted = Float64Array.from(draws).sort();
  const [low = value, high = value] = [0.025, 0.975].map((share) => sorted[Math.floor(share * sorted.length)]);
  return { value, low: Math.min(low, value), high: Math.max(high, value) };
}

/** How often each of `count` items is drawn, in `count` draws with replacement. */
export function resample(count: number, random: Random): Uint32Array {
  const times = new Uint32Array(count);
  for (let i = 0; i < count; i++) times[random.between(0, count - 1)]++;
  return times;
}

/** Wilson's interval, which unlike resampling stays wide when every case went one way. */
export function proportion(hits: number, count: number): Estimate {
  const z2 = Z95 ** 2;
  const centre = (hits + z2 / 2) / (count + z2);
  const reach = (Z95 * Math.sqrt((hits * (count - hits)) / count + z2 / 4)) / (count + z2);
  return { value: hits / count, low: hits === 0 ? 0 : centre - reach, high: hits === count ? 1 : centre + reach };
}

/** The mean, by the normal approximation. `inflation` multiplies its variance. */
export function normalInterval(values: readonly number[], inflation = 1): Estimate {
  const value = mean(values);
  const variance = mean(values.map((each) => (each - value) ** 2)) / Math.max(1, values.length - 1);
  const reach = Z95 * Math.sqrt(variance * inflation);
  return { value, low: value - reach, high: value + reach };
}
