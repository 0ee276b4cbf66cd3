import type { Command } from "commander";
import { detectFiles } from "../index.js";
import { type FileFlags, runFileCommand, totals, withFileFlags } from "./file-command.js";

export function addDetect(program: Command): void {
  const command = program
    .command("detect")
    .description("write notes as JSON Lines, with the identifiers found in them")
    .option("-o, --output <file>", "a .jsonl file (default: standard output)");
  withFileFlags(command).action((paths: string[], flags: FileFlags) =>
    runFileCommand(paths, flags, detectFiles, (summary) => [
      totals(summary, "found"),
      "The output holds the original text: keep it private.",
    ]),
  );
}
