import type { Range } from "./note.js";

/** How many of the ascending `values` are below `limit`. */
export function countBelow<T extends number | string>(values: ArrayLike<T>, limit: T): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

function surrogatePairs(text: string): number[] {
  return Array.from(text.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g), (match) => match.index);
}

function moved<T extends Range>(ranges: readonly T[], move: (offset: number) => number): T[] {
  return ranges.map((range) => ({ ...range, start: move(range.start), end: move(range.end) }));
}

/** From JavaScript string indexes to the code points that files count. */
export function toCodePoints<T extends Range>(text: string, ranges: readonly T[]): T[] {
  const pairs = surrogatePairs(text);
  return moved(ranges, (offset) => offset - countBelow(pairs, offset));
}

/** From the code points that files count to JavaScript string indexes. */
export function fromCodePoints<T extends Range>(text: string, ranges: readonly T[]): T[] {
  const pairs = surrogatePairs(text).map((index, earlier) => index - earlier);
  return moved(ranges, (offset) => offset + countBelow(pairs, offset));
}
