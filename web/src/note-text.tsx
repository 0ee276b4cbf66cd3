import { type JSX, memo, useEffect, useMemo } from "react";
import type { Range, Span } from "../../src/core/note.js";
import { selectedOffsets } from "./page-text.js";
import { overlaps, snap, trim } from "./ranges.js";
import type { Session, State } from "./session.js";

const COLOURS = 13;
/** Only the block that an edit touches is drawn again, which keeps a long note quick. */
const BLOCK = /[\s\S]{600,4000}?\n|[\s\S]{1,4000}(?:\s|$)|[\s\S]{1,4000}/gu;

export const colourOf = (label: string, labels: readonly string[]): string =>
  `colour-${labels.indexOf(label) % COLOURS}`;

interface BlockProps extends Range {
  readonly text: string;
  readonly spans: readonly Span[];
  readonly selection?: Range;
  readonly labels: readonly string[];
}

const Block = memo(
  ({ text, start, end, spans, selection, labels }: BlockProps): JSX.Element => {
    const inner = [...spans, ...(selection ? [selection] : [])]
      .flatMap((range) => [range.start, range.end])
      .filter((at) => at > start && at < end);
    const edges = [...new Set([start, end, ...inner])].sort((a, b) => a - b);
    return (
      <div>
        {edges.slice(1).map((to, i) => {
          const piece = { start: edges[i], end: to };
          const span = spans.find((each) => overlaps(each, piece));
          const classes = [span && colourOf(span.label, labels), selection && overlaps(selection, piece) && "selected"];
          const Tag = span ? "mark" : "span";
          // The label is drawn by the style sheet, so that it is never part of a selection.
          return (
            <Tag
              key={piece.start}
              data-at={piece.start}
              data-label={span?.end === to ? span.label : undefined}
              className={classes.filter(Boolean).join(" ") || undefined}
            >
              {text.slice(piece.start, to)}
            </Tag>
          );
        })}
      </div>
    );
  },
  (a, b) => a.text === b.text && JSON.stringify({ ...a, text: "" }) === JSON.stringify({ ...b, text: "" }),
);

/** A drag takes whole tokens, or with Alt held just its own characters. A click takes a span or a token. */
function takeSelection(session: Session, { altKey, target }: MouseEvent): void {
  const { note, tokens } = session.state;
  const dragged = selectedOffsets();
  if (!note || !dragged || (dragged.start === dragged.end && !(target instanceof Element && target.closest(".note"))))
    return;
  const clicked = target instanceof HTMLElement && target.matches("mark") ? Number(target.dataset.at) : undefined;
  const at = (offset: number): Range => ({ start: offset, end: offset + 1 });
  const selection =
    dragged.start === dragged.end
      ? clicked === undefined
        ? (snap(tokens, at(dragged.start)) ?? snap(tokens, at(dragged.start - 1)))
        : note.spans.find((span) => overlaps(span, at(clicked)))
      : altKey
        ? trim(note.text, dragged)
        : snap(tokens, dragged);
  getSelection()?.removeAllRanges();
  session.set({ selection });
}

export function NoteText({
  session,
  state: { note, selection },
  labels,
}: {
  session: Session;
  state: State;
  labels: readonly string[];
}): JSX.Element {
  // A browser breaks no line at a lone carriage return. The swap keeps every offset.
  const text = useMemo(() => note?.text.replace(/\r(?!\n)/g, "\n") ?? "", [note?.text]);
  const blocks = useMemo(
    () => Array.from(text.matchAll(BLOCK), ({ 0: block, index }) => ({ start: index, end: index + block.length })),
    [text],
  );
  useEffect(() => {
    const listener = (event: MouseEvent): void => takeSelection(session, event);
    addEventListener("mouseup", listener);
    return () => removeEventListener("mouseup", listener);
  }, [session]);
  useEffect(() => {
    if (selection) document.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }, [selection]);
  return (
    <article className="note" aria-label="The note" translate="no">
      {blocks.map((block) => (
        <Block
          key={block.start}
          {...block}
          text={text}
          labels={labels}
          spans={note?.spans.filter((span) => overlaps(span, block)) ?? []}
          selection={selection && overlaps(selection, block) ? selection : undefined}
        />
      ))}
    </article>
  );
}
