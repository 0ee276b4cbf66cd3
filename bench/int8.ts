// How faithful int8 is to fp32, on real weights: int8.ts NOTES.jsonl [MASKED-MODEL] [TAGGER]
import { availableParallelism } from "node:os";
import { mean } from "../src/core/statistics.js";
import { row } from "../src/engine/tensor.js";
import { evaluate } from "../src/index.js";
import { locateModel } from "../src/models/open.js";
import { loadEncoder } from "../src/models/transformer/folder.js";
import { compileEncoder } from "../src/models/transformer/run.js";
import { maskedSequences } from "./encoder-batches.js";
import { printTable } from "./measure.js";

const [notes, masked = "google-bert/bert-base-uncased", tagger = "dslim/bert-base-NER"] = process.argv.slice(2);
const encoder = await loadEncoder(await locateModel(masked), "masked");
const batch = maskedSequences(notes, encoder, 56);

async function logShares(precision: "fp32" | "int8"): Promise<Float32Array[]> {
  const results = await (await compileEncoder(encoder, "masked", { precision, threads: availableParallelism() }))(
    batch,
  );
  return results
    .flatMap((logits) => Array.from({ length: logits.shape[0] }, (_, i) => row(logits, i)))
    .map((logits) => {
      const logSum = Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0));
      return logits.map((logit) => logit - logSum);
    });
}

const [exact, rough] = [await logShares("fp32"), await logShares("int8")];
const top = (values: Float32Array): number => values.reduce((best, value, i) => (value > values[best] ? i : best), 0);
const agreement = mean(exact.map((values, i) => Number(top(values) === top(rough[i]))));
const divergence = mean(
  exact.map((values, i) => values.reduce((sum, value, k) => sum + Math.exp(value) * (value - rough[i][k]), 0)),
);
printTable(
  ["Model", "Masks", "Same top token", "KL divergence"],
  [[masked, exact.length, `${(100 * agreement).toFixed(1)}%`, divergence.toFixed(4)]],
);

const rows: string[][] = [];
for (const precision of ["fp32", "int8"] as const) {
  const { strict, word } = await evaluate({ corpus: [notes], model: tagger, rules: false, precision });
  rows.push([precision, ...[strict.f1, word.f1].map(({ value }) => value.toFixed(4))]);
}
printTable([tagger, "Strict F1", "F1 by word"], rows);
