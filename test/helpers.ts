import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { Random } from "../src/core/random.js";

export const BIN = fileURLToPath(new URL("../bin/chartveil.js", import.meta.url));

/** A scratch folder holding `files`, in which the built command can be run. */
export function workspace(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "chartveil-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }
  return {
    folder,
    path,
    read: (name) => readFileSync(path(name), "utf8"),
    /** Starts the command and does not wait. `said()` is its standard error so far, and `link()` a server's. */
    start(args) {
      const child = spawn(process.execPath, [BIN, ...args], { cwd: folder, stdio: ["ignore", "pipe", "pipe"] });
      onTestFinished(() => void child.kill("SIGKILL"));
      let stderr = "";
      child.stderr.on("data", (chunk) => {
        stderr += chunk;
      });
      const status = once(child, "close").then(([code]) => code);
      const printed = once(child.stdout, "data");
      const link = async () => new URL(String(await Promise.race([printed, status.then(() => stderr)])));
      return { kill: (signal) => child.kill(signal), status, link, said: () => stderr };
    },
    run: (args, input = "") =>
      spawnSync(process.execPath, [BIN, ...args], { cwd: folder, input, encoding: "utf8", maxBuffer: 1 << 28 }),
  };
}

export const toJsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const fromJsonLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** A key for tests, and for nothing else. */
export const KEY = "9f2c4e71b8d05a36c1e7f94b2a68d3057be1c49a6f30d82e5c7b194fa0e6d238";
export const OTHER_KEY = [...KEY].reverse().join("");
export const SURROGATES = ["--mode", "surrogate", "--key-file", "key"];

/** JSON Lines that fill about `shards` shards. */
export const manyNotes = (shards) =>
  toJsonLines(
    Array.from({ length: shards * 100 }, (_, id) => ({
      id,
      patient: `p${id % 37}`,
      text: `Mrs. Quimby, MRN ${4_821_001 + id}, was seen on 03/${(id % 28) + 1}/2021. ${"Lungs are clear and the wound is dry. ".repeat(25)}`,
    })),
  );

/** A port on loopback that was free a moment ago. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Only the word before tells a pet from a drug. */
export function toyCorpus(count, seed, { before = "walks ", after = " daily", label = "PET" } = {}) {
  const random = new Random(seed);
  const word = () => Array.from({ length: random.between(6, 9) }, () => random.pick("bdklmnaeiou")).join("");
  return Array.from({ length: count }, (_, id) => {
    const [start, pet] = [`takes ${word()} and ${before}`, word()];
    return { id, text: start + pet + after, spans: [{ start: start.length, end: start.length + pet.length, label }] };
  });
}
