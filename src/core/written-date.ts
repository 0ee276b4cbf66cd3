// Reads a date as it was written, and writes another date in the same way.
import { type CalendarDate, isRealDate, MONTHS, ordinalSuffix } from "./calendar.js";
import { inCaseOf } from "./tokens.js";

export const DATE_ORDERS = ["mdy", "dmy", "ymd"] as const;
/** How to read a date whose numbers could be taken more than one way. */
export type DateOrder = (typeof DATE_ORDERS)[number];

export interface DateReading {
  readonly order: DateOrder;
  /** A two-digit year is this one or one of the 99 before it. */
  readonly latestYear: number;
}

export interface WrittenDate {
  readonly year?: number;
  readonly month: number;
  readonly day?: number;
  write(date: CalendarDate): string;
}

interface Field {
  readonly start: number;
  readonly text: string;
  /** The "th" of "4th". */
  readonly suffix: string;
}

const LONGEST_DATE = 80;
const TIME =
  /(?:T\d\d(?::?\d\d){0,2}|[ :]\d\d?(?::\d\d){1,2})(?:[.,]\d{1,9})?(?: ?[AP]M)?(?: ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?$/i;
const FILLER = /^(?:the|of|day|mid|early|late)$/i;
const LEAP_YEAR = 2000;

const monthNamed = (word: string): number =>
  word.length < 3 ? 0 : MONTHS.findIndex((name) => name.toLowerCase().startsWith(word.toLowerCase())) + 1;

/** The numbers and month names of a date, or nothing if it has other words. */
function findFields(text: string): Field[] | undefined {
  const fields: Field[] = [];
  for (const { 0: token, 1: digits, 2: suffix = "", index } of text.matchAll(/(\d+)(st|nd|rd|th)?|\p{L}+/giu)) {
    if (digits || monthNamed(token)) fields.push({ start: index, text: digits ?? token, suffix });
    else if (!FILLER.test(token)) return undefined;
  }
  return fields;
}

/** The ways to assign day, month and year to the fields, likeliest first. */
function candidates(fields: readonly Field[], order: DateOrder): string[] {
  if (fields.length === 1) return /\d/.test(fields[0].text) ? [] : ["m"];
  const dayFirst = order === "dmy";
  if (fields.length === 2) return [...(dayFirst ? ["dm", "md"] : ["md", "dm"]), "my", "ym"];
  // "12 Mar 24" starts with its day under any order.
  return fields.length === 3 ? [/\d/.test(fields[1].text) ? order : "dmy", "mdy", "dmy", "ymd"] : [];
}

/** "20240312" and "031224" cut into fields, for each order that might fit. */
function unpack({ start, text }: Field, roles: string): Field[] {
  let at = 0;
  return Array.from(roles, (role) => {
    const part = text.slice(at, at + (role === "y" ? text.length - 4 : 2));
    at += part.length;
    return { start: start + at - part.length, text: part, suffix: "" };
  });
}

export function readDate(written: string, reading: DateReading): WrittenDate | undefined {
  if (written.length > LONGEST_DATE) return undefined;
  const fields = findFields(written.replace(TIME, "")) ?? [];
  const isPacked = fields.length === 1 && /^(?:\d{6}|\d{8})$/.test(fields[0].text);
  const orders = isPacked
    ? [...(fields[0].text.length === 8 ? ["ymd"] : []), reading.order, "mdy", "dmy", "ymd"]
    : candidates(fields, reading.order);
  for (const roles of orders) {
    const date = assign(written, isPacked ? unpack(fields[0], roles) : fields, roles, reading);
    if (date) return date;
  }
  return undefined;
}

function assign(
  written: string,
  fields: readonly Field[],
  roles: string,
  { latestYear }: DateReading,
): WrittenDate | undefined {
  const [y, m, d] = Array.from("ymd", (role): Field | undefined => fields[roles.indexOf(role)]);
  const before = (field: Field): string => written.slice(0, field.start);
  if (!m || m.suffix || (/\d/.test(m.text) && m.text.length > 2)) return undefined;
  if (d && (!/^\d\d?$/.test(d.text) || before(d).endsWith("'"))) return undefined;
  if (y && (y.suffix || !/^(?:(?:1[89]|2[0-2])?\d\d)$/.test(y.text))) return undefined;
  // "May 3-15" and "3-15 May" are ranges, and have no year.
  if (y?.text.length === 2 && /^\D+ \d+\w* ?- ?\d+$|^\d+\w* ?- ?\d+\w* \D+$/.test(written)) return undefined;

  const month = monthNamed(m.text) || Number(m.text);
  const day = d && Number(d.text);
  const year = y && (y.text.length === 4 ? Number(y.text) : latestYear - ((latestYear - Number(y.text)) % 100));
  if (!isRealDate({ year: year ?? LEAP_YEAR, month, day: day ?? 1 })) return undefined;

  const named = !/\d/.test(m.text);
  const spaced = /\s/.test(written.replace(TIME, ""));
  const numbers = [d, m].flatMap((field) => (field && /\d/.test(field.text) ? [field.text] : []));
  // "11/12/2020" does not show whether it pads, and is assumed to; "March 12" is assumed not to.
  const pads =
    numbers.some((text) => text.startsWith("0")) ||
    (numbers.every((text) => text.length === 2) && y !== undefined && !spaced);
  const shortMonth = m.text.length < MONTHS[month - 1].length || (month === 5 && !spaced && fields.length > 1);

  function render(field: Field, date: CalendarDate): string {
    if (field === y) return String(date.year).slice(-field.text.length);
    if (field === m && named) return inCaseOf(field.text, MONTHS[date.month - 1].slice(0, shortMonth ? 3 : undefined));
    const value = field === m ? date.month : date.day;
    const padded = field.text.length === 2 && pads;
    return String(value).padStart(padded ? 2 : 1, "0") + (field.suffix && inCaseOf(field.suffix, ordinalSuffix(value)));
  }

  const write = (date: CalendarDate): string =>
    fields.reduceRight(
      (text, field) =>
        text.slice(0, field.start) +
        render(field, date) +
        text.slice(field.start + field.text.length + field.suffix.length),
      written,
    );
  return { year, month, day, write };
}
