// Moving through a note token by token, as the tagger reads it.
import type { Range, Span } from "../../src/core/note.js";
import { countBelow } from "../../src/core/offsets.js";
import type { Tokens } from "../../src/core/tokens.js";

export const overlaps = (a: Range, b: Range): boolean => a.start < b.end && b.start < a.end;
export const isSameRange = (a: Range, b?: Range): boolean => a.start === b?.start && a.end === b.end;

/** The first and the last token that the range touches. */
const edges = ({ starts, ends }: Tokens, { start, end }: Range): [number, number] => [
  countBelow(ends, start + 1),
  countBelow(starts, end) - 1,
];

function between({ starts, ends }: Tokens, first: number, last: number): Range | undefined {
  return first >= 0 && first <= last && last < starts.length ? { start: starts[first], end: ends[last] } : undefined;
}

/** Outwards, to whole tokens. */
export const snap = (tokens: Tokens, range: Range): Range | undefined => between(tokens, ...edges(tokens, range));

export function trim(text: string, { start, end }: Range): Range | undefined {
  const inner = text.slice(start, end);
  return inner.trim() ? { start: end - inner.trimStart().length, end: start + inner.trimEnd().length } : undefined;
}

export function neighbour(tokens: Tokens, range: Range | undefined, step: 1 | -1): Range | undefined {
  const at = range ? edges(tokens, range)[step > 0 ? 1 : 0] + step : 0;
  return between(tokens, at, at);
}

/** The edge that is not moved stays where it is, even inside a token. */
export function resize(tokens: Tokens, range: Range, edge: keyof Range, step: 1 | -1): Range | undefined {
  const [first, last] = edges(tokens, range);
  const moved = edge === "start" ? between(tokens, first + step, last) : between(tokens, first, last + step);
  return moved && { start: range.start, end: range.end, [edge]: moved[edge] };
}

/** Wherever the same words stand whole, in any case, and are not inside a longer span. */
export function occurrences(text: string, span: Span, spans: readonly Span[]): Span[] {
  const words = text
    .slice(span.start, span.end)
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  return Array.from(
    text.matchAll(new RegExp(`(?<![\\p{L}\\p{N}\\p{M}])${words}(?![\\p{L}\\p{N}\\p{M}])`, "giu")),
    ({ 0: found, index }) => ({
      start: index,
      end: index + found.length,
      label: span.label,
    }),
  ).filter(
    (found) => !spans.some((other) => overlaps(found, other) && (other.start < found.start || other.end > found.end)),
  );
}
