import { VERSION } from "../../core/version.js";
import { counted } from "../../core/words.js";
import { BUILT_IN_MODEL, labelsOf } from "../../detect/pipeline.js";
import { listNames } from "../../formats/columns.js";
import { readRoster } from "../../formats/patients.js";
import type { Wanted } from "../../formats/source.js";
import { writeWhole } from "../../formats/staged.js";
import { fingerprintModel } from "../../models/lstm-crf/folder.js";
import { readKeyFile } from "../../replace/key.js";
import { actionFor, needsKey } from "../../replace/policy.js";
import { prepareReplacing, type Replacing } from "../../replace/settings.js";
import { JobFolder, type JobSpec } from "../folder.js";
import { checkpointed, type Runner, runShards } from "../run-shards.js";
import { checkWorkers, onThisMachine } from "../threads.js";
import { jobPath, openJob } from "./job.js";
import { encodeManifest } from "./manifest.js";
import type { DeidOptions, FileOptions, Summary } from "./options.js";
import { Oddity, Patients } from "./patients.js";
import type { Shard } from "./shards.js";
import type { Outcome, Task, TaskSettings } from "./task.js";
import { type Finish, Transfer } from "./transfer.js";

/**
 * De-identifies files, folders or standard input, streaming, on all cores, in input order. After a kill, the
 * same call resumes.
 *
 * @example
 * const { notes, withheld } = await deidentifyFiles({ inputs: ["notes.csv"], output: "clean.csv" });
 */
export async function deidentifyFiles(options: DeidOptions): Promise<Summary> {
  const settingsFor = await prepareReplacing(options, await labelsOf(options));
  return runFiles(options, settingsFor(options.mode ?? "tag"));
}

/**
 * Writes notes as JSON Lines with the spans found in them. The output holds identifiers, so it is private.
 *
 * @example
 * const { labels } = await detectFiles({ inputs: ["notes/"], output: "spans.jsonl" });
 */
export function detectFiles(options: FileOptions): Promise<Summary> {
  return runFiles({ ...options, keyFile: undefined, manifest: false });
}

function wantedFor({ keyFile }: DeidOptions, replacing?: Replacing): Wanted {
  if (!replacing) return { patient: "passed", type: true };
  const { rules } = replacing;
  return {
    patient: keyFile !== undefined && rules.pseudonyms ? "written" : "read",
    dates: actionFor(rules, "DATE") === "surrogate",
  };
}

async function runFiles(options: DeidOptions, replacing?: Replacing): Promise<Summary> {
  const { model = BUILT_IN_MODEL, rules = true, allow = [], deny = [], keyFile, policy, queue, shard } = options;
  const workers = checkWorkers(options.workers);
  const wanted = wantedFor(options, replacing);
  const transfer = await Transfer.plan(options, wanted, !replacing);
  const path = jobPath(options, transfer);
  const { beside } = transfer.plan;
  const manifest = options.manifest === false ? undefined : (options.manifest ?? (beside && `${beside}.manifest.json`));
  await transfer.protect([keyFile, options.patients, typeof policy === "string" ? policy : undefined], [manifest]);

  const key = keyFile === undefined ? undefined : await readKeyFile(keyFile);
  const roster = options.patients === undefined ? undefined : await readRoster(options.patients, options.dateOrder);
  if (roster?.ignored.size)
    transfer.warn(`${options.patients}: these columns were not used: ${listNames(roster.ignored)}.`);
  const patients = new Patients(
    roster,
    replacing !== undefined && needsKey(replacing.rules),
    wanted.patient === "written" ? key : undefined,
  );

  const fingerprint = path || manifest ? await fingerprintModel(model) : "";
  const fresh: JobSpec<TaskSettings> = {
    kind: "notes",
    chartveil: VERSION,
    model: fingerprint,
    key: key?.fingerprint,
    settings: { rules, allow, deny, replacing },
  };
  const folder = path === undefined ? undefined : await openJob(path, fresh, options, transfer);
  const spec = folder?.spec ?? fresh;

  async function startRunner(): Promise<Runner<Task, Outcome[]>> {
    if (folder && queue !== undefined)
      return (await import("../queue/runner.js")).onQueue(queue, folder, transfer.warn);
    const local = await onThisMachine(spec.settings, { model, key }, workers, transfer.totalBytes);
    return folder ? checkpointed(local, folder) : local;
  }

  const undated = new Oddity("had a date column that could not be moved, and it was left empty. Check its format.");
  async function* finished(): AsyncGenerator<[Shard, Finish]> {
    const runner = await startRunner();
    try {
      for await (const [shard, outcomes] of runShards(transfer.shards(), patients.taskOf, runner, options.shard))
        yield [shard, finisher(outcomes, patients, undated)];
    } finally {
      await runner.close();
    }
  }

  const wrote = await transfer.write(finished(), shard !== undefined).catch(async (error: unknown) => {
    if (folder && !shard && !(await folder.hasResults())) await JobFolder.remove(folder.path);
    throw error;
  });
  for (const warning of [...patients.warnings, ...undated.warnings]) transfer.warn(warning);
  if (folder?.earlier.changed)
    transfer.warn(
      `The input has changed since the unfinished run, so ${counted(folder.earlier.changed, "shard")} had to be done again.`,
    );
  if (wrote && manifest) await writeWhole(manifest, encodeManifest(transfer, spec, roster?.size));
  if (folder && !shard) await JobFolder.remove(folder.path);
  return { ...transfer.summary(), resumedShards: folder?.earlier.used, manifest: wrote ? manifest : undefined };
}

function finisher(outcomes: readonly Outcome[], patients: Patients, undated: Oddity): Finish {
  let next = 0;
  return (note) => {
    const outcome = outcomes[next++];
    if ("failure" in outcome)
      return { place: note.place, reason: `tagging it failed (${outcome.failure}). Check the model, and report this.` };
    patients.check(note);
    if ("spans" in outcome) return { note: { ...note, ...outcome }, labels: outcome.spans.map(({ label }) => label) };
    const { text, dates, labels } = outcome;
    if (Object.values(dates).includes(null)) undated.add(note);
    return { note: { ...note, ...patients.released(note), originalId: note.id, text, dates }, labels };
  };
}
