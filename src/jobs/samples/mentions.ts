// Finding names and conditions in samples, as work for threads.
import { ConditionFinder } from "../../audit/conditions/finder.js";
import { Vocabulary } from "../../audit/conditions/vocabulary.js";
import { MentionFinder, type Mentions, NameIndex, type Names } from "../../audit/mentions.js";
import { loadModel } from "../../models/lstm-crf/folder.js";
import { Tagger } from "../../models/lstm-crf/tagger.js";
import { BUILT_IN_MODEL } from "../../models/open.js";

export interface MentionSettings {
  readonly people: readonly Names[];
  /** The site's own terms, each with its concept. */
  readonly terms: readonly (readonly [string, string])[];
}

export async function prepareMentions({
  people,
  terms,
}: MentionSettings): Promise<(texts: readonly string[]) => Promise<Mentions[]>> {
  const vocabulary = new Vocabulary();
  for (const [key, concept] of terms) vocabulary.addKey(key, { concept, all: [concept] });
  const model = await loadModel(BUILT_IN_MODEL);
  const finder = new MentionFinder(
    new NameIndex(people),
    new ConditionFinder(vocabulary),
    await Tagger.create(model),
    model,
  );
  return (texts) => finder.find(texts);
}
