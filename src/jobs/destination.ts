import { mkdir, rename, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { onFile } from "../core/errors.js";
import { encodeJsonLine } from "../formats/jsonl.js";
import type { Format, Layout, NoteRecord, Source } from "../formats/source.js";
import {
  openFile,
  openStaged,
  openStandardOutput,
  PRIVATE_FILE,
  removeStaged,
  type Sink,
  stagingPath,
} from "../formats/staged.js";
import { cellsOf, encodeRow } from "../formats/table.js";
import type { OutputPlan } from "./plan.js";

export interface Destination {
  /** Announces the file that the next notes come from, and the name that its output should have. */
  begin(source: Source, name: string): Promise<void>;
  write(note: NoteRecord): Promise<void>;
  commit(): Promise<void>;
  discard(): Promise<void>;
}

export interface WriteOptions {
  readonly isPrivate: boolean;
  readonly rawCsv: boolean;
}

interface Encoder {
  readonly header: string;
  encode(note: NoteRecord): string;
}

function encoderFor(format: Format, layout: Layout, raw: boolean): Encoder {
  if (format === "text") return { header: "", encode: ({ text }) => text };
  if (format === "jsonl") return { header: "", encode: (note) => encodeJsonLine(note, layout) };
  const style = { delimiter: format === "csv" ? "," : "\t", raw } as const;
  const names = layout.map(({ name }) => name);
  return { header: encodeRow(names, style), encode: (note) => encodeRow(cellsOf(note, layout), style) };
}

export async function openDestination(plan: OutputPlan, { isPrivate, rawCsv }: WriteOptions): Promise<Destination> {
  if (plan.kind === "folder") return toFolder(plan.path, rawCsv);
  const sink = plan.path ? await openStaged(plan.path, isPrivate ? PRIVATE_FILE : undefined) : openStandardOutput();
  let encoder: Encoder;
  return {
    ...sink,
    async begin({ format, layout }) {
      // A table has one header, so its first file sets the columns.
      if (encoder?.header) return;
      encoder = encoderFor(plan.format ?? format, layout, rawCsv);
      await sink.write(encoder.header);
    },
    write: (note) => sink.write(encoder.encode(note)),
  };
}

/** One output for each input, in its format. They are written in a hidden folder and moved at the end. */
async function toFolder(folder: string, rawCsv: boolean): Promise<Destination> {
  const existed = await stat(folder).then(Boolean, () => false);
  const staging = stagingPath(existed ? folder : dirname(folder), basename(folder));
  await onFile(folder, () => mkdir(staging, { recursive: true }));
  const written: string[] = [];
  let current: { name: string; encoder: Encoder; sink?: Sink };

  async function append(text: string): Promise<void> {
    if (!current.sink) {
      const [path, label] = [join(staging, current.name), join(folder, current.name)];
      await onFile(label, () => mkdir(dirname(path), { recursive: true }));
      current.sink = await openFile(path, label);
      written.push(current.name);
    }
    await current.sink.write(text);
  }

  return {
    async begin({ format, layout }, name) {
      await current?.sink?.commit();
      current = { name, encoder: encoderFor(format, layout, rawCsv) };
      // A text file is created by its note, so a withheld one leaves no empty file.
      if (format !== "text") await append(current.encoder.header);
    },
    write: (note) => append(current.encoder.encode(note)),
    async commit() {
      await current?.sink?.commit();
      if (!existed) await onFile(folder, () => rename(staging, folder));
      for (const name of existed ? written : []) {
        const target = join(folder, name);
        await onFile(target, () => mkdir(dirname(target), { recursive: true }));
        await onFile(target, () => rename(join(staging, name), target));
      }
      await removeStaged(staging);
    },
    async discard() {
      await current?.sink?.discard();
      await removeStaged(staging);
    },
  };
}
