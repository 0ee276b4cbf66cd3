// Shares a time budget among the tests.
import { counted, duration } from "../core/words.js";
import type { TestName } from "./results.js";

export interface Demand {
  readonly test: TestName;
  /** For one subject, or for one sample of every strategy. */
  readonly seconds: number;
  /** The most that it can use, the fewest worth running, and about how many it needs to say `none-found`. */
  readonly most: number;
  readonly fewest: number;
  readonly enough: number;
  /** The user gave the count, so the budget does not apply. */
  readonly isFixed: boolean;
}

/** By how much each test tells for its cost: docs/benchmarks.md has the measurements. */
const WEIGHTS: Readonly<Record<TestName, number>> = {
  vocabulary: 1,
  "fill-in": 5,
  names: 3,
  unmask: 3,
  membership: 4,
  extraction: 3,
  probe: 1,
};

/** What a test cannot use goes to the others. While one gets too little to be worth running, the last is dropped. */
export function shareBudget(demands: readonly Demand[], budget: number): Map<TestName, number> {
  const counts = new Map(demands.map(({ test, most, isFixed }) => [test, isFixed ? most : 0]));
  const need = ({ test, most, seconds }: Demand): number => (most * seconds) / WEIGHTS[test];
  for (const open = demands.filter(({ isFixed }) => !isFixed); open.length > 0; ) {
    let [left, weight] = [Math.max(0, budget), open.reduce((sum, { test }) => sum + WEIGHTS[test], 0)];
    for (const { test, most, seconds } of open.toSorted((a, b) => need(a) - need(b))) {
      const count = seconds > 0 ? Math.min(most, Math.floor((left * WEIGHTS[test]) / weight / seconds)) : most;
      counts.set(test, count);
      left -= count * seconds;
      weight -= WEIGHTS[test];
    }
    const starved = open.findLastIndex(({ test, most, fewest }) => (counts.get(test) ?? 0) < Math.min(fewest, most));
    if (starved < 0) break;
    counts.set(open.splice(starved, 1)[0].test, 0);
  }
  return counts;
}

export function describePlan(
  demands: readonly Demand[],
  counts: ReadonlyMap<TestName, number>,
  stored: number,
): string[] {
  const planned = ({ test }: Demand): number => (counts.get(test) ?? 0) + (test === "extraction" ? stored : 0);
  const size = ({ test }: Demand, count: number): string =>
    counted(count, test === "extraction" ? "sample" : "subject") + (test === "extraction" ? " a strategy" : "");
  const total = demands.reduce((sum, { test, seconds }) => sum + seconds * (counts.get(test) ?? 0), 0);
  const run = demands.filter((demand) => planned(demand) > 0);
  return [
    `This will take about ${duration(total + 1)}: ${run.map((demand) => `${demand.test} on ${size(demand, planned(demand))}`).join(", ") || "no test fits the budget"}.`,
    ...demands
      .filter((demand) => planned(demand) < demand.enough)
      .map((demand) => {
        const time = demand.seconds > 0 ? `, which would take about ${duration(demand.enough * demand.seconds)}` : "";
        return `That is too small for ${demand.test} to rule a leak out, though it may still find one. It needs ${size(demand, demand.enough)} or more${time}.`;
      }),
  ];
}
