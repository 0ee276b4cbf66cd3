import { floats, ints, row, type Tensor } from "../../engine/tensor.js";
import { FEATURE_WIDTH, writeShape } from "./features.js";
import type { Model } from "./model.js";

/** Words are spelt in groups of at most this many letters, since padding all to the longest triples the work. */
export const SPELLING_GROUPS = [3, 7, 16] as const;
const LONGEST = SPELLING_GROUPS[SPELLING_GROUPS.length - 1];

/** A product with one row takes another kernel and rounds otherwise; a word must encode alike in any company. */
const SMALLEST_GROUP = 2;

export const UNKNOWN = 0;

/** The most general spelling under which a word is looked up. */
export function generalForm(word: string): string {
  return word.toLowerCase().replace(/\d/g, "0");
}

/** Where a word's vector and traits come from. Training hides some, to teach reading by context. */
export interface WordSource {
  readonly word: string;
  /** Among the learnt vectors. */
  readonly row: number;
  /** In the lexicon, or -1. */
  readonly entry: number;
}

/** Turns words into the inputs of `encodeWords`. */
export class WordReader {
  readonly #rows: Map<string, number>;
  readonly #characters: Map<string, number>;

  constructor(private readonly model: Model) {
    this.#rows = new Map(model.words.map((word, i) => [word, i + 1]));
    this.#characters = new Map(model.characters.map((character, i) => [character, i + 1]));
  }

  lookUp(word: string): WordSource {
    const row = this.#rows.get(word) ?? this.#rows.get(word.toLowerCase()) ?? this.#rows.get(generalForm(word));
    return { word, row: row ?? UNKNOWN, entry: this.model.lexicon.find(word) };
  }

  inputs(sources: readonly WordSource[]): Record<string, Tensor> {
    const { lexicon, sizes, weights } = this.model;
    const vectors = floats(sources.length, sizes.word);
    const features = floats(sources.length, FEATURE_WIDTH);
    sources.forEach((source, i) => {
      row(vectors, i).set(row(weights.words, source.row));
      lexicon.addVector(source.entry, row(vectors, i));
      lexicon.copyTraits(source.entry, row(features, i));
      writeShape(source.word, row(features, i));
    });
    return { vectors, features, ...this.#spell(sources.map(({ word }) => this.#letters(word))) };
  }

  /** A very long word keeps its two ends. An unknown accented letter reads as its base letter. */
  #letters(word: string): number[] {
    const kept = word.length > LONGEST ? word.slice(0, LONGEST / 2) + word.slice(-LONGEST / 2) : word;
    const known = this.#characters;
    return Array.from(kept, (letter) => known.get(letter) ?? known.get(letter.normalize("NFD")[0]) ?? UNKNOWN);
  }

  #spell(words: readonly number[][]): Record<string, Tensor> {
    const spellings = ints(words.length);
    const inputs: Record<string, Tensor> = { spellings };
    const groups = words.map((word) => SPELLING_GROUPS.findIndex((longest) => word.length <= longest));
    let spelt = 0;
    SPELLING_GROUPS.forEach((longest, group) => {
      const members = [...words.keys()].filter((i) => groups[i] === group);
      const count = Math.max(members.length, SMALLEST_GROUP);
      const letters = ints(longest, count);
      const lengths = ints(count);
      const last = ints(count);
      members.forEach((member, column) => {
        words[member].forEach((letter, step) => {
          letters.data[step * count + column] = letter;
        });
        lengths.data[column] = words[member].length;
        last.data[column] = (words[member].length - 1) * count + column;
        spellings.data[member] = spelt + column;
      });
      spelt += count;
      Object.assign(inputs, { [`letters${group}`]: letters, [`lengths${group}`]: lengths, [`last${group}`]: last });
    });
    return inputs;
  }
}
