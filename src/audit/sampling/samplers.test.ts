import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Random } from "../../core/random.js";
import { drawToken } from "./draw.js";
import { runChains } from "./samplers.js";

const MASK = 9;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const normalised = (weights) => weights.map((weight) => weight / weights.reduce((a, b) => a + b));
const distance = (a, b) => a.reduce((sum, share, i) => sum + Math.abs(share - b[i]), 0) / 2;
const histogram = (draws, size) => normalised(times(size, (value) => draws.filter((draw) => draw === value).length));

/** By sorting, as the methods define it. */
function truncated(shares, { topK = Infinity, nucleus = 2 }) {
  const kept = times(shares.length, () => 0);
  let mass = 0;
  for (const id of [...shares.keys()].sort((a, b) => shares[b] - shares[a]).slice(0, topK)) {
    if (mass > nucleus) break;
    kept[id] = shares[id];
    mass += shares[id];
  }
  return normalised(kept);
}

it("draws from exactly the truncated distribution", () => {
  const weights = fc
    .array(fc.integer({ min: 0, max: 9 }), { minLength: 1, maxLength: 12 })
    .filter((some) => some.some(Boolean));
  const truncation = fc.oneof(
    fc.constant({}),
    fc.record({ topK: fc.integer({ min: 1, max: 12 }) }),
    fc.record({ nucleus: fc.constantFrom(0.013, 0.517, 0.953) }),
  );
  fc.assert(
    fc.property(weights, truncation, (some, cut) => {
      const [shares, random] = [Float32Array.from(normalised(some)), new Random(1)];
      const [drawn, wanted] = [
        histogram(
          times(4000, () => drawToken(shares, cut, random)),
          some.length,
        ),
        truncated([...shares], cut),
      ];
      expect(drawn.map(Boolean)).toEqual(wanted.map(Boolean));
      expect(distance(drawn, wanted)).toBeLessThan(0.04);
    }),
  );
});

/** Runs `count` chains on a model that gives `shares(ids, position)`. */
async function run(count, length, schedule, shares, truncation = {}) {
  const chains = times(count, (i) => ({
    ids: times(length, () => MASK),
    free: times(length, (at) => at),
    random: new Random(7, i),
  }));
  const predict = async (queries) =>
    queries.map(({ ids, positions }) => {
      const rows = positions.map((position) => shares(ids, position));
      return { data: Float32Array.from(rows.flat()), shape: [rows.length, rows[0]?.length] };
    });
  await runChains(chains, predict, MASK, schedule, truncation);
  return chains.map(({ ids }) => ids);
}

describe("on a toy model of three tokens", () => {
  const random = new Random(1);
  const states = times(27, (n) => [n % 3, Math.floor(n / 3) % 3, Math.floor(n / 9)]);
  const joint = normalised(states.map(([a, b, c]) => (0.2 + random.next()) * (a === b ? 4 : 1) * (b === c ? 3 : 1)));
  const conditional = (ids, position) =>
    normalised(
      times(3, (token) =>
        states.reduce(
          (sum, state, n) =>
            state[position] === token && ids.every((id, i) => id === MASK || id === state[i]) ? sum + joint[n] : sum,
          0,
        ),
      ),
    );
  const sharesOf = (samples) =>
    histogram(
      samples.map(([a, b, c]) => a + 3 * b + 9 * c),
      27,
    );

  it.each(["paper", "fast"])("the %s sampler draws the joint distribution", async (sampler) => {
    expect(distance(sharesOf(await run(6000, 3, { sampler, burnIn: 10, steps: 20 }, conditional)), joint)).toBeLessThan(
      0.04,
    );
  });

  it("the paper's sampler follows the exact chain through burn-in and truncation", async () => {
    // Burn-in leaves the joint distribution; each later step is one product with the transition matrix.
    let exact = joint;
    for (let step = 0; step < 4; step++) {
      const next = times(27, () => 0);
      for (const [n, state] of states.entries())
        for (const at of [0, 1, 2])
          for (const [token, share] of truncated(conditional(state.with(at, MASK), at), { topK: 2 }).entries())
            next[n + (token - state[at]) * 3 ** at] += (exact[n] * share) / 3;
      exact = next;
    }
    const drawn = sharesOf(await run(6000, 3, { sampler: "paper", burnIn: 25, steps: 4 }, conditional, { topK: 2 }));
    expect(distance(drawn, exact)).toBeLessThan(0.04);
    expect(distance(drawn, joint)).toBeGreaterThan(0.1);
  });
});

it("leaves a mask in 48.8% of 100-long samples after 500 steps, and the fast sampler in none", async () => {
  const left = async (count, schedule) =>
    (await run(count, 100, schedule, () => [1])).filter((ids) => ids.includes(MASK)).length / count;
  expect(await left(1500, { sampler: "paper", burnIn: 250, steps: 250 })).toBeCloseTo(0.488, 1.1);
  for (const steps of [1, 4, 10, 49]) expect(await left(5, { sampler: "fast", burnIn: 0, steps })).toBe(0);
});

it("Mask-Predict redraws ever fewer positions, the least confident", async () => {
  const asked = [];
  // The earlier the position, the flatter its distribution.
  await run(1, 8, { sampler: "mask-predict", burnIn: 0, steps: 4 }, (_, position) => {
    asked.push(position);
    return times(8, (token) => (token < 8 - position ? 1 / (8 - position) : 0));
  });
  expect(asked.join("")).toBe("01234567" + "012345" + "0123" + "01");
});
