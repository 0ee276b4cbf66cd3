// Finds a run's job folder, and decides whether what an earlier run left there may be used.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../../core/errors.js";
import { removeAbandoned } from "../../formats/staged.js";
import { differences, JobFolder, type JobSpec } from "../folder.js";
import type { JobOptions } from "./options.js";
import type { TaskSettings } from "./task.js";
import type { Transfer } from "./transfer.js";

/** A smaller input is done again in a moment, even if it is packed. */
const WORTH_RESUMING = 20_000;

function checkOptions({ queue, shard, restart }: JobOptions): void {
  if (!shard) return;
  const { index, count } = shard;
  if (![index, count].every(Number.isInteger) || count < 1 || index < 0 || index > count)
    throw new UsageError("A shard is i/n, where i counts from 0 to n-1, or from 1 to n.");
  if (queue !== undefined) throw new UsageError("--shard and --queue are two ways to spread a job. Choose one.");
  if (restart)
    throw new UsageError(
      "With --shard, --restart would drop the other parts' work. Delete the job's folder before starting them.",
    );
}

/** Nothing for a run that needs no folder. */
export function jobPath(options: JobOptions, { plan, totalBytes = 0 }: Transfer): string | undefined {
  checkOptions(options);
  const isSpread = options.queue !== undefined || options.shard !== undefined;
  if (options.jobDir !== undefined) {
    // Outputs of one name in different folders may share a place for their jobs.
    const output = plan.path ? resolve(plan.path) : "standard-output";
    return resolve(
      options.jobDir,
      `${basename(output).slice(0, 64)}.${createHash("sha256").update(output).digest("hex").slice(0, 8)}.job`,
    );
  }
  if (!plan.beside && isSpread)
    throw new UsageError(
      "A job that is spread needs a shared folder. Name one with --job-dir, or write to one with -o.",
    );
  const path = plan.beside && join(dirname(plan.beside), `.${basename(plan.beside)}.job`);
  return path && (isSpread || totalBytes > WORTH_RESUMING || existsSync(path)) ? path : undefined;
}

export async function openJob(
  path: string,
  spec: JobSpec<TaskSettings>,
  { restart, shard }: JobOptions,
  { plan, warn }: Transfer,
): Promise<JobFolder<TaskSettings>> {
  if (existsSync(path) && plan.path && !shard) {
    const output = resolve(plan.path);
    for (const folder of [dirname(output), output]) await removeAbandoned(folder, basename(output));
  }
  if (restart) await JobFolder.remove(path);
  const earlier = await JobFolder.open<TaskSettings>(path);
  if (!earlier) return JobFolder.create(path, spec);
  const { chartveil } = earlier.spec;
  const resumed = inYearOf(earlier.spec, spec);
  const differing = differences(earlier.spec, { ...resumed, chartveil });
  if (differing.length === 0 && chartveil === spec.chartveil) return earlier;
  if (differing.length === 0) {
    warn(`${path}: chartveil ${chartveil} began this job, and its shards are kept. Add --restart to do them again.`);
    return JobFolder.create(path, resumed);
  }
  if (!shard && !(await earlier.hasResults())) return JobFolder.create(path, spec);
  throw new UsageError(
    `${path}: an unfinished run to this output had another ${differing.join(" and ")}. Run it as before to resume it, or add --restart to begin again.`,
  );
}

/** A job that runs over New Year keeps the year that it began in. */
function inYearOf({ settings: earlier }: JobSpec<TaskSettings>, spec: JobSpec<TaskSettings>): JobSpec<TaskSettings> {
  const { replacing } = spec.settings;
  if (!replacing || !earlier.replacing) return spec;
  return { ...spec, settings: { ...spec.settings, replacing: { ...replacing, thisYear: earlier.replacing.thisYear } } };
}
