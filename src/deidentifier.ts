import { ChartveilError, UsageError } from "./core/errors.js";
import type { Finding } from "./core/note.js";
import { createDetector, type DetectionOptions } from "./detect/pipeline.js";
import { LONGEST_NOTE, TOO_LONG } from "./formats/source.js";
import { checkMode, type Deidentified, type Mode, rewrite } from "./replace/rewrite.js";

/** Both methods work on the calling thread. For many notes, `deidentifyFiles` uses all cores. */
export interface Deidentifier {
  /** Everything found, in order and without overlaps, including what the policy keeps (an age under 90). */
  detect(text: string): Promise<Finding[]>;
  deidentify(text: string, options?: { readonly mode?: Mode }): Promise<Deidentified>;
}

/**
 * Loads the model. Make one and reuse it.
 *
 * @example
 * const veil = await createDeidentifier();
 * const { text } = await veil.deidentify("Seen by Dr. Oyelaran."); // "Seen by Dr. [NAME]."
 */
export async function createDeidentifier(options: DetectionOptions = {}): Promise<Deidentifier> {
  const detector = await createDetector(options);

  async function detect(text: string): Promise<Finding[]> {
    if (typeof text !== "string") throw new UsageError("A note must be a string. Decode it first.");
    if (text.length > LONGEST_NOTE) throw new ChartveilError(`The note was refused: ${TOO_LONG}`);
    return (await detector.detect([text]))[0];
  }

  return {
    detect,
    async deidentify(text, { mode = "tag" } = {}) {
      checkMode(mode);
      return rewrite(text, await detect(text), mode);
    },
  };
}
