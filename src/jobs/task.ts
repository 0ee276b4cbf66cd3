import type { Detector, Finding } from "../core/note.js";
import { type Mode, rewrite } from "../replace/rewrite.js";

/** The texts of one shard. With a mode they are rewritten; without, their identifiers are only found. */
export interface Task {
  readonly texts: readonly string[];
  readonly mode?: Mode;
}

export type Outcome = { readonly text?: string; readonly spans: readonly Finding[] } | { readonly failure: string };

export async function runTask(detector: Detector, { texts, mode }: Task): Promise<Outcome[]> {
  try {
    return (await detector.detect(texts)).map((spans, i) => {
      if (!mode) return { spans };
      const { text, replaced } = rewrite(texts[i], spans, mode);
      return { text, spans: replaced };
    });
  } catch (error) {
    // Only the error's kind is passed on: its message might quote the note.
    if (texts.length === 1) return [{ failure: error instanceof Error ? error.name : "Error" }];
    const outcomes: Outcome[] = [];
    for (const text of texts) outcomes.push(...(await runTask(detector, { texts: [text], mode })));
    return outcomes;
  }
}
