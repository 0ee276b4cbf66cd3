import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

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
