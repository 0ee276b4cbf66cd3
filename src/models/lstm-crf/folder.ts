import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { ChartveilError, errorCode, fileError, onFile } from "../../core/errors.js";
import { encodeSafetensors, readSafetensors } from "../../engine/safetensors.js";
import { type Floats, mapValues } from "../../engine/tensor.js";
import { LEXICON_FILES, Lexicon } from "../lexicon.js";
import { type Model, type ModelSettings, weightShapes } from "./model.js";

const FORMAT = "chartveil-lstm-crf";
const VERSION = 1;
const SETTINGS_FILE = "model.json";
const WEIGHTS_FILE = "weights.safetensors";

const width = z.int().check(z.positive());
const Header = z.object({ format: z.literal(FORMAT), version: z.int() });
const Settings = z.object({
  labels: z.array(z.string()),
  sizes: z.object({
    word: width,
    character: width,
    characterLstm: width,
    summary: z.optional(width),
    wordLstm: width,
    hidden: width,
  }),
  threshold: z.number().check(z.gt(0), z.lte(1)),
  words: z.array(z.string()),
  characters: z.array(z.string()),
});

export async function saveModel(model: Model, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await model.lexicon.save(folder);
  await writeFile(join(folder, WEIGHTS_FILE), encodeSafetensors(model.weights));
  const settings = { format: FORMAT, version: VERSION, ...Settings.parse(model) };
  await writeFile(join(folder, SETTINGS_FILE), `${JSON.stringify(settings)}\n`);
}

export async function loadModel(folder: string): Promise<Model> {
  const settings = await readSettings(folder);
  const path = join(folder, WEIGHTS_FILE);
  const [lexicon, tensors] = await Promise.all([Lexicon.load(folder), readSafetensors(path)]);
  const weights = mapValues(weightShapes(settings), (shape, name) => {
    const tensor = tensors[name];
    if (tensor?.data instanceof Float32Array && String(tensor.shape) === String(shape)) return tensor as Floats;
    throw new ChartveilError(`${path}: "${name}" does not match ${SETTINGS_FILE}. Copy the model folder again.`);
  });
  return { ...settings, lexicon, weights };
}

/** A SHA-256 that tells this model from any other, wherever its folder lies. */
export async function fingerprintModel(folder: string): Promise<string> {
  const hash = createHash("sha256");
  for (const name of [SETTINGS_FILE, WEIGHTS_FILE, ...LEXICON_FILES]) {
    const path = join(folder, name);
    hash.update(await onFile(path, () => readFile(path)));
  }
  return hash.digest("hex");
}

export async function readSettings(folder: string): Promise<ModelSettings> {
  const path = join(folder, SETTINGS_FILE);
  let json: unknown;
  try {
    json = JSON.parse(await readFile(path, "utf8"));
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "")) {
      throw new ChartveilError(`${folder}: there is no ${SETTINGS_FILE} here. Name a chartveil model's folder.`);
    }
    if (!(error instanceof SyntaxError)) throw fileError(path, error);
  }
  const version = Header.safeParse(json).data?.version;
  if (version !== undefined && version > VERSION) {
    throw new ChartveilError(`${path}: a newer chartveil wrote this (format ${version}). Upgrade chartveil.`);
  }
  const settings = Settings.safeParse(json).data;
  if (version === VERSION && settings) return settings;
  throw new ChartveilError(`${path}: this is damaged, or not a chartveil model. Copy the model folder again.`);
}
