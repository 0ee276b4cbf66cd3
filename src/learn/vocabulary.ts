import { coverage, type LabelledNote } from "../core/note.js";
import { tokenize } from "../core/tokens.js";
import type { ModelSettings } from "../models/lstm-crf/model.js";
import { generalForm } from "../models/lstm-crf/words.js";

/**
 * The words and characters seen at least `minCount` times. Words inside identifiers do not count: a model
 * folder must not list patients' names.
 */
export function collectVocabulary(
  notes: readonly LabelledNote[],
  minCount: number,
): Pick<ModelSettings, "words" | "characters"> {
  const words = new Map<string, number>();
  const characters = new Map<string, number>();
  const count = (counts: Map<string, number>, key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const { text, spans, optional = [] } of notes) {
    const hidden = coverage(text.length, [...spans, ...optional]);
    const { starts, ends } = tokenize(text);
    starts.forEach((start, i) => {
      const word = text.slice(start, ends[i]);
      for (const character of word) count(characters, character);
      // Small numbers keep their digits: 10 and 52 say more than "00" does.
      if (!hidden.subarray(start, ends[i]).includes(1)) count(words, /^\d\d?$/.test(word) ? word : generalForm(word));
    });
  }
  const frequent = (counts: Map<string, number>): string[] =>
    [...counts]
      .filter(([, seen]) => seen >= minCount)
      .map(([key]) => key)
      .sort();
  return { words: frequent(words), characters: frequent(characters) };
}
