import { coverage, type Detector, type LabelledNote } from "../core/note.js";
import { Random } from "../core/random.js";
import type { Floats } from "../engine/tensor.js";
import type { Model } from "../models/lstm-crf/model.js";
import { Tagger } from "../models/lstm-crf/tagger.js";
import { identifierSwapper } from "./augment.js";
import { chooseRecipe, type Origin, type RecipeOptions } from "./recipe.js";
import { labelsIn } from "./start.js";
import { Trainer } from "./trainer.js";

/** A model in training, as the training loop sees it. */
export interface Learner {
  readonly epochs: number;
  /** Training stops after this many epochs with no gain. */
  readonly patience: number;
  /** The live weights. Writing into them changes the model. */
  readonly weights: Readonly<Record<string, Floats>>;
  /** The optimiser's, just as live. */
  readonly state: Readonly<Record<string, Floats>>;
  runEpoch(epoch: number): Promise<{ tokens: number; loss: number }>;
  /** Tags with the weights as they are now. */
  tagger(threshold?: number): Promise<Detector>;
}

/** A corpus that never marks phones, say, must not teach the base that phones are harmless. */
async function leaveOpenWhatIsNeverMarked(notes: readonly LabelledNote[], base: Model): Promise<LabelledNote[]> {
  const marked = labelsIn(notes);
  const found = await (await Tagger.create(base)).detect(notes.map(({ text }) => text));
  return notes.map((note, i) => {
    const gold = coverage(note.text.length, note.spans);
    const unmarked = found[i].filter(
      ({ start, end, label }) => !marked.includes(label) && !gold.subarray(start, end).includes(1),
    );
    return { ...note, optional: [...(note.optional ?? []), ...unmarked] };
  });
}

/** `notes` are in plain text. */
export async function createLearner(
  notes: readonly LabelledNote[],
  origin: Origin,
  options: RecipeOptions,
): Promise<Learner & { readonly model: Model; readonly rate: number }> {
  const { model, settings, swapChance, patience } = chooseRecipe(notes, origin, options);
  const taught = origin.base && settings.isAnchored ? await leaveOpenWhatIsNeverMarked(notes, origin.base) : notes;
  const draw = identifierSwapper(taught, swapChance);
  const trainer = await Trainer.create(model, settings);
  return {
    model,
    rate: settings.rate,
    epochs: settings.epochs,
    patience,
    weights: model.weights,
    state: trainer.state,
    runEpoch: (epoch) => trainer.runEpoch(epoch, draw(new Random(options.seed, epoch, 1))),
    tagger: (threshold = model.threshold) => Tagger.create({ ...model, threshold }),
  };
}
