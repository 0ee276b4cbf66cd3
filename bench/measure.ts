import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { projectPath } from "../recipes/en/sources.js";

export const CHARTVEIL = [process.execPath, projectPath("bin/chartveil.js")];

const scratch = mkdtempSync(join(tmpdir(), "chartveil-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function scratchPath(name: string): string {
  return join(scratch, name);
}

/** The wall-clock seconds of a whole process: the median of `runs`. */
export function timeCommand([program, ...args]: readonly string[], runs = 1): number {
  const seconds = Array.from({ length: runs }, () => {
    const started = performance.now();
    const { status } = spawnSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });
    if (status !== 0) throw new Error(`${program} failed. docs/benchmarks.md says what to install first.`);
    return (performance.now() - started) / 1000;
  });
  return seconds.sort((a, b) => a - b)[runs >> 1];
}

export function printTable(header: readonly string[], rows: readonly (readonly (string | number)[])[]): void {
  for (const row of [header, header.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);
}
