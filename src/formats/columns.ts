// Which column of a table, or field of a JSON object, holds what.
import { UsageError } from "../core/errors.js";
import type { Layout, NoteRecord, Reading } from "./source.js";

const TEXT_NAMES =
  /^(?:(?:clinical|raw|full|free|note|report|doc|document|message)*(?:text|txt|body|contents?|narrative)|(?:clinical|progress)?notes?|report|document|message|transcript(?:ion)?)$/;
/** In order of preference. A patient's number is never taken for the note's id. */
const ID_NAMES = [
  "id",
  "noteid",
  "documentid",
  "docid",
  "reportid",
  "messageid",
  "rowid",
  "recordid",
  "notekey",
  "noteno",
  "notenumber",
  "uuid",
];
const PATIENT_NAMES = ["patient", "patientid", "personid", "subjectid", "patid", "mrn"];
const TYPE_NAMES = ["type", "notetype", "category", "documenttype"];

/** `Note Text`, `note_text` and `NOTETEXT` are one name. */
function key(name: string): string {
  return name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function isTextName(name: string, named?: string): boolean {
  return named === undefined ? TEXT_NAMES.test(key(name)) : key(name) === key(named);
}

/** Lists column names for a message. One that does not look like a name may be patient text, and is not shown. */
export function listNames(names: Iterable<string>): string {
  const all = [...names];
  const shown = all
    .filter((name) => /^[\p{L}_][\p{L}\d _.#/()-]{0,39}$/u.test(name) && !/\d{4}/.test(name))
    .slice(0, 24);
  const others = all.length - shown.length;
  return [...shown, ...(others > 0 ? [`${others} ${shown.length > 0 ? "more" : "unnamed"}`] : [])].join(", ");
}

/** Indexes into a row; -1 where there is no such column. */
export interface Columns {
  readonly id: number;
  readonly text: number;
  readonly patient: number;
  readonly type: number;
  readonly kept: readonly number[];
  readonly layout: Layout;
}

/** The mean number of words in a column of the sample. */
function wordiness(sample: readonly (readonly unknown[])[], column: number): number {
  const words = (cell: unknown): number =>
    typeof cell === "string" ? (cell.slice(0, 5000).match(/\S+/g)?.length ?? 0) : 0;
  return sample.reduce((sum, row) => sum + words(row[column]), 0) / (sample.length || 1);
}

function guessText(names: readonly string[], sample: readonly (readonly unknown[])[], label: string): number {
  const ranked = names
    .map((name, column) => ({ name, column, words: wordiness(sample, column) }))
    .sort((a, b) => b.words - a.words);
  const known = ranked.find(({ name }) => name === "text") ?? ranked.find(({ name }) => isTextName(name));
  const [first, second] = ranked;
  const standsOut = first && first.words >= 3 && first.words >= 2 * (second?.words ?? 0);
  // A column called "note" that holds one word is the note's number.
  if (known && !(standsOut && known.words <= 1 && known.name !== "text")) return known.column;
  if (standsOut) return first.column;
  throw new UsageError(
    `${label}: no column stands out as the note (found: ${listNames(names)}). Name it with --text-column.`,
  );
}

export function chooseColumns(
  names: readonly string[],
  sample: readonly (readonly unknown[])[],
  reading: Reading,
): Columns {
  const { label, textColumn, idColumn, keep = [], withContext } = reading;
  const keys = names.map(key);
  const named = (name: string, flag: string): number => {
    const column = names.includes(name) ? names.indexOf(name) : keys.indexOf(key(name));
    if (column >= 0) return column;
    throw new UsageError(`${label}: there is no column "${name}" (found: ${listNames(names)}). Check ${flag}.`);
  };
  const text = textColumn === undefined ? guessText(names, sample, label) : named(textColumn, "--text-column");
  const guess = (known: readonly string[]): number =>
    known.map((name) => keys.indexOf(name)).find((column) => column >= 0 && column !== text) ?? -1;
  const id = idColumn === undefined ? guess(ID_NAMES) : named(idColumn, "--id-column");
  if (id === text)
    throw new UsageError(`${label}: the id and the text are one column, and ids pass unchanged. Check --id-column.`);

  // The id and the text are written anyway; keeping them again would write the originals.
  const kept = keep
    .map((name) => named(name, "--keep"))
    .map((column, i, all) => (column === id || column === text || all.indexOf(column) < i ? -1 : column));
  const clash = kept.find((column) => names[column] === "id" || names[column] === "text");
  if (clash !== undefined)
    throw new UsageError(
      `${label}: "${names[clash]}" is the name of an output field. Rename that column, or drop it from --keep.`,
    );

  const layout: Layout[number][] = id < 0 ? [{ name: "id", holds: "id" }] : [];
  names.forEach((name, column) => {
    if (column === id || column === text) layout.push({ name, holds: column === id ? "id" : "text" });
    else if (kept.includes(column)) layout.push({ name, holds: kept.indexOf(column) });
  });
  const [patient, type] = [PATIENT_NAMES, TYPE_NAMES].map((known) => (withContext ? guess(known) : -1));
  return { id, text, patient, type, kept, layout };
}

export function unusedNames(names: readonly string[], { id, text, patient, type, kept }: Columns): string[] {
  return names.filter((_, column) => ![id, text, patient, type, ...kept].includes(column));
}

export function contextOf(row: readonly unknown[], columns: Columns): Pick<NoteRecord, "patient" | "type" | "kept"> {
  return { patient: row[columns.patient], type: row[columns.type], kept: columns.kept.map((column) => row[column]) };
}
