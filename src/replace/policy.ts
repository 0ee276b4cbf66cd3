import type { Span } from "../core/note.js";
import { toPlain } from "../core/plain.js";
import { isRegion } from "../core/regions.js";

const OLDEST_KEPT = 89;
const YOUNG_IN_WORDS =
  /^(?:(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh)t(?:y|ies))[- ]?){1,2}$/i;

function isYoung(age: string): boolean {
  const years = /^(\d{1,3})(?:\.\d)?(?:'?s|st|nd|rd|th|[- ]?(?:y|yo|y\/o|yrs?|years?)(?:[- ]old)?)?$/i.exec(age)?.[1];
  return years ? Number(years) <= OLDEST_KEPT : YOUNG_IN_WORDS.test(age);
}

/**
 * The default policy. It keeps ages under 90, states, countries, and a year alone unless someone born in it
 * could be over 89 in `thisYear`. All else is replaced, and so is whatever it cannot read.
 */
export function mustReplace(text: string, { start, end, label }: Span, thisYear: number): boolean {
  const value = (): string => toPlain(text.slice(start, end)).text;
  switch (label) {
    case "AGE":
      return !isYoung(value());
    case "DATE":
      return !(/^(?:19|20)\d\d$/.test(value()) && thisYear - Number(value()) <= OLDEST_KEPT);
    case "LOCATION_OTHER":
      return !isRegion(value());
    default:
      return true;
  }
}
