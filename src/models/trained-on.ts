// A digest of each note that a tagger has learnt from, so that a sign-off can leave those notes out.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ChartveilError } from "../core/errors.js";
import { listOf } from "../formats/jsonl.js";
import { readJsonFile } from "./transformer/files.js";

export const TRAINED_ON_FILE = "trained-on.json";
const VERSION = 1;

/** Nothing if the folder does not say. */
export async function readTrainedOn(folder: string): Promise<string[] | undefined> {
  const path = join(folder, TRAINED_ON_FILE);
  if (!existsSync(path)) return undefined;
  const { version, notes } = await readJsonFile(path);
  if (version !== VERSION)
    throw new ChartveilError(`${path}: this is damaged, or from a newer chartveil. Copy the model again.`);
  return listOf(notes).map(String);
}

export const encodeTrainedOn = (notes: readonly string[]): string =>
  `${JSON.stringify({ version: VERSION, notes: [...new Set(notes)].sort() })}\n`;
