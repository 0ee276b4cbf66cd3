/** Groups sequences of like length, longest first, into batches of at most `budget` tokens with padding. */
export function batchByLength<T>(sequences: readonly T[], lengthOf: (sequence: T) => number, budget: number): T[][] {
  const sorted = sequences.toSorted((a, b) => lengthOf(b) - lengthOf(a));
  const batches: T[][] = [];
  for (let next = 0; next < sorted.length; ) {
    const count = Math.max(1, Math.floor(budget / lengthOf(sorted[next])));
    batches.push(sorted.slice(next, next + count));
    next += count;
  }
  return batches;
}
