// BIO tags as numbers: 0 is outside; label `i` begins with 2i + 1 and continues with 2i + 2.

export const OUTSIDE = 0;

export function tagCount(labels: readonly string[]): number {
  return 2 * labels.length + 1;
}

export function beginTag(label: number): number {
  return 2 * label + 1;
}

export function insideTag(label: number): number {
  return 2 * label + 2;
}

export function isInside(tag: number): boolean {
  return tag !== OUTSIDE && tag % 2 === 0;
}

/** -1 for the outside tag. */
export function labelOf(tag: number): number {
  return (tag - 1) >> 1;
}

export function mayFollow(earlier: number, tag: number): boolean {
  return !isInside(tag) || labelOf(earlier) === labelOf(tag);
}
