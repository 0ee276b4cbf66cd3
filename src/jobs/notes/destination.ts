import { createHash } from "node:crypto";
import { mkdir, rename, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { onFile } from "../../core/errors.js";
import { gzipped, withoutGz } from "../../formats/gzip.js";
import type { Format, NoteRecord, Source } from "../../formats/source.js";
import {
  openFile,
  openStaged,
  openStandardOutput,
  PRIVATE_FILE,
  removeStaged,
  type Sink,
  stagingPath,
} from "../../formats/staged.js";
import { type NoteWriter, openWriter } from "../../formats/write.js";
import { formatToWrite, type OutputPlan } from "./plan.js";

export interface Destination {
  /** Announces the file that the next notes come from, and the name that its output should have. */
  begin(source: Source, name: string): Promise<void>;
  write(note: NoteRecord): Promise<void>;
  commit(): Promise<void>;
  discard(): Promise<void>;
  /** The SHA-256 of each file that is whole, by name. */
  readonly hashes: ReadonlyMap<string, string>;
}

export interface WriteOptions {
  readonly isPrivate: boolean;
  readonly rawCsv: boolean;
}

/** Packs what is written if the name asks for it, and records the hash of the bytes. */
function finishing(sink: Sink, name: string, hashes: Map<string, string>): Sink {
  const hash = createHash("sha256");
  const hashed: Sink = {
    write(data) {
      hash.update(data);
      return sink.write(data);
    },
    async commit() {
      await sink.commit();
      hashes.set(name, hash.digest("hex"));
    },
    discard: sink.discard,
  };
  return withoutGz(name) === name ? hashed : gzipped(hashed);
}

export async function openDestination(plan: OutputPlan, { isPrivate, rawCsv }: WriteOptions): Promise<Destination> {
  if (plan.kind === "folder") return toFolder(plan.path, rawCsv);
  const hashes = new Map<string, string>();
  const file = plan.path ? await openStaged(plan.path, isPrivate ? PRIVATE_FILE : undefined) : openStandardOutput();
  const sink = finishing(file, plan.path ?? "", hashes);
  let writer: NoteWriter;
  let format: Format | undefined;
  return {
    hashes,
    async begin(source) {
      // The first file sets the format and a table's columns. In JSON Lines, each file keeps its own fields.
      if (format && format !== "jsonl") return;
      format ??= formatToWrite(plan, source.format);
      writer = await openWriter(sink, format, source.layout, rawCsv);
    },
    write: (note) => writer.write(note),
    async commit() {
      await writer?.end();
      await sink.commit();
    },
    discard: sink.discard,
  };
}

/** One output for each input, in its format. They are written in a hidden folder and moved at the end. */
async function toFolder(folder: string, rawCsv: boolean): Promise<Destination> {
  const existed = await stat(folder).then(Boolean, () => false);
  const staging = stagingPath(existed ? folder : dirname(folder), basename(folder));
  await onFile(folder, () => mkdir(staging, { recursive: true }));
  const hashes = new Map<string, string>();
  let current: { sink: Sink; writer: NoteWriter } | undefined;
  let create: () => Promise<NoteWriter>;

  async function finishFile(): Promise<void> {
    await current?.writer.end();
    await current?.sink.commit();
    current = undefined;
  }

  return {
    hashes,
    async begin({ format, layout }, name) {
      await finishFile();
      create = async () => {
        const [path, label] = [join(staging, name), join(folder, name)];
        await onFile(label, () => mkdir(dirname(path), { recursive: true }));
        const sink = finishing(await openFile(path, label), name, hashes);
        current = { sink, writer: await openWriter(sink, format, layout, rawCsv) };
        return current.writer;
      };
      // A text file is created by its note, so a withheld one leaves no empty file.
      if (format !== "text") await create();
    },
    write: async (note) => (current?.writer ?? (await create())).write(note),
    async commit() {
      await finishFile();
      if (!existed) await onFile(folder, () => rename(staging, folder));
      for (const name of existed ? hashes.keys() : []) {
        const target = join(folder, name);
        await onFile(target, () => mkdir(dirname(target), { recursive: true }));
        await onFile(target, () => rename(join(staging, name), target));
      }
      await removeStaged(staging);
    },
    async discard() {
      await current?.sink.discard();
      await removeStaged(staging);
    },
  };
}
