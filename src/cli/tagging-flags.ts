// The flags that deid and detect share.
import { statSync } from "node:fs";
import { type Command, Option } from "commander";
import { ChartveilError, UsageError } from "../core/errors.js";
import { DATE_ORDERS } from "../core/written-date.js";
import { termProblem } from "../detect/term-lists.js";
import { type ListedTerm, readTermList } from "../formats/term-list.js";
import type { DetectionOptions, FileOptions, Summary } from "../index.js";
import { type ReportFlags, repeatable, totals, withInputFlags, withReportFlags } from "./file-command.js";
import { PART_IS_DONE, withJobFlags } from "./job-flags.js";
import { withModelFlags } from "./model-flags.js";

export interface TaggingFlags extends Omit<FileOptions, "inputs" | "allow" | "deny">, ReportFlags {
  readonly allow?: string[];
  readonly deny?: string[];
  readonly manifest?: string | false;
}

export function withTaggingFlags(command: Command): Command {
  command
    .option("--new-ids", "replace ids and file names with numbers, and write a private crosswalk")
    .option("--crosswalk <file>", "where the crosswalk goes (default: OUTPUT.crosswalk.csv)")
    .option("--raw-csv", "do not escape cells that a spreadsheet would run as formulas");
  withInputFlags(command).addOption(
    new Option("--date-order <order>", "how to read 03/04/2021 (default: mdy)").choices(DATE_ORDERS),
  );
  withModelFlags(command)
    .option("--patients <file>", "a table of patients, whose details are always removed from their notes")
    .option("--allow <file>", "terms to keep, one to a line", repeatable)
    .option("--deny <file>", "terms to remove, one to a line", repeatable);
  return withReportFlags(withJobFlags(command));
}

async function readTerms(
  paths: readonly string[] = [],
  { output, crosswalk, manifest }: TaggingFlags,
): Promise<ListedTerm[]> {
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
    [output, crosswalk, manifest].some((target) => target && inode(target) === inode(path)),
  );
  if (overwritten)
    throw new UsageError(`${overwritten}: writing here would overwrite a term list. Choose another output.`);
  return terms;
}

export async function readTermLists(flags: TaggingFlags): Promise<Pick<DetectionOptions, "allow" | "deny">> {
  return {
    allow: (await readTerms(flags.allow, flags)).map(({ term }) => term),
    deny: (await readTerms(flags.deny, flags)).map(({ term, label }) => (label ? { term, label } : term)),
  };
}

export function describeRun(summary: Summary, verb: string, { shard }: TaggingFlags): string[] {
  return [totals(summary, verb), ...(shard ? [PART_IS_DONE] : [])];
}
