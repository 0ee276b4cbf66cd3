import { fileURLToPath } from "node:url";
import type { Detector, Finding } from "../core/note.js";
import { toPlain } from "../core/plain.js";
import { loadModel } from "../models/lstm-crf/folder.js";
import { Tagger } from "../models/lstm-crf/tagger.js";
import { English } from "./english.js";
import { withoutLookAlikes } from "./look-alikes.js";
import { complete, merge, splitAtLineBreaks } from "./merge.js";
import { findTitledNames } from "./names.js";
import { findWords, type Word } from "./phrases.js";
import { findRepeats } from "./repeats.js";
import { RULES } from "./rules/all.js";
import { applyRules } from "./rules/rule.js";
import { type DeniedTerm, TermLists } from "./term-lists.js";

export interface DetectionOptions {
  /** A model folder. The default is the built-in English tagger. */
  readonly model?: string;
  /** `false` leaves the tagger on its own, with no patterns and no search for repeats. */
  readonly rules?: boolean;
  /** Words and phrases to keep. */
  readonly allow?: readonly string[];
  /** Words and phrases to remove, even if they are allowed. */
  readonly deny?: readonly DeniedTerm[];
}

const BUILT_IN_MODEL = fileURLToPath(new URL("../../models/en", import.meta.url));

/** The tagger, the rules and the site's lists as one detector. */
export async function createDetector({
  model,
  rules = true,
  allow = [],
  deny = [],
}: DetectionOptions = {}): Promise<Detector> {
  const lists = new TermLists(allow, deny);
  const chosen = await loadModel(model ?? BUILT_IN_MODEL);
  const tagger = await Tagger.create(chosen);
  const { lexicon, words: chartWords } = rules && model ? await loadModel(BUILT_IN_MODEL) : chosen;
  const english = new English(lexicon, chartWords);

  function withRules(text: string, words: readonly Word[], tagged: readonly Finding[]): Finding[] {
    const plausible = withoutLookAlikes(text, tagged, english).map((finding) => complete(text, finding));
    const titled = findTitledNames(text, english).map((finding) => complete(text, finding));
    const found = lists.withoutAllowed(text, words, merge([...applyRules(text, RULES), ...plausible, ...titled]));
    return [...found, ...lists.withoutAllowed(text, words, findRepeats(text, words, found, english))];
  }

  return {
    async detect(texts) {
      const plain = texts.map(toPlain);
      const tagged = await tagger.detect(plain.map(({ text }) => text));
      return plain.map(({ text, restore }, i) => {
        const words = findWords(text);
        const found = rules ? withRules(text, words, tagged[i]) : lists.withoutAllowed(text, words, tagged[i]);
        const lines = merge([...lists.denied(words), ...found]).flatMap((finding) => splitAtLineBreaks(text, finding));
        // Two findings can meet inside one character, such as a ligature.
        return merge(lines.map(restore));
      });
    },
  };
}
