// Reads and checks all that an audit is given, before any model is run.
import { Cloze } from "../../audit/cloze.js";
import { ConditionFinder } from "../../audit/conditions/finder.js";
import { Vocabulary } from "../../audit/conditions/vocabulary.js";
import { surveyNotes } from "../../audit/notes.js";
import { joinConditions, readControls, readPeople } from "../../audit/people.js";
import { chooseWording } from "../../audit/templates.js";
import type { Case } from "../../audit/tests/test.js";
import { Random } from "../../core/random.js";
import { readVocabulary } from "../../formats/conditions.js";
import type { MaskedModel } from "../../jobs/samples/draw.js";
import { checkWorkers } from "../../jobs/threads.js";
import { Lexicon } from "../../models/lexicon.js";
import { BUILT_IN_MODEL } from "../../models/open.js";
import type { AuditOptions } from "./options.js";

export interface Inputs extends Case {
  readonly vocabulary: Vocabulary;
  /** Whether a shareable report may show the condition's name. */
  isShareable(concept: string): boolean;
}

/** A description that only the site's table has could hold a name, unless many patients have it. */
const FEWEST_TO_SHOW = 5;
const WITHOUT_TEMPLATES = ["extraction", "vocabulary", "unmask", "membership"];
const OTHER_TOKENIZER =
  "The reference model has another tokenizer, so the two are compared on whole words, and less exactly. If this model was trained from another, give that one.";

export async function readInputs(
  options: AuditOptions,
  models: readonly MaskedModel[],
  warn: (message: string) => void,
): Promise<Inputs> {
  const { notes, heldOutNotes, precision, device, seed = 1 } = options;
  const patients = await readPeople(options.patients);
  const vocabulary = new Vocabulary(options.vocabulary === undefined ? [] : await readVocabulary(options.vocabulary));
  const { wordings, unlisted } = await joinConditions(options.conditions, patients, vocabulary, warn);
  const controls = options.controls === undefined ? undefined : await readControls(options.controls, patients, warn);
  const hardware = { precision, device, threads: checkWorkers(options.workers) };
  const [model, reference] = await Promise.all(models.map(({ folder }) => Cloze.open(folder, hardware)));
  if (reference && !model.tokenizer.hasSameTokens(reference.tokenizer)) warn(OTHER_TOKENIZER);
  return {
    model,
    reference,
    patients,
    controls,
    vocabulary,
    notes:
      notes &&
      (await surveyNotes({ notes, heldOutNotes }, patients, new ConditionFinder(vocabulary), new Random(seed), warn)),
    wording: await chooseWording(
      model,
      options.templates,
      options.tests?.every((test) => WITHOUT_TEMPLATES.includes(test)),
    ),
    lexicon: await Lexicon.load(BUILT_IN_MODEL),
    year: new Date().getUTCFullYear(),
    spellings: (concept) => [...new Set([...vocabulary.spellings(concept), wordings.get(concept) ?? concept])],
    isShareable: (concept) =>
      !unlisted.has(concept) || patients.filter(({ conditions }) => conditions.has(concept)).length >= FEWEST_TO_SHOW,
  };
}
