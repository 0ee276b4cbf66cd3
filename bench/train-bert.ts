// Fine-tunes BERT-base on the notes that the built-in tagger was trained on, as a peer: train-bert.ts [EPOCHS]
import { writeFileSync } from "node:fs";
import { assemble, readCorpus } from "../recipes/en/corpus.js";
import { projectPath } from "../recipes/en/sources.js";
import { toCodePoints } from "../src/core/offsets.js";
import { CHARTVEIL, scratchPath, timeCommand } from "./measure.js";

const corpus = scratchPath("notes.jsonl");
const notes = readCorpus("training").map(({ pieces }, id) => {
  const { text, spans, optional = [] } = assemble(pieces);
  return { id, text, spans: toCodePoints(text, spans), optional: toCodePoints(text, optional) };
});
writeFileSync(corpus, notes.map((note) => `${JSON.stringify(note)}\n`).join(""));
const recipe = ["--from", "google-bert/bert-base-cased", "--epochs", process.argv[2] ?? "1", "--rate", "0.0001"];
timeCommand([...CHARTVEIL, "train", corpus, ...recipe, "-o", projectPath(".cache/peers/bert")]);
