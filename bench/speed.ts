// chartveil beside Presidio, whole process, on the same cores: speed.ts NOTES.jsonl...
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { projectPath } from "../recipes/en/sources.js";
import { CHARTVEIL, printTable, scratchPath, timeCommand } from "./measure.js";
import { readJsonLines } from "./notes.js";

/** Enough that Presidio's start is a small share of its time. */
const WORDS = 600_000;

const texts = process.argv.slice(2).flatMap((path) => readJsonLines<{ text: string }>(path).map(({ text }) => text));
if (texts.length === 0) throw new Error("Name one or more JSON Lines files of notes.");
const wordsOnce = texts.join(" ").split(/\s+/).length;
const copies = Math.ceil(WORDS / wordsOnce);

function time(notes: readonly string[], runs: number): number[] {
  const [input, output] = [scratchPath("in.jsonl"), scratchPath("out.jsonl")];
  writeFileSync(input, notes.map((text, id) => `${JSON.stringify({ id, text })}\n`).join(""));
  const presidio = [projectPath(".cache/peers/python/bin/python"), projectPath("bench/presidio.py")];
  return [
    timeCommand([...CHARTVEIL, "deid", input, "-o", output, "--quiet"], runs),
    timeCommand([...presidio, input, output, String(availableParallelism())], runs),
  ];
}

const bulk = time(Array.from({ length: copies }, () => texts).flat(), 1);
const cold = time(["Seen by Dr. Oyelaran on 03/04/2021."], 3);
const ratio = ([ours, theirs]: number[]): string => (theirs / ours).toFixed(1);
printTable(
  ["", "chartveil", "Presidio", "Ratio"],
  [
    [
      `Words a second, over ${copies * wordsOnce}`,
      ...bulk.map((seconds) => Math.round((copies * wordsOnce) / seconds)),
      ratio(bulk),
    ],
    ["Seconds for one note, from a cold start", ...cold.map((seconds) => seconds.toFixed(2)), ratio(cold)],
  ],
);
