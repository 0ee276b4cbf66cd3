// Between places on the page and offsets in the note. Each piece of text sits in an element that says where it starts.
import type { Range as Offsets } from "../../src/core/note.js";
import { countBelow } from "../../src/core/offsets.js";
import type { Tokens } from "../../src/core/tokens.js";

const pieces = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(".note [data-at]")];
const startOf = (piece: HTMLElement): number => Number(piece.dataset.at);

/** The part of the browser's selection that lies in the note. */
export function selectedOffsets(): Offsets | undefined {
  const selection = getSelection();
  if (!selection?.rangeCount) return undefined;
  const range = selection.getRangeAt(0);
  const touched = pieces().filter((piece) => piece.firstChild && range.intersectsNode(piece.firstChild));
  const [first, last] = [touched[0], touched.at(-1)];
  if (!first || !last) return undefined;
  return {
    start: startOf(first) + (range.startContainer === first.firstChild ? range.startOffset : 0),
    end: startOf(last) + (range.endContainer === last.firstChild ? range.endOffset : (last.textContent?.length ?? 0)),
  };
}

/** The token that is nearest above or below, on the lines as they are wrapped. */
export function rangeOnNextLine({ starts, ends }: Tokens, { start }: Offsets, step: 1 | -1): Offsets | undefined {
  const all = pieces();
  const places = all.map(startOf);
  function boxAt(offset: number): DOMRect {
    const piece = all[countBelow(places, offset + 1) - 1];
    const range = new Range();
    range.setStart(piece.firstChild as Text, offset - startOf(piece));
    range.setEnd(piece.firstChild as Text, offset - startOf(piece) + 1);
    return range.getBoundingClientRect();
  }
  const here = boxAt(start);
  let best: { token: number; box: DOMRect } | undefined;
  for (let token = countBelow(starts, start) + step; token >= 0 && token < starts.length; token += step) {
    const box = boxAt(starts[token]);
    const isOnLineOf = (other: DOMRect): boolean => Math.abs(box.top - other.top) < other.height / 2;
    if (isOnLineOf(here)) continue;
    if (best && !isOnLineOf(best.box)) break;
    if (!best || Math.abs(box.left - here.left) < Math.abs(best.box.left - here.left)) best = { token, box };
  }
  return best && { start: starts[best.token], end: ends[best.token] };
}
