import { fileURLToPath } from "node:url";
import { type Detector, type Finding, LABELS } from "../core/note.js";
import type { Patient } from "../core/patient.js";
import { toPlain } from "../core/plain.js";
import { loadModel, readSettings } from "../models/lstm-crf/folder.js";
import { Tagger } from "../models/lstm-crf/tagger.js";
import { English } from "./english.js";
import { findKnown } from "./known.js";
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

export interface NoteDetector extends Detector {
  /** `known` gives, for each text, what is on record of its patient. */
  detect(texts: readonly string[], known?: readonly (readonly Patient[] | undefined)[]): Promise<Finding[][]>;
}

export const BUILT_IN_MODEL = fileURLToPath(new URL("../../models/en", import.meta.url));

/** The tagger, the rules and the site's lists as one detector. */
export async function createDetector({
  model,
  rules = true,
  allow = [],
  deny = [],
}: DetectionOptions = {}): Promise<NoteDetector> {
  const lists = new TermLists(allow, deny);
  const chosen = await loadModel(model ?? BUILT_IN_MODEL);
  const tagger = await Tagger.create(chosen);
  const { lexicon, words: chartWords } = rules && model ? await loadModel(BUILT_IN_MODEL) : chosen;
  const english = new English(lexicon, chartWords);

  function withRules(
    text: string,
    words: readonly Word[],
    tagged: readonly Finding[],
    listed: readonly Finding[],
  ): Finding[] {
    const plausible = withoutLookAlikes(text, tagged, english).map((finding) => complete(text, finding));
    const titled = findTitledNames(text, english).map((finding) => complete(text, finding));
    const found = lists.withoutAllowed(text, words, merge([...applyRules(text, RULES), ...plausible, ...titled]));
    return [...found, ...lists.withoutAllowed(text, words, findRepeats(text, words, [...found, ...listed], english))];
  }

  return {
    async detect(texts, known = []) {
      const plain = texts.map(toPlain);
      const tagged = await tagger.detect(plain.map(({ text }) => text));
      return plain.map(({ text, restore }, i) => {
        const words = findWords(text);
        const listed = known[i]?.flatMap((patient) => findKnown(text, words, patient)) ?? [];
        const found = rules ? withRules(text, words, tagged[i], listed) : lists.withoutAllowed(text, words, tagged[i]);
        const lines = merge([...listed, ...lists.denied(words), ...found]).flatMap((finding) =>
          splitAtLineBreaks(text, finding),
        );
        // Two findings can meet inside one character, such as a ligature.
        return merge(lines.map(restore));
      });
    },
  };
}

/** Every label that such a detector could give. */
export async function labelsOf({ model = BUILT_IN_MODEL, deny = [] }: DetectionOptions): Promise<string[]> {
  const denied = deny.flatMap((term) => (typeof term === "string" ? [] : [term.label]));
  return [...new Set([...LABELS, ...(await readSettings(model)).labels, ...denied])];
}
