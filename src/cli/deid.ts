import { type Command, Option } from "commander";
import { deidentifyFiles, type Mode } from "../index.js";
import { MODES } from "../replace/rewrite.js";
import { type FileFlags, runFileCommand, totals, withFileFlags } from "./file-command.js";

export function addDeid(program: Command): void {
  const command = program
    .command("deid")
    .description("rewrite notes without their identifiers")
    .option("-o, --output <path>", "a folder, or a .jsonl, .csv, .tsv or .txt file (default: standard output)")
    .addOption(new Option("--mode <mode>", "tag writes [NAME]; mask writes ****").choices(MODES).default("tag"));
  withFileFlags(command).action((paths: string[], flags: FileFlags & { mode: Mode }) =>
    runFileCommand(
      paths,
      flags,
      (options) => deidentifyFiles({ ...options, mode: flags.mode }),
      (summary) => [totals(summary, "replaced")],
    ),
  );
}
