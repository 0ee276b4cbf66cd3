import { availableParallelism } from "node:os";
import { UsageError } from "../core/errors.js";
import type { DetectionOptions } from "../detect/pipeline.js";
import { listInputs } from "../formats/inputs.js";
import { FORMATS, type ReadOptions, type Source, type Withheld } from "../formats/source.js";
import { checkMode, type Mode } from "../replace/rewrite.js";
import { type Destination, openDestination } from "./destination.js";
import { defaultCrosswalk, withNewIds } from "./new-ids.js";
import { planOutput, refuseOverwrites } from "./plan.js";
import { createRunner } from "./runner.js";
import { readShards, type Shard } from "./shards.js";
import type { Outcome } from "./task.js";

export interface Progress {
  readonly notes: number;
  readonly bytesRead: number;
  /** Not known when reading a pipe. */
  readonly totalBytes?: number;
}

export interface FileOptions extends DetectionOptions, ReadOptions {
  /** Files and folders. `-` is standard input. */
  readonly inputs: readonly string[];
  /** A file, whose extension sets the format, or a folder. The default is standard output. */
  readonly output?: string;
  /** Replaces ids and file names with numbers, and writes a private crosswalk. */
  readonly newIds?: boolean;
  /** Where the crosswalk goes. The default is beside the output. */
  readonly crosswalk?: string;
  /** Leaves cells that a spreadsheet would run as formulas unescaped. */
  readonly rawCsv?: boolean;
  /** The default is one for each core. The output does not depend on it. */
  readonly workers?: number;
  readonly onProgress?: (progress: Progress) => void;
  readonly onWithheld?: (withheld: Withheld) => void;
}

export interface Summary {
  /** The version of this shape. */
  readonly version: 1;
  /** How many notes were written. */
  readonly notes: number;
  /** How many notes, rows or files were not. `onWithheld` hears of each. */
  readonly withheld: number;
  /** How many spans were replaced, or found, by label. */
  readonly labels: Readonly<Record<string, number>>;
  /** The columns and fields that were not written. */
  readonly leftOut: readonly string[];
  /** How many hidden and system files were passed over. */
  readonly skippedFiles: number;
  /** Whether the output carries ids or file names from the input. */
  readonly originalIds: boolean;
  readonly crosswalk?: string;
  readonly seconds: number;
}

export const MOST_WORKERS = 256;
/** Shards in flight for each worker: enough to keep it busy, and a bound on memory. */
const QUEUE_DEPTH = 3;

/**
 * De-identifies files, folders or standard input, streaming, on all cores, in input order.
 *
 * @example
 * const { notes, withheld } = await deidentifyFiles({ inputs: ["notes.csv"], output: "clean.csv" });
 */
export async function deidentifyFiles(options: FileOptions & { readonly mode?: Mode }): Promise<Summary> {
  const { mode = "tag" } = options;
  checkMode(mode);
  return runFiles(options, mode);
}

/**
 * Writes notes as JSON Lines with the spans found in them. The output holds identifiers, so it is private.
 *
 * @example
 * const { labels } = await detectFiles({ inputs: ["notes/"], output: "spans.jsonl" });
 */
export function detectFiles(options: FileOptions): Promise<Summary> {
  return runFiles(options);
}

function checkOptions({ inputs, format, workers = 1, newIds, crosswalk }: FileOptions): void {
  if (!Array.isArray(inputs) || inputs.length === 0)
    throw new UsageError("There is no input. Name a file, a folder, or - for standard input.");
  if (format && !FORMATS.includes(format)) throw new UsageError(`The format must be one of: ${FORMATS.join(", ")}.`);
  if (!Number.isInteger(workers) || workers < 1 || workers > MOST_WORKERS) {
    throw new UsageError(`The number of workers must be a whole number from 1 to ${MOST_WORKERS}.`);
  }
  if (crosswalk !== undefined && !newIds)
    throw new UsageError("A crosswalk is written only for new ids. Add --new-ids.");
}

