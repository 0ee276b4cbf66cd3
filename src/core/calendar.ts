// Days on a calendar with no time zone.

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);

export interface CalendarDate {
  readonly year: number;
  /** From 1. */
  readonly month: number;
  readonly day: number;
}

const DAY_MS = 86_400_000;

export function dayNumber({ year, month, day }: CalendarDate): number {
  return Date.UTC(year, month - 1, day) / DAY_MS;
}

export function addDays(date: CalendarDate, days: number): CalendarDate {
  const moved = new Date((dayNumber(date) + days) * DAY_MS);
  return { year: moved.getUTCFullYear(), month: moved.getUTCMonth() + 1, day: moved.getUTCDate() };
}

export function isRealDate(date: CalendarDate): boolean {
  const { year, month, day } = addDays(date, 0);
  return year === date.year && month === date.month && day === date.day;
}

export function ordinalSuffix(number: number): string {
  return number % 100 > 10 && number % 100 < 14 ? "th" : (["th", "st", "nd", "rd"][number % 10] ?? "th");
}
