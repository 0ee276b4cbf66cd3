/** In the order in which each key is first met. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T, index: number) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  let index = 0;
  for (const item of items) {
    const key = keyOf(item, index++);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** In order, into parts of even size. */
export function cutInto<T>(items: readonly T[], parts: number): T[][] {
  const edge = (part: number): number => Math.round((part * items.length) / parts);
  return Array.from({ length: parts }, (_, part) => items.slice(edge(part), edge(part + 1)));
}

/** Into as few parts as have at most `size` each. */
export function cutEvenly<T>(items: readonly T[], size: number): T[][] {
  return cutInto(items, Math.ceil(items.length / size));
}

export function countAll<T>(items: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}
