import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A path from the project's root. */
export function projectPath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function readLines(path: string): string[] {
  return readFileSync(path, "utf8").split(/\r?\n/).filter(Boolean);
}

/** One of our own lists. */
export function ownList(name: string): string[] {
  return readLines(projectPath(`recipes/en/lists/${name}.txt`));
}

/** The rows of a table that fetch-sources.py wrote, commonest first where it has an order. */
export function publicTable(name: string): string[][] {
  return readLines(projectPath(`.cache/sources/${name}.tsv`)).map((line) => line.split("\t"));
}

export function publicList(name: string): string[] {
  return publicTable(name).map(([first]) => first);
}
