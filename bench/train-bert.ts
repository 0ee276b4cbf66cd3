// Fine-tunes BERT-base on the notes that the built-in tagger was trained on, as a peer: train-bert.ts [EPOCHS [SHARE]]
import { projectPath } from "../recipes/en/sources.js";
import { CHARTVEIL, timeCommand } from "./measure.js";
import { writeRecipeNotes } from "./notes.js";

const [epochs = "1", share = "1"] = process.argv.slice(2);
const corpus = writeRecipeNotes(Number(share));
const recipe = ["--from", "google-bert/bert-base-cased", "--epochs", epochs, "--rate", "0.0001"];
timeCommand([...CHARTVEIL, "train", corpus, ...recipe, "-o", projectPath(".cache/peers/bert")]);
