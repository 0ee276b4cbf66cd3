// De-identifies a JSON Lines file with openredaction, one thread to a core: openredaction.js INPUT OUTPUT THREADS
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

if (isMainThread) {
  const [input, output, count] = process.argv.slice(2);
  const texts = readFileSync(input, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).text);
  const size = Math.ceil(texts.length / Number(count));
  const shares = Array.from({ length: Math.ceil(texts.length / size) }, (_, i) =>
    texts.slice(i * size, (i + 1) * size),
  );
  const done = await Promise.all(
    shares.map((share) => once(new Worker(new URL(import.meta.url), { workerData: share }), "message")),
  );
  writeFileSync(
    output,
    done
      .flat(2)
      .map((note) => `${JSON.stringify(note)}\n`)
      .join(""),
  );
} else {
  const { OpenRedaction } = createRequire(new URL("../../.cache/peers/node/", import.meta.url))("openredaction");
  const redactor = new OpenRedaction({ preset: "hipaa" });
  const notes = [];
  for (const text of workerData) {
    const { redacted, detections } = await redactor.detect(text);
    const [start, end] = [0, 1].map(
      (edge) =>
        ({ position }) =>
          [...text.slice(0, position[edge])].length,
    );
    notes.push({ text: redacted, spans: detections.map((found) => ({ start: start(found), end: end(found) })) });
  }
  parentPort.postMessage(notes);
}
