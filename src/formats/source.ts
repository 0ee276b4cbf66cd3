import type { Span } from "../core/note.js";

export const FORMATS = ["text", "jsonl", "csv", "tsv"] as const;
export type Format = (typeof FORMATS)[number];

/** In UTF-16 units: about ten thousand pages. It bounds memory when a file is not what it seems. */
export const LONGEST_NOTE = 30_000_000;
export const TOO_LONG = `it is over ${LONGEST_NOTE.toLocaleString("en")} characters long. Split it into notes.`;

export interface NoteRecord {
  /** The file and line, for messages. */
  readonly place: string;
  readonly id: string | number;
  readonly text: string;
  readonly patient?: unknown;
  readonly type?: unknown;
  /** The fields that the user asked to keep, in the order asked. */
  readonly kept: readonly unknown[];
  readonly spans?: readonly Span[];
}

/** A note, row or file that could not be processed whole, and so is not written. */
export interface Withheld {
  /** The file and line. */
  readonly place: string;
  /** The cause and the remedy. It never quotes the input. */
  readonly reason: string;
}

/** The fields that are written, in the input's order and under its names. A number indexes `kept`. */
export type Layout = readonly { readonly name: string; readonly holds: "id" | "text" | number }[];

/** The notes of one file. */
export interface Source {
  readonly format: Format;
  readonly layout: Layout;
  /** The names of the fields that are not read. It is complete once `entries` ends. */
  readonly leftOut: ReadonlySet<string>;
  /** Whether ids come from the input, and are not just row numbers. */
  readonly hasIds: boolean;
  readonly entries: AsyncIterable<NoteRecord | Withheld> | Iterable<NoteRecord | Withheld>;
}

export interface ReadOptions {
  /** Overrides the file's extension and the guess from its content. */
  readonly format?: Format;
  /** The column or field with the note. It is guessed if not given. */
  readonly textColumn?: string;
  readonly idColumn?: string;
  /** Other columns or fields to write. They pass unchanged, identifiers and all. */
  readonly keep?: readonly string[];
}

/** What a format's reader is given. */
export interface Reading extends ReadOptions {
  /** The file, for messages. */
  readonly label: string;
  /** The id of a note that has none, from its row number. */
  readonly rowId: (row: number) => string;
  /** Whether `patient` and `type` are read too. */
  readonly withContext: boolean;
}
