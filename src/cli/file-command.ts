// What deid and detect share: their flags, and the account that they give of a run.
import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import { ChartveilError, UsageError } from "../core/errors.js";
import { termProblem } from "../detect/term-lists.js";
import { listNames } from "../formats/columns.js";
import { STANDARD_INPUT } from "../formats/inputs.js";
import { FORMATS } from "../formats/source.js";
import { type ListedTerm, readTermList } from "../formats/term-list.js";
import type { FileOptions, Summary } from "../index.js";
import { clearProgress, counted, duration, Exit, progressBar, say } from "./terminal.js";

export interface FileFlags extends Omit<FileOptions, "inputs" | "allow" | "deny" | "onProgress" | "onWithheld"> {
  readonly allow?: string[];
  readonly deny?: string[];
  readonly json?: boolean;
  readonly quiet?: boolean;
}

const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const commaSeparated = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean),
];

export function withFileFlags(command: Command): Command {
  return command
    .argument("[input...]", "text files, folders, JSON Lines, CSV or TSV (default: standard input)")
    .option("--allow <file>", "terms to keep, one to a line", repeatable)
    .option("--deny <file>", "terms to remove, one to a line", repeatable)
    .option("--model <folder>", "a tagger to use in place of the built-in one")
    .option("--no-rules", "use the tagger alone")
    .addOption(
      new Option("--format <format>", "the input's format (default: by extension and content)").choices(FORMATS),
    )
    .option("--text-column <name>", "the column or field with the note (default: guessed)")
    .option("--id-column <name>", "the column or field with the note's id (default: guessed)")
    .option("--keep <names>", "more columns or fields to write, unchanged; comma-separated", commaSeparated)
    .option("--new-ids", "replace ids and file names with numbers, and write a private crosswalk")
    .option("--crosswalk <file>", "where the crosswalk goes (default: OUTPUT.crosswalk.csv)")
    .option("--raw-csv", "do not escape cells that a spreadsheet would run as formulas")
    .option("--workers <n>", "threads to use (default: one for each core)", Number)
    .option("--json", "give the summary as JSON: on standard output with -o, else on standard error")
    .option("-q, --quiet", "report only errors and withheld notes");
}

async function readTerms(paths: readonly string[] = [], flags: FileFlags): Promise<ListedTerm[]> {
  const terms = (await Promise.all(paths.map(readTermList))).flat();
  for (const { place, term } of terms) {
    const problem = termProblem(term);
    if (problem) throw new ChartveilError(`${place}: ${problem}`);
  }
  const inode = (path: string): string => {
    const info = statSync(path, { throwIfNoEntry: false });
    return info?.isFile() ? `${info.dev}:${info.ino}` : path;
  };
  const overwritten = paths.find((path) =>
    [flags.output, flags.crosswalk].some((target) => target && inode(target) === inode(path)),
  );
  if (overwritten)
    throw new UsageError(`${overwritten}: writing here would overwrite a term list. Choose another output.`);
  return terms;
}

export async function runFileCommand(
  paths: readonly string[],
  flags: FileFlags,
  run: (options: FileOptions) => Promise<Summary>,
  describe: (summary: Summary) => string[],
): Promise<void> {
  const { allow, deny, json, quiet, ...options } = flags;
  const toTerminal = options.output === undefined && process.stdout.isTTY;
  if (paths.length === 0 && process.stdin.isTTY) say("Type or paste a note, then press Ctrl-D on a new line.");
  const summary = await run({
    ...options,
    inputs: paths.length > 0 ? paths : [STANDARD_INPUT],
    allow: (await readTerms(allow, flags)).map(({ term }) => term),
    deny: (await readTerms(deny, flags)).map(({ term, label }) => (label ? { term, label } : term)),
    onProgress: quiet || toTerminal ? undefined : progressBar(),
    onWithheld: ({ place, reason }) => say(`withheld ${place}: ${reason}`),
  });

  clearProgress();
  if (summary.withheld > 0) process.exitCode = Exit.Failed;
  if (json) {
    const notesUseStandardOutput = (options.output ?? "-") === "-";
    (notesUseStandardOutput ? process.stderr : process.stdout).write(`${JSON.stringify(summary)}\n`);
  } else if (!quiet) {
    // A note may end without a line break.
    if (toTerminal && process.stderr.isTTY) say("");
    for (const line of [...describe(summary), ...caveats(summary)]) say(line);
  }
}

/** "3 notes in 0.4 s; replaced NAME 4, DATE 2." */
export function totals({ notes, seconds, labels }: Summary, verb: string): string {
  const counts = Object.entries(labels).map(([label, count]) => `${label} ${count.toLocaleString("en")}`);
  return `${counted(notes, "note")} in ${duration(seconds)}; ${verb} ${counts.join(", ") || "nothing"}.`;
}

function caveats({ leftOut, skippedFiles, crosswalk, originalIds, withheld }: Summary): string[] {
  return [
    leftOut.length > 0 &&
      `Left out, as they may hold identifiers: ${listNames(leftOut)}. --keep writes them unchanged.`,
    skippedFiles > 0 && `Passed over ${counted(skippedFiles, "hidden or system file")}.`,
    originalIds && "Ids and file names pass unchanged. If they are record numbers or names, add --new-ids.",
    crosswalk && `The crosswalk to the original ids is private: ${crosswalk}`,
    withheld > 0 && `${withheld.toLocaleString("en")} withheld and not written: see above.`,
  ].filter((line) => typeof line === "string");
}
