import { MONTHS, ordinalSuffix } from "../../../src/core/calendar.js";
import type { Random } from "../../../src/core/random.js";
import { inCaseOf } from "../../../src/core/tokens.js";
import { ownList } from "../sources.js";

const MONTH = new RegExp(
  `(?<![a-z])(${MONTHS.join("|")}|${MONTHS.map((month) => month.slice(0, 3)).join("|")}|Sept)(?![a-z])`,
  "gi",
);
const HOLIDAYS = ownList("holidays");
const HOLIDAY_NAMES = new Set(HOLIDAYS.map((name) => name.toLowerCase()));

/** Dates with as many parts can stand in for each other: `3/4` and `March 4`, not `3/4` and `March`. */
export function datePartCount(date: string): number {
  return (date.match(/\d+/g)?.length ?? 0) + (date.match(MONTH)?.length ?? 0) + (/\d{6}/.test(date) ? 2 : 0);
}

const ordinal = (day: number): string => day + ordinalSuffix(day);

/** Each number stays in its range, so that a month is still a month whatever the order of the parts. */
function redrawPart(digits: string, random: Random): string {
  if (digits.length === 4 && /^(19|20)/.test(digits))
    return String(random.chance(0.25) ? random.between(1922, 1999) : random.between(2000, 2034));
  if (digits.length > 2)
    return digits.replace(/\d\d/g, (pair) => (/19|20/.test(pair) ? pair : redrawPart(pair, random).padStart(2, "0")));
  const value = Number(digits);
  const drawn = value <= 12 ? random.between(1, 12) : value <= 31 ? random.between(13, 31) : random.between(32, 99);
  return String(drawn).padStart(digits.startsWith("0") ? 2 : 1, "0");
}

export function refillDate(date: string, random: Random): string {
  if (HOLIDAY_NAMES.has(date.toLowerCase())) return inCaseOf(date, random.pick(HOLIDAYS));
  if (/^[a-z]{4,}$/i.test(date) && random.chance(0.1)) return inCaseOf(date, random.pick(HOLIDAYS));
  return date
    .replace(/(\d+)(st|nd|rd|th)?/gi, (_, digits: string, suffix?: string) =>
      suffix ? inCaseOf(suffix, ordinal(random.between(1, 31))) : redrawPart(digits, random),
    )
    .replace(MONTH, (month) => {
      const drawn = random.pick(MONTHS);
      const isShort = !MONTHS.some((name) => name.toLowerCase() === month.toLowerCase());
      return inCaseOf(month, isShort ? drawn.slice(0, drawn === "September" ? random.between(3, 4) : 3) : drawn);
    });
}
