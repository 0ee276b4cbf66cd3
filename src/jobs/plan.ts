// Decides where a run's output goes, and refuses a choice that would destroy an input.
import { fstatSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { UsageError } from "../core/errors.js";
import { type Inputs, STANDARD_INPUT } from "../formats/inputs.js";
import { formatOfName } from "../formats/open.js";
import type { Format } from "../formats/source.js";

export type OutputPlan =
  | { readonly kind: "folder"; readonly path: string }
  /** Standard output if there is no path; the input's own format if there is none. */
  | { readonly kind: "file"; readonly path?: string; readonly format?: Format };

const UNWRITABLE = /\.(?:gz|zip|parquet|xlsx?|docx?|pdf|rtf)$/i;

export async function planOutput(output: string | undefined, inputs: Inputs, withSpans: boolean): Promise<OutputPlan> {
  const onlyJson = withSpans || inputs.several ? "jsonl" : undefined;
  if (output === undefined || output === "-") return { kind: "file", format: onlyJson };
  if (output === "") throw new UsageError("The output's name is empty. Name a file or a folder.");
  if (UNWRITABLE.test(output))
    throw new UsageError(`${output}: this format cannot be written. Name a .jsonl, .csv, .tsv or .txt file.`);

  const existing = await stat(output).catch(() => undefined);
  const format = formatOfName(output);
  const wantsFolder = existing?.isDirectory() || output.endsWith("/") || output.endsWith(sep);
  if (withSpans) {
    if (wantsFolder || (format ?? "jsonl") !== "jsonl")
      throw new UsageError(`${output}: detect writes JSON Lines. Name a .jsonl file.`);
    return { kind: "file", path: output, format: "jsonl" };
  }
  if (wantsFolder) return { kind: "folder", path: output };
  if (format || !inputs.several || (existing && !existing.isFile()))
    return { kind: "file", path: output, format: format ?? onlyJson };
  if (existing || /\.txt$/i.test(output))
    throw new UsageError(
      `${output}: several notes do not fit in one text file. Name a folder, or a .jsonl or .csv file.`,
    );
  return { kind: "folder", path: output };
}

/** What a file is, under any of its names. */
async function identity(path: string): Promise<string | undefined> {
  const info =
    path === STANDARD_INPUT
      ? fstatSync(0, { bigint: true })
      : await stat(path, { bigint: true }).catch(() => undefined);
  return info?.isFile() ? `${info.dev}:${info.ino}` : undefined;
}

export async function refuseOverwrites(plan: OutputPlan, inputs: Inputs, crosswalk?: string): Promise<void> {
  const names = inputs.files.map(({ name }) => name ?? STANDARD_INPUT);
  if (plan.kind === "folder" && !crosswalk && new Set(names).size < names.length) {
    throw new UsageError(
      `${plan.path}: two inputs have the same name, and would be written to one file. Name their folder instead, or add --new-ids.`,
    );
  }
  if (crosswalk && plan.path && `${resolve(crosswalk)}${sep}`.startsWith(`${resolve(plan.path)}${sep}`)) {
    throw new UsageError(
      `${crosswalk}: the crosswalk is private, and must not be in the output. Choose another place.`,
    );
  }

  const targets = plan.kind === "folder" ? names.map((name) => join(plan.path, name)) : [plan.path];
  const existing = new Map<string | undefined, string>();
  for (const target of [...targets, crosswalk]) if (target) existing.set(await identity(resolve(target)), target);
  existing.delete(undefined);
  // With new ids, the names in a folder are not known yet, so no input may lie in it at all.
  const folder = plan.kind === "folder" && crosswalk ? await realpath(plan.path).catch(() => undefined) : undefined;
  if (existing.size === 0 && !folder) return;
  for (const { path } of inputs.files) {
    const inFolder = folder && (await realpath(path).catch(() => "")).startsWith(folder + sep);
    const target = inFolder ? plan.path : existing.get(await identity(path));
    if (target) throw new UsageError(`${target}: writing here would overwrite an input. Choose another output.`);
  }
}
