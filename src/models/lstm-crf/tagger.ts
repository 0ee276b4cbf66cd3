import type { Detector, Finding } from "../../core/note.js";
import { type Tokens, tokenize } from "../../core/tokens.js";
import { Graph } from "../../engine/graph.js";
import { weightLevels } from "../../engine/int8.js";
import { compile, type Hardware, type Program } from "../../engine/runtime.js";
import { type Floats, floats, mapValues, row } from "../../engine/tensor.js";
import { type Decoded, Decoder } from "./decoder.js";
import { CONTEXT_WIDTH, CONTEXTS, contextOf, writeContext } from "./features.js";
import { encodingWidth, type Model } from "./model.js";
import { encodeWords, scoreTags } from "./network.js";
import { insideTag, labelOf, OUTSIDE } from "./tags.js";
import { batchWindows, forEachToken, layOut, sentenceEdges, type Window } from "./windows.js";
import { WordReader } from "./words.js";

/** A long note is tagged in pieces of at most this many tokens, each read with a margin of its neighbours. */
const PIECE = 384;
const MARGIN = 24;
const BATCH_TOKENS = 6144;
const CACHED_WORDS = 50_000;

interface TaggedText extends Decoded {
  readonly text: string;
  readonly tokens: Tokens;
}

interface Piece extends Window, TaggedText {
  /** The tokens that this window decides; the rest of it is margin. */
  readonly own: { readonly from: number; readonly to: number };
}

/** Runs a BiLSTM-CRF over notes of any length. */
export class Tagger implements Detector {
  readonly #reader: WordReader;
  readonly #decoder: Decoder;
  readonly #encodings = new Map<string, Float32Array>();

  private constructor(
    private readonly model: Model,
    private readonly encode: Program,
    private readonly score: Program,
  ) {
    this.#reader = new WordReader(model);
    this.#decoder = new Decoder(model.weights["crf.transitions"], model.weights["crf.edges"], model.threshold);
  }

  static async create(model: Model, { device, precision }: Hardware = {}): Promise<Tagger> {
    const graph = new Graph(false);
    const weights = mapValues(model.weights, (weight) => graph.constant(weight));
    const encodings = encodeWords(graph, weights, model.sizes, graph.input("vectors", "float32", 2));
    const scores = scoreTags(graph, weights, model, precision === "int8" ? await weightLevels() : undefined);
    return new Tagger(model, await compile({ encodings }, { device }), await compile({ scores }, { device }));
  }

  async detect(texts: readonly string[]): Promise<Finding[][]> {
    const tagged = texts.map((text): TaggedText => {
      const tokens = tokenize(text);
      return {
        text,
        tokens,
        tags: new Uint16Array(tokens.starts.length),
        risks: new Float32Array(tokens.starts.length),
      };
    });
    for (const batch of batchWindows(
      tagged.flatMap((text) => pieces(text, this.model.plain)),
      BATCH_TOKENS,
    )) {
      const scores = await this.#scoreBatch(batch);
      batch.forEach(({ from, to, own, tags, risks }, column) => {
        const decoded = this.#decoder.decode(scores, column, to - from);
        tags.set(decoded.tags.subarray(own.from - from, own.to - from), own.from);
        risks.set(decoded.risks.subarray(own.from - from, own.to - from), own.from);
      });
    }
    return tagged.map((text) => findings(text, this.model));
  }

  async #scoreBatch(batch: readonly Piece[]): Promise<Floats> {
    const { steps, lengths, words, wordIndexes } = layOut(batch);
    const encodings = await this.#encodeWords(words);
    // A word between the same kinds of gap is one row, however often it comes.
    const rows = new Int32Array(words.length * CONTEXTS);
    const distinct: number[] = [];
    const picks = floats(steps, batch.length, 1);
    forEachToken(batch, ({ text, tokens }, token, cell) => {
      const key = wordIndexes.data[cell] * CONTEXTS + (this.model.plain ? 0 : contextOf(text, tokens, token));
      rows[key] ||= distinct.push(key);
      picks.data[cell] = rows[key] - 1;
    });
    const wordWidth = encodingWidth(this.model.sizes);
    const tokens = floats(distinct.length, wordWidth + CONTEXT_WIDTH);
    distinct.forEach((key, i) => {
      const at = i * tokens.shape[1];
      tokens.data.set(encodings[Math.floor(key / CONTEXTS)], at);
      if (!this.model.plain) writeContext(key % CONTEXTS, tokens.data, at + wordWidth);
    });
    return (await this.score({ tokens, picks, lengths })).scores;
  }

  async #encodeWords(words: readonly string[]): Promise<Float32Array[]> {
    if (this.#encodings.size > CACHED_WORDS) this.#encodings.clear();
    const cached = words.map((word) => this.#encodings.get(word));
    const missing = words.filter((_, i) => !cached[i]);
    if (missing.length === 0) return cached as Float32Array[];
    const { encodings } = await this.encode(this.#reader.inputs(missing.map((word) => this.#reader.lookUp(word))));
    let next = 0;
    return words.map((word, i) => {
      const encoding = cached[i] ?? row(encodings, next++);
      // A long slice would keep its whole note alive for as long as it is a key.
      if (!cached[i]) this.#encodings.set(structuredClone(word), encoding);
      return encoding;
    });
  }
}

function pieces(text: TaggedText, bySentence = false): Piece[] {
  const edges = bySentence ? sentenceEdges(text.text, text.tokens) : [0, text.tags.length];
  return edges.slice(1).flatMap((last, passage) => {
    const first = edges[passage];
    const count = Math.ceil((last - first) / PIECE);
    const cut = (i: number): number => first + Math.floor((i * (last - first)) / count);
    return Array.from({ length: count }, (_, i) => {
      const own = { from: cut(i), to: cut(i + 1) };
      return { ...text, own, from: Math.max(first, own.from - MARGIN), to: Math.min(last, own.to + MARGIN) };
    });
  });
}

function findings({ tokens, tags, risks }: TaggedText, { labels, threshold }: Model): Finding[] {
  const found: Finding[] = [];
  for (let first = 0; first < tags.length; first++) {
    if (tags[first] === OUTSIDE) continue;
    const label = labelOf(tags[first]);
    let last = first;
    let risk = risks[first];
    while (tags[last + 1] === insideTag(label)) risk += risks[++last];
    const score = risk / (last - first + 1);
    // Above even odds, the threshold turns down doubtful spans that are on the best path.
    if (threshold <= 0.5 || score >= threshold)
      found.push({
        start: tokens.starts[first],
        end: tokens.ends[last],
        label: labels[label],
        score,
        source: "tagger",
      });
    first = last;
  }
  return found;
}
