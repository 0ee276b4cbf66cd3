import type { Random } from "../../../src/core/random.js";
import { regionNames } from "../../../src/core/regions.js";
import { inCaseOf } from "../../../src/core/tokens.js";
import type { Lexicon } from "../../../src/models/lexicon.js";
import { ownList } from "../sources.js";
import { foreignWord } from "./draw.js";

/** How often a term that has stand-ins is replaced. */
const SWAP_RATES = { drugs: 0.4, brands: 0.4, eponyms: 0.4, abbreviations: 0.04, regions: 0.5 };

/** Swaps drugs, brands, eponyms and countries for others, so that the tagger learns their places and not just these words. */
export class LookAlikes {
  readonly #swaps = new Map<string, { list: readonly string[]; rate: number }>();

  constructor(lexicon: Lexicon) {
    for (const [name, rate] of Object.entries(SWAP_RATES)) {
      const terms = name === "regions" ? regionNames() : ownList(name);
      // An eponym is swapped without its noun, which is what tells it from a person.
      const list =
        name === "eponyms" ? terms.flatMap((term) => term.match(/^\p{Lu}\p{Ll}+(-\p{Lu}\p{Ll}+)*/u)?.[0] ?? []) : terms;
      for (const term of name === "eponyms" ? terms : list) {
        const isWord = !term.includes(" ") && lexicon.traits(term).ordinary > 0.3;
        if (!isWord && term.length > 2) this.#swaps.set(term.toLowerCase().replace("'s", ""), { list, rate });
      }
    }
  }

  swap(text: string, random: Random): string {
    return text.replace(/\p{L}+(?:-\p{Lu}\p{Ll}+)*(?=(?:'s)?( \p{L}+)?)/gu, (word, next?: string) => {
      if (word.length > 5 && random.chance(0.0003)) return foreignWord(random).toLowerCase();
      const swap = this.#swaps.get((word + (next ?? "")).toLowerCase()) ?? this.#swaps.get(word.toLowerCase());
      return swap && random.chance(swap.rate) ? inCaseOf(word, random.pick(swap.list)) : word;
    });
  }
}
