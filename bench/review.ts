// How soon the review app opens a large corpus, and how soon it answers a key in a long note.
import { chromium } from "playwright-core";
import { printTable, scratchPath, startServer } from "./measure.js";
import { readValidation, writeJsonLines } from "./notes.js";

const [NOTES, WORDS, KEYS] = [100_000, 20_000, 40];
const texts = [...readValidation().values()]
  .flat()
  .map(({ text }) => text)
  .filter(({ length }) => length > 600);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });

async function open(name: string, notes: readonly string[]): Promise<{ seconds: string; stop(): void }> {
  const input = writeJsonLines(
    scratchPath(`${name}.jsonl`),
    notes.map((text, id) => ({ id, type: `type ${id % 7}`, text })),
  );
  const started = performance.now();
  const { url, child } = await startServer(["review", input, "-o", scratchPath(`${name}.out.jsonl`)]);
  await page.goto(url);
  await page.waitForSelector(".note");
  return { seconds: ((performance.now() - started) / 1000).toFixed(1), stop: () => child.kill() };
}

/** From the key to the frame that shows it. */
async function slowest(keys: readonly string[]): Promise<string> {
  const times: number[] = [];
  for (let i = 0; i < KEYS; i++) {
    const started = performance.now();
    await page.keyboard.press(keys[i % keys.length]);
    await page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))");
    times.push(performance.now() - started);
  }
  times.sort((a, b) => a - b);
  return `median ${times[KEYS >> 1].toFixed(0)} ms, worst ${times[KEYS - 1].toFixed(0)} ms`;
}

const corpus = Array.from({ length: NOTES }, (_, i) => texts[i % texts.length]);
const large = await open("large", corpus);
large.stop();
const long = await open("long", [
  corpus
    .slice(0, 200)
    .join("\n\n")
    .split(/(?<=\S)(?=\s)/)
    .slice(0, WORDS)
    .join(""),
]);
const spans = await page.locator("mark[data-label]").count();
printTable(
  ["", "Time"],
  [
    [
      `From the command to the first of ${NOTES} notes, ${Math.round(corpus.reduce((sum, { length }) => sum + length, 0) / 1e6)} MB`,
      `${large.seconds} s`,
    ],
    [`The same for one note of ${WORDS} words and ${spans} spans`, `${long.seconds} s`],
    ["Moving in it", await slowest(["j", "ArrowDown", "ArrowRight"])],
    ["Labelling in it", await slowest(["j", "o"])],
  ],
);
long.stop();
await browser.close();
