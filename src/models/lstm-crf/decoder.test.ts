import fc from "fast-check";
import { expect, it } from "vitest";
import { Random } from "../../core/random.js";
import { floats } from "../../engine/tensor.js";
import { Decoder } from "./decoder.js";

const TAGS = 5; // O, B-x, I-x, B-y, I-y
const isWellFormed = (path) => path.every((tag, t) => ![2, 4].includes(tag) || [tag, tag - 1].includes(path[t - 1]));
const allPaths = (length) =>
  length === 0 ? [[]] : allPaths(length - 1).flatMap((path) => [0, 1, 2, 3, 4].map((tag) => [...path, tag]));

it("agrees with listing every well-formed path", () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 1, max: 4 }), (seed, length) => {
      const random = new Random(seed);
      const [transitions, edges, scores] = [floats(TAGS, TAGS), floats(2, TAGS), floats(4, 2, TAGS)];
      for (const { data } of [transitions, edges, scores]) data.set(data.map(() => 4 * random.next() - 2));
      const weigh = (path) =>
        Math.exp(
          path.reduce(
            (sum, tag, t) =>
              sum +
              scores.data[(2 * t + 1) * TAGS + tag] +
              (t ? transitions.data[path[t - 1] * TAGS + tag] : edges.data[tag]),
            edges.data[TAGS + path.at(-1)],
          ),
        );
      const paths = allPaths(length)
        .filter(isWellFormed)
        .sort((a, b) => weigh(b) - weigh(a));
      const total = (some) => some.reduce((sum, path) => sum + weigh(path), 0);
      const expected = paths[0].map((_, t) => total(paths.filter((path) => path[t] !== 0)) / total(paths));

      const { tags, risks } = new Decoder(transitions, edges, 1).decode(scores, 1, length);
      expect([...tags]).toEqual(paths[0]);
      expect([...risks]).toEqual(expected.map((risk) => expect.closeTo(risk, 3)));

      const cautious = new Decoder(transitions, edges, 0.3).decode(scores, 1, length);
      expect([...cautious.tags]).toEqual(
        paths.find((path) => path.every((tag, t) => tag !== 0 || cautious.risks[t] < 0.3)),
      );
    }),
  );
});

it("gives the same answers where it passes over plain stretches", () => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const random = new Random(seed);
      const [transitions, edges, scores] = [floats(TAGS, TAGS), floats(2, TAGS), floats(60, 1, TAGS)];
      for (const { data } of [transitions, edges, scores]) data.set(data.map(() => 4 * random.next() - 2));
      for (let t = 0; t < 60; t++) if (random.chance(0.85)) scores.data[t * TAGS] += 22;
      // With so low a threshold, no token is plain.
      const quick = new Decoder(transitions, edges, 1).decode(scores, 0, 60);
      const { risks } = new Decoder(transitions, edges, 1e-30).decode(scores, 0, 60);
      expect([...quick.risks]).toEqual([...risks].map((risk) => expect.closeTo(risk, 3)));
      expect(isWellFormed([...quick.tags])).toBe(true);
    }),
  );
});
