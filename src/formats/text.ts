import { createReadStream } from "node:fs";
import { UsageError } from "../core/errors.js";
import { decode } from "./decode.js";
import { FileProblem, inFile } from "./problem.js";
import { type Layout, LONGEST_NOTE, type Reading, type Source, TOO_LONG } from "./source.js";

export const ID_AND_TEXT: Layout = [
  { name: "id", holds: "id" },
  { name: "text", holds: "text" },
];

export async function readWhole(chunks: AsyncIterable<string>): Promise<string> {
  let text = "";
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length > LONGEST_NOTE) throw new FileProblem(TOO_LONG);
  }
  return text;
}

/** A small file that a user saved, such as a list or a policy. */
export function readTextFile(path: string): Promise<string> {
  return readWhole(decode(createReadStream(path))).catch((error: unknown) => {
    throw inFile(path, error);
  });
}

/** A plain text file is one note. Standard input has no name to serve as its id. */
export async function readText(
  chunks: AsyncIterable<string>,
  name: string | undefined,
  reading: Reading,
): Promise<Source> {
  if (
    name === undefined &&
    (reading.textColumn ?? reading.idColumn ?? reading.patientColumn ?? reading.keep?.[0]) !== undefined
  ) {
    throw new UsageError(
      `${reading.label}: this reads as plain text, which has no columns. Name its format with --format.`,
    );
  }
  const note = { place: reading.label, id: name ?? reading.rowId(1), text: await readWhole(chunks), kept: [] };
  return { format: "text", layout: ID_AND_TEXT, leftOut: new Set(), hasIds: name !== undefined, entries: [note] };
}
