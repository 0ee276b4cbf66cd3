import { ChartveilError } from "../core/errors.js";
import type { LabelledNote } from "../core/note.js";
import { Random } from "../core/random.js";
import { Adam, norm } from "../engine/adam.js";
import { Graph } from "../engine/graph.js";
import { compile, type Program } from "../engine/runtime.js";
import { type Floats, mapValues, row, size } from "../engine/tensor.js";
import type { Model } from "../models/lstm-crf/model.js";
import { buildLoss, dropoutWidths } from "../models/lstm-crf/network.js";
import { tagCount } from "../models/lstm-crf/tags.js";
import { batchByLength, layOut } from "../models/lstm-crf/windows.js";
import { UNKNOWN, WordReader, type WordSource } from "../models/lstm-crf/words.js";
import { cutWindows, type TaggedWindow, targetInputs } from "./batches.js";

export interface TrainingSettings {
  readonly epochs: number;
  readonly seed: number;
  /** The peak: the rate rises briefly, then falls to nothing by the last epoch. */
  readonly rate: number;
  readonly weightDecay: number;
  readonly batchTokens: number;
  readonly dropout: number;
  /** How often a word loses its learnt vector. Half as often, it loses its lexicon entry as well. */
  readonly wordDropout: number;
  readonly threads: number;
}

const WARM_UP_STEPS = 50;
/** Of the gradient of the loss per token. */
const LONGEST_GRADIENT = 0.25;
const DROPOUT_POOL = 1 << 22;

/** Trains a model's weights in place. An epoch's random choices depend only on the seed and its number. */
export class Trainer {
  readonly #reader: WordReader;
  readonly #optimisers: Record<string, Adam>;
  /** Masks are views into this at random places, which costs nothing to draw. */
  readonly #dropoutPool: Float32Array;
  #step = 0;

  private constructor(
    private readonly model: Model,
    private readonly settings: TrainingSettings,
    private readonly backpropagate: Program,
  ) {
    this.#reader = new WordReader(model);
    this.#optimisers = mapValues(model.weights, ({ data }) => new Adam(data));
    const random = new Random(settings.seed);
    const kept = 1 - settings.dropout;
    this.#dropoutPool = new Float32Array(DROPOUT_POOL).map(() => (random.chance(kept) ? 1 / kept : 0));
  }

  static async create(model: Model, settings: TrainingSettings): Promise<Trainer> {
    const graph = new Graph(true);
    const { words: _, ...dense } = model.weights;
    const weights = mapValues(dense, ({ shape }, name) => graph.input(name, "float32", shape.length));
    const vectors = graph.input("vectors", "float32", 2);
    const loss = buildLoss(graph, weights, model, vectors);
    const gradients = graph.gradients(loss, { ...weights, vectors });
    return new Trainer(model, settings, await compile({ loss, ...gradients }, settings.threads));
  }

  /** One pass over `notes`, as epoch number `epoch` from 0. Returns the tokens seen and their mean loss. */
  async runEpoch(epoch: number, notes: readonly LabelledNote[]): Promise<{ tokens: number; loss: number }> {
    const { seed, epochs, batchTokens } = this.settings;
    const random = new Random(seed, epoch);
    const windows = random.shuffled(notes.flatMap((note) => cutWindows(note, this.model.labels, random)));
    const batches = random.shuffled(batchByLength(windows, batchTokens));
    let loss = 0;
    for (const [i, batch] of batches.entries()) {
      loss += await this.#learn(batch, (epoch + i / batches.length) / epochs, random);
      if (!Number.isFinite(loss)) {
        throw new ChartveilError(`The loss is not a number in epoch ${epoch + 1}, batch ${i + 1}. Lower the rate.`);
      }
    }
    const tokens = windows.reduce((sum, { from, to }) => sum + to - from, 0);
    return { tokens, loss: loss / tokens };
  }

  async #learn(batch: readonly TaggedWindow[], progress: number, random: Random): Promise<number> {
    const { model, settings } = this;
    const { steps, lengths, words, wordIndexes } = layOut(batch);
    const sources = words.map((word) => this.#lookUp(word, random));
    const { loss, ...gradients } = await this.backpropagate({
      ...model.weights,
      ...this.#reader.inputs(sources),
      ...targetInputs(batch, steps, tagCount(model.labels)),
      ...mapValues(dropoutWidths(model.sizes), (width) => this.#dropoutMask([steps, batch.length, width], random)),
      lengths,
      wordIndexes,
    });

    const length = norm(Object.values(gradients).map(({ data }) => data));
    const step = {
      step: ++this.#step,
      rate: settings.rate * Math.min(this.#step / WARM_UP_STEPS, 1) * (1 - progress),
      gradientScale: Math.min(1 / settings.batchTokens, LONGEST_GRADIENT / length),
      weightDecay: settings.weightDecay,
    };
    const { vectors, ...dense } = gradients;
    for (const [name, { data }] of Object.entries(dense)) this.#optimisers[name].update(data, step);
    for (const [index, gradient] of sumByRow(vectors, sources)) {
      this.#optimisers.words.update(gradient, step, index * model.sizes.word);
    }
    return loss.data[0];
  }

  #lookUp(word: string, random: Random): WordSource {
    const source = this.#reader.lookUp(word);
    const draw = random.next() / this.settings.wordDropout;
    return draw < 1 ? { word, row: UNKNOWN, entry: draw < 0.5 ? -1 : source.entry } : source;
  }

  #dropoutMask(shape: number[], random: Random): Floats {
    const from = random.between(0, DROPOUT_POOL - size(shape));
    return { data: this.#dropoutPool.subarray(from, from + size(shape)), shape };
  }
}

/** Several spellings share one learnt vector. */
function sumByRow(gradients: Floats, sources: readonly WordSource[]): Map<number, Float32Array> {
  const sums = new Map<number, Float32Array>();
  sources.forEach((source, i) => {
    const gradient = row(gradients, i);
    const sum = sums.get(source.row);
    if (sum) for (let k = 0; k < sum.length; k++) sum[k] += gradient[k];
    else sums.set(source.row, gradient);
  });
  return sums;
}
