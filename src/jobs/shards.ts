import { createReadStream } from "node:fs";
import { ChartveilError, fileError, UsageError } from "../core/errors.js";
import { type InputFile, type Inputs, STANDARD_INPUT } from "../formats/inputs.js";
import { openSource } from "../formats/open.js";
import { FileProblem } from "../formats/problem.js";
import type { NoteRecord, ReadOptions, Source, Withheld } from "../formats/source.js";

/** The start of a file. Its notes follow. */
export interface Opening {
  readonly file: InputFile;
  readonly source: Source;
}

export type Entry = Opening | NoteRecord | Withheld;

/** A run of the input. Its cuts depend on the input alone, so results do not depend on the number of workers. */
export interface Shard {
  readonly entries: readonly Entry[];
  /** How far reading had come when the shard was full. */
  readonly bytesRead: number;
}

const SHARD_CHARACTERS = 100_000;
const SHARD_ENTRIES = 2000;

const HAS_NUL = "it holds a NUL character, so it is binary or wrongly decoded. Export it again as text.";

export async function* readShards(inputs: Inputs, options: ReadOptions, withContext: boolean): AsyncGenerator<Shard> {
  let bytesRead = 0;

  async function* readFile(file: InputFile): AsyncGenerator<Entry> {
    const isStandard = file.path === STANDARD_INPUT;
    const label = isStandard ? "standard input" : file.path;
    const rowId = (row: number): string => (inputs.several ? `${file.name ?? STANDARD_INPUT}:${row}` : String(row));
    const stream = isStandard ? process.stdin : createReadStream(file.path);
    async function* bytes(): AsyncGenerator<Buffer> {
      for await (const chunk of stream as AsyncIterable<Buffer>) {
        bytesRead += chunk.length;
        yield chunk;
      }
    }

    let opened = false;
    try {
      const { format, textColumn, idColumn, keep } = options;
      const source = await openSource(bytes(), file.name, {
        format,
        textColumn,
        idColumn,
        keep,
        label,
        rowId,
        withContext,
      });
      opened = true;
      yield { file, source };
      for await (const entry of source.entries) {
        yield "text" in entry && entry.text.includes("\0") ? { place: entry.place, reason: HAS_NUL } : entry;
      }
    } catch (caught) {
      // One bad file among many is withheld. A read that fails midway would leave its output cut short.
      const error = fileError(label, caught);
      if (opened || !(error instanceof ChartveilError) || (error instanceof UsageError && !inputs.several)) throw error;
      yield {
        place: label,
        reason: error instanceof FileProblem ? error.message : error.message.slice(label.length + 2),
      };
    } finally {
      stream.destroy();
    }
  }

  let entries: Entry[] = [];
  let characters = 0;
  for (const file of inputs.files) {
    for await (const entry of readFile(file)) {
      entries.push(entry);
      characters += "text" in entry ? entry.text.length : 0;
      if (characters < SHARD_CHARACTERS && entries.length < SHARD_ENTRIES) continue;
      yield { entries, bytesRead };
      entries = [];
      characters = 0;
    }
  }
  yield { entries, bytesRead };
}
