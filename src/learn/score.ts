import { coverage, type LabelledNote, type Range } from "../core/note.js";
import { WORD } from "../core/tokens.js";

export type Outcome = "found" | "missed" | "false-alarm" | "kept";

export interface JudgedWord extends Range {
  readonly outcome: Outcome;
}

/** Judges each word, whatever its label. An identifier word is found only when it is wholly covered. */
export function judgeWords({ text, spans, optional = [] }: LabelledNote, predicted: readonly Range[]): JudgedWord[] {
  const [gold, open, removed] = [spans, optional, predicted].map((ranges) => coverage(text.length, ranges));
  return [...text.matchAll(WORD)].flatMap(({ index: start, 0: word }): JudgedWord[] => {
    const end = start + word.length;
    const cut = removed.subarray(start, end);
    if (gold.subarray(start, end).includes(1)) {
      const survives = cut.some((gone, i) => !gone && gold[start + i]);
      return [{ start, end, outcome: survives ? "missed" : "found" }];
    }
    if (open.subarray(start, end).includes(1)) return [];
    return [{ start, end, outcome: cut.includes(1) ? "false-alarm" : "kept" }];
  });
}

export interface WordScore extends Readonly<Record<Outcome, number>> {
  readonly recall: number;
  readonly precision: number;
}

export function scoreWords(words: readonly JudgedWord[]): WordScore {
  const counts = { found: 0, missed: 0, "false-alarm": 0, kept: 0 };
  for (const { outcome } of words) counts[outcome]++;
  const share = (others: number): number => (counts.found === 0 ? 0 : counts.found / (counts.found + others));
  return { ...counts, recall: share(counts.missed), precision: share(counts["false-alarm"]) };
}
