// The table of patients. A row that cannot be read stops the run, since its patient would go unprotected.
import { createReadStream } from "node:fs";
import { ChartveilError } from "../core/errors.js";
import { isNull, type Patient, patientId } from "../core/patient.js";
import { type DateOrder, readDate } from "../core/written-date.js";
import { columnKey, listNames, PATIENT_NAMES } from "./columns.js";
import { decode } from "./decode.js";
import { findHeader } from "./header.js";
import { type Fields, mapLines } from "./jsonl.js";
import { Lines } from "./lines.js";
import { FileProblem, inFile } from "./problem.js";
import { isBlank, peekRow } from "./rows.js";
import type { Withheld } from "./source.js";

const COLUMNS: Readonly<Record<keyof Patient, RegExp>> = {
  firstName: /^(?:pat|patient)?(?:firstname|givenname|forename|first|fname|preferredname|nickname)$/,
  middleName: /^(?:pat|patient)?(?:middlename|middle)$/,
  lastName: /^(?:pat|patient)?(?:lastname|familyname|surname|last|lname|maidenname|fullname|name)$/,
  sex: /^(?:sex|gender)$/,
  birthDate: /^(?:birthdate|dateofbirth|dob|birthdatetime)$/,
  mrn: /^(?:patient)?(?:mrn|medicalrecordnumber|recordnumber)$/,
  phone: /^(?:home|work|cell|mobile)?(?:phone|telephone|mobile)(?:number|no)?\d?$/,
  address: /^(?:(?:home|street)?address(?:line)?\d?|street|city|town|state|zip|zipcode|postcode|postalcode)$/,
};
const ID_NAMES = PATIENT_NAMES.toSpliced(PATIENT_NAMES.indexOf("mrn"), 0, "id");
const LONGEST_CELL = 500;

/** Spreadsheets drop leading zeros, so they do not count when an id is looked up. */
const lookupKey = (id: string): string => id.toLowerCase().replace(/^0+(?=.)/, "");

export class Roster {
  readonly #byId = new Map<string, Patient[]>();
  readonly #byRecordNumber = new Map<string, Patient[]>();
  /** The columns that were not used. */
  readonly ignored = new Set<string>();

  /** A patient may have several rows: a former name, an earlier address. */
  add(id: string, patient: Patient): void {
    const rows = this.#byId.get(lookupKey(id)) ?? [];
    rows.push(patient);
    this.#byId.set(lookupKey(id), rows);
    if (patient.mrn) this.#byRecordNumber.set(lookupKey(patient.mrn), rows);
  }

  find(id: string): readonly Patient[] | undefined {
    // One patient's id may be another's record number, and nothing says which the note gives.
    const [byId, byRecordNumber] = [this.#byId, this.#byRecordNumber].map((map) => map.get(lookupKey(id)));
    return byId && byRecordNumber && byId !== byRecordNumber ? [...byId, ...byRecordNumber] : (byId ?? byRecordNumber);
  }

  get size(): number {
    return this.#byId.size;
  }
}

interface Row {
  readonly place: string;
  readonly fields: Fields;
}

async function* readRows(lines: Lines, path: string): AsyncGenerator<Row | Withheld> {
  if (/^\s*\{/.test((await lines.peek()) ?? ""))
    return yield* mapLines(lines, path, (fields, place) => ({ place, fields }));
  const header = await findHeader(lines, (name) => ID_NAMES.includes(columnKey(name)));
  if (!header) return;
  const { names, delimiter } = header;
  for (lines.skip(header.lineCount); ; ) {
    const place = `${path}:${lines.number}`;
    const row = await peekRow(lines, 0, delimiter, names.length);
    if (!row) return;
    if ("problem" in row) return yield { place, reason: row.problem };
    lines.skip(row.lineCount);
    if (isBlank(row) || row.cells.every((cell, i) => cell.trim() === names[i])) continue;
    yield { place, fields: Object.fromEntries(row.cells.map((cell, i) => [names[i], cell])) };
  }
}

interface Roles {
  readonly id: string;
  readonly details: readonly (readonly [detail: keyof Patient, columns: string[]])[];
}

function findRoles(names: readonly string[], roster: Roster): Roles {
  const keys = names.map(columnKey);
  const id = names[ID_NAMES.map((name) => keys.indexOf(name)).find((column) => column >= 0) ?? -1];
  const details = Object.entries(COLUMNS).map(
    ([detail, pattern]) => [detail as keyof Patient, names.filter((_, i) => pattern.test(keys[i]))] as const,
  );
  const used = details.flatMap(([, columns]) => columns);
  if (!id || used.length === 0)
    throw new FileProblem(
      `it needs a column patient_id, and others such as first_name, last_name and mrn (found: ${listNames(names)}).`,
    );
  for (const name of names) if (name && name !== id && !used.includes(name)) roster.ignored.add(name);
  return { id, details };
}

function toPatient({ place, fields }: Row, { details }: Roles, order: DateOrder): Patient {
  const refuse = (column: string, cause: string): ChartveilError => new ChartveilError(`${place}: ${column} ${cause}`);
  const patient: Partial<Record<keyof Patient, string>> = {};
  for (const [detail, columns] of details) {
    // NA is a surname too.
    const values = columns
      .map((name) => String(fields[name] ?? "").trim())
      .filter((value) => value && (!isNull(value) || (value === "NA" && detail.endsWith("Name"))));
    if (values.length === 0) continue;
    const value = /Name|phone|address/.test(detail) ? values.join(", ") : values[0];
    if (value.length > LONGEST_CELL)
      throw refuse(columns[0], `is over ${LONGEST_CELL} characters long. Check the quotes in this row.`);
    if (/^\d[.,]\d+E\+\d+$/i.test(value))
      throw refuse(columns[0], "was rounded by a spreadsheet. Export the column again as text.");
    patient[detail] = /mrn|phone/.test(detail) ? value.replace(/^(\d+)\.0$/, "$1") : value;
  }
  if (!patient.birthDate || /^\d{4}$/.test(patient.birthDate)) return { ...patient, birthDate: undefined };
  const { year, month, day } = readDate(patient.birthDate, { order, latestYear: new Date().getUTCFullYear() }) ?? {};
  if (!year || !day) throw refuse("the birth date", "cannot be read. Write it as YYYY-MM-DD, or leave it empty.");
  return { ...patient, birthDate: [year, month, day].map((part) => String(part).padStart(2, "0")).join("-") };
}

/** Reads CSV, TSV or JSON Lines. */
export async function readRoster(path: string, order: DateOrder = "mdy"): Promise<Roster> {
  const roster = new Roster();
  const stream = createReadStream(path);
  const rolesByNames = new Map<string, Roles>();
  try {
    for await (const row of readRows(new Lines(decode(stream)), path)) {
      if ("reason" in row) throw new ChartveilError(`${row.place}: ${row.reason}`);
      const names = Object.keys(row.fields);
      const roles = rolesByNames.get(String(names)) ?? findRoles(names, roster);
      rolesByNames.set(String(names), roles);
      const id = patientId(row.fields[roles.id]);
      if (id === undefined)
        throw new ChartveilError(`${row.place}: ${roles.id} is empty. Fill it in, or remove the row.`);
      roster.add(id, toPatient(row, roles, order));
    }
  } catch (error) {
    throw inFile(path, error);
  } finally {
    stream.destroy();
  }
  if (roster.size === 0) throw new ChartveilError(`${path}: it lists no patients. Check the export.`);
  return roster;
}
