import { type Command, InvalidArgumentError } from "commander";
import type { Share } from "../index.js";

export const PART_IS_DONE = "This part is done. When all are, run the command without --shard to write the output.";

function parseShare(value: string): Share {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(value.trim()) ?? [];
  if (!count) throw new InvalidArgumentError("Write it as i/n, such as 3/16.");
  return { index: Number(index), count: Number(count) };
}

export function withResumeFlags(command: Command): Command {
  return command
    .optionsGroup("Large jobs:")
    .option("--job-dir <folder>", "where unfinished work waits (default: beside the output)")
    .option("--restart", "drop an earlier run's work, and begin again");
}

export function withJobFlags(command: Command): Command {
  return withResumeFlags(command)
    .option("--workers <n>", "threads to use (default: one for each core)", Number)
    .option("--queue <url>", "hand the shards to the workers of this Redis")
    .option("--shard <i/n>", "do one part of the job; run once more without it to write the output", parseShare);
}
