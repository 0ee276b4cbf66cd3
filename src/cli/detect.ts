import type { Command } from "commander";
import { detectFiles } from "../index.js";
import { runFileCommand } from "./file-command.js";
import { describeRun, readTermLists, type TaggingFlags, withTaggingFlags } from "./tagging-flags.js";

export function addDetect(program: Command): void {
  const command = program
    .command("detect")
    .description("write notes as JSON Lines, with the identifiers found in them")
    .optionsGroup("Output:")
    .option("-o, --output <file>", "a .jsonl file (default: standard output)");
  withTaggingFlags(command).action((paths: string[], flags: TaggingFlags) =>
    runFileCommand(
      paths,
      flags,
      async (options) => detectFiles({ ...flags, ...options, ...(await readTermLists(flags)) }),
      (summary) => [...describeRun(summary, "found", flags), "The output holds the original text: keep it private."],
    ),
  );
}
