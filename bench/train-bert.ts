// Fine-tunes BERT-base on the notes that the built-in tagger was trained on, as a peer: train-bert.ts [EPOCHS [SHARE]]
import { writeFileSync } from "node:fs";
import { assemble, readCorpus } from "../recipes/en/corpus.js";
import { projectPath } from "../recipes/en/sources.js";
import { toCodePoints } from "../src/core/offsets.js";
import { Random } from "../src/core/random.js";
import { CHARTVEIL, scratchPath, timeCommand } from "./measure.js";

const corpus = scratchPath("notes.jsonl");
const [epochs = "1", share = "1"] = process.argv.slice(2);
const all = new Random(1).shuffled(readCorpus("training"));
const notes = all.slice(0, Number(share) * all.length).map(({ pieces }, id) => {
  const { text, spans, optional = [] } = assemble(pieces);
  return { id, text, spans: toCodePoints(text, spans), optional: toCodePoints(text, optional) };
});
writeFileSync(corpus, notes.map((note) => `${JSON.stringify(note)}\n`).join(""));
const recipe = ["--from", "google-bert/bert-base-cased", "--epochs", epochs, "--rate", "0.0001"];
timeCommand([...CHARTVEIL, "train", corpus, ...recipe, "-o", projectPath(".cache/peers/bert")]);