async function runFiles(options: FileOptions, mode?: Mode): Promise<Summary> {
  const started = performance.now();
  checkOptions(options);
  const { workers = availableParallelism(), rawCsv = false } = options;
  const inputs = await listInputs(options.inputs);
  const plan = await planOutput(options.output, inputs, !mode);
  const crosswalk = options.newIds ? (options.crosswalk ?? defaultCrosswalk(plan)) : undefined;
  await refuseOverwrites(plan, inputs, crosswalk);
  const sized = inputs.files.every(({ size }) => size !== undefined);
  const totalBytes = sized ? inputs.files.reduce((sum, { size = 0 }) => sum + size, 0) : undefined;

  const runner = await createRunner(options, workers, totalBytes);
  let destination = await openDestination(plan, { isPrivate: !mode, rawCsv });
  const tally = new Tally(options.onWithheld);
  try {
    if (crosswalk) destination = await withNewIds(destination, crosswalk, rawCsv);
    const queue: [Shard, Promise<Outcome[]>][] = [];
    const writeOldest = async (): Promise<void> => {
      const [[shard, outcomes]] = queue.splice(0, 1);
      await writeShard(shard, await outcomes, destination, tally);
      options.onProgress?.({ notes: tally.notes, bytesRead: shard.bytesRead, totalBytes });
    };
    for await (const shard of readShards(inputs, options, !mode)) {
      const texts = shard.entries.flatMap((entry) => ("text" in entry ? [entry.text] : []));
      queue.push([shard, runner.run({ texts, mode })]);
      if (workers === 1 || queue.length >= workers * QUEUE_DEPTH) await writeOldest();
    }
    while (queue.length > 0) await writeOldest();
    // A run that wrote nothing must not replace the output of one that did.
    await (tally.notes === 0 && tally.withheld > 0 ? destination.discard() : destination.commit());
  } catch (error) {
    await destination.discard();
    throw error;
  } finally {
    await runner.close();
  }

  const showsIds = plan.kind === "folder" || (tally.hasIds && (plan.format ?? tally.source?.format) !== "text");
  return {
    version: 1,
    notes: tally.notes,
    withheld: tally.withheld,
    labels: Object.fromEntries([...tally.labels].sort(([, a], [, b]) => b - a)),
    leftOut: tally.leftOut(),
    skippedFiles: inputs.skipped,
    originalIds: showsIds && !crosswalk && tally.notes > 0,
    crosswalk: tally.notes > 0 ? crosswalk : undefined,
    seconds: Math.round(performance.now() - started) / 1000,
  };
}

async function writeShard(
  { entries }: Shard,
  outcomes: readonly Outcome[],
  destination: Destination,
  tally: Tally,
): Promise<void> {
  let next = 0;
  for (const entry of entries) {
    if ("source" in entry) {
      tally.begin(entry.source);
      await destination.begin(entry.source, entry.file.name ?? "stdin");
    } else if ("reason" in entry) {
      tally.withhold(entry);
    } else {
      const outcome = outcomes[next++];
      if ("failure" in outcome) {
        tally.withhold({
          place: entry.place,
          reason: `tagging it failed (${outcome.failure}). Check the model, and report this.`,
        });
        continue;
      }
      const { text, spans } = outcome;
      const rounded = (): typeof spans =>
        spans.map((span) => ({ ...span, score: Math.round(span.score * 1000) / 1000 }));
      await destination.write(text === undefined ? { ...entry, spans: rounded() } : { ...entry, text });
      tally.count(spans);
    }
  }
}

class Tally {
  notes = 0;
  withheld = 0;
  hasIds = false;
  source?: Source;
  readonly labels = new Map<string, number>();
  readonly #leftOut = new Set<string>();

  constructor(private readonly onWithheld?: (withheld: Withheld) => void) {}

  begin(source: Source): void {
    this.#collectLeftOut();
    this.source = source;
    this.hasIds ||= source.hasIds;
  }

  count(spans: readonly { label: string }[]): void {
    this.notes++;
    for (const { label } of spans) this.labels.set(label, (this.labels.get(label) ?? 0) + 1);
  }

  withhold(withheld: Withheld): void {
    this.withheld++;
    this.onWithheld?.(withheld);
  }

  leftOut(): string[] {
    this.#collectLeftOut();
    return [...this.#leftOut];
  }

  #collectLeftOut(): void {
    for (const name of this.source?.leftOut ?? []) this.#leftOut.add(name);
  }
}
