import { existsSync } from "node:fs";
import { UsageError } from "../../core/errors.js";
import { LABELS, type Label } from "../../core/note.js";
import { parseObject } from "../jsonl.js";
import { readTextFile } from "../text.js";

/** `null` drops a label's spans, and `optional` leaves them out of training and scoring. */
export type LabelMap = Readonly<Record<string, string | null>>;

const I2B2_TYPES: Readonly<Partial<Record<Label, string>>> = {
  NAME: "PATIENT DOCTOR USERNAME",
  PHONE: "FAX CONTACT",
  WEB: "EMAIL URL IPADDR IPADDRESS",
  ID: "SSN MEDICALRECORD HEALTHPLAN ACCOUNT LICENSE VEHICLE DEVICE BIOID IDNUM",
  INSTITUTE: "HOSPITAL ORGANIZATION",
  LOCATION_OTHER: "ROOM DEPARTMENT STATE COUNTRY LOCATION-OTHER LOCATION",
  OTHER: "PROFESSION PHI",
};

export const I2B2_LABELS: ReadonlyMap<string, string> = new Map(
  LABELS.flatMap((label) => [label, ...(I2B2_TYPES[label]?.split(" ") ?? [])].map((type) => [type, label] as const)),
);

const HEADER = /^(?:from|source|old|original|label|type)(?:[ _]?(?:label|type))?$/i;

function parsePairs(lines: readonly string[], place: (line: number) => string): [string, string][] {
  return lines.flatMap((raw, i) => {
    const cells = raw
      .trim()
      .replace(/[,;\t]+$/, (end) => end[0])
      .split(/\s*(?:=>|->|[=,;\t:])\s*/)
      .map((cell) => cell.replace(/^["“](.*)["”]$/, "$1").trim());
    if (cells.length === 3 && !cells[2]) cells.pop();
    if (
      !cells.some(Boolean) ||
      /^#|^sep=/.test(raw.trim()) ||
      (HEADER.test(cells[0]) && cells[0] !== cells[0].toUpperCase())
    )
      return [];
    const pair = cells.length === 1 ? cells[0].split(/\s+/) : cells;
    if (pair.length !== 2 || !pair[0])
      throw new UsageError(`${place(i + 1)}: a label map has pairs, as in PERSON=NAME. Mend this one.`);
    return [pair as [string, string]];
  });
}

/** From an object, "A=B,C=D", the word i2b2, or a file of JSON or of two columns. */
export async function readLabelMap(given: LabelMap | string = {}): Promise<Map<string, string | null>> {
  if (given === "i2b2") return new Map(I2B2_LABELS);
  const place = typeof given === "string" ? given : "labelMap";
  let pairs: [string, unknown][];
  if (typeof given !== "string") pairs = Object.entries(given);
  else if (given.includes("=") && !existsSync(given)) pairs = parsePairs(given.split(","), () => "--label-map");
  else {
    const content = await readTextFile(given);
    const json = /^\s*\{/.test(content) ? parseObject(content.replace(/[“”]/g, '"')) : null;
    if (json === undefined)
      throw new UsageError(`${given}: this is not valid JSON. Check its commas, quotes and braces.`);
    pairs = json ? Object.entries(json) : parsePairs(content.split(/\r\n?|\n/), (line) => `${given}:${line}`);
  }
  const map = new Map<string, string | null>();
  for (const [from, to] of pairs) {
    if (to !== null && typeof to !== "string")
      throw new UsageError(`${place}: ${from} must map to a label, or to null.`);
    const label = to === "" || to === "O" ? null : to;
    if (map.has(from) && map.get(from) !== label) throw new UsageError(`${place}: ${from} is mapped twice. Keep one.`);
    map.set(from, label);
  }
  return map;
}
