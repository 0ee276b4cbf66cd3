import { readFileSync } from "node:fs";
import { assemble, readCorpus } from "../recipes/en/corpus.js";
import type { LabelledNote } from "../src/core/note.js";
import { fromCodePoints } from "../src/core/offsets.js";

export function readJsonLines<T>(path: string): T[] {
  return readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line) as T);
}

export function readGold(path: string): LabelledNote[] {
  return readJsonLines<LabelledNote>(path).map(({ text, spans, optional = [] }) => ({
    text,
    spans: fromCodePoints(text, spans),
    optional: fromCodePoints(text, optional),
  }));
}

/** The recipe's held-out notes, by style. Ages under 90 become optional, as they are in other gold notes. */
export function readValidation(): Map<string, LabelledNote[]> {
  const styles = new Map<string, LabelledNote[]>();
  for (const { style, pieces } of readCorpus("validation")) {
    const note = assemble(
      pieces.map((piece) =>
        piece.label === "AGE" && !/9\d|1\d\d|ninet[yi]|hundred/i.test(piece.text) ? { ...piece, label: "opt" } : piece,
      ),
    );
    styles.set(style, [...(styles.get(style) ?? []), note]);
  }
  return styles;
}
