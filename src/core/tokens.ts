/** Token `i` is `text.slice(starts[i], ends[i])`. */
export interface Tokens {
  readonly starts: readonly number[];
  readonly ends: readonly number[];
}

enum Kind {
  Space,
  Lower,
  Upper,
  Digit,
  Mark,
  Symbol,
  /** Of a script that puts no spaces between words. */
  Unspaced,
}

function classify(character: string): Kind {
  if (/\s/.test(character)) return Kind.Space;
  if (/\p{Lu}/u.test(character)) return Kind.Upper;
  if (
    /(?=\p{L})[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u.test(
      character,
    )
  )
    return Kind.Unspaced;
  if (/\p{L}/u.test(character)) return Kind.Lower;
  if (/\p{Nd}/u.test(character)) return Kind.Digit;
  return /[\p{M}\p{Cf}]/u.test(character) ? Kind.Mark : Kind.Symbol;
}

const LATIN = Uint8Array.from({ length: 256 }, (_, code) => classify(String.fromCharCode(code)));

/**
 * Cuts text into runs of letters, runs of digits and runs of one symbol. A capital after a small letter
 * starts a token too, because exports glue fields together ("SmithDOB"). In Chinese, Japanese or Thai, each
 * letter is a token.
 */
export function tokenize(text: string): Tokens {
  const starts: number[] = [];
  const ends: number[] = [];
  let previous = Kind.Space;
  let previousCode = 0;
  for (let i = 0; i < text.length; ) {
    const code = text.codePointAt(i) ?? 0;
    const kind: Kind = code < 256 ? LATIN[code] : classify(String.fromCodePoint(code));
    const next = i + (code > 0xffff ? 2 : 1);
    if (kind === Kind.Mark) {
      if (previous !== Kind.Space) ends[ends.length - 1] = next;
    } else {
      if (kind !== Kind.Space) {
        const continues =
          kind === Kind.Symbol
            ? code === previousCode
            : (kind === previous && kind !== Kind.Unspaced) || (kind === Kind.Lower && previous === Kind.Upper);
        if (continues) ends[ends.length - 1] = next;
        else {
          starts.push(i);
          ends.push(next);
        }
      }
      previous = kind;
      previousCode = code;
    }
    i = next;
  }
  return { starts, ends };
}

/** A word is a run of letters and digits. Scores, lists and repeats all count in these. */
export const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;

const ASCII = /^[ -~]*$/;

/** The form in which words are compared: lower case, without accents. */
export function fold(word: string): string {
  return (ASCII.test(word) ? word : word.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, "")).toLowerCase();
}

/** `replacement` in capitals or in lower case if `original` is so, and otherwise as it is. */
export function inCaseOf(original: string, replacement: string): string {
  const [hasUpper, hasLower] = [/\p{Lu}/u.test(original), /\p{Ll}/u.test(original)];
  if (hasUpper === hasLower) return replacement;
  return hasUpper ? replacement.toUpperCase() : replacement.toLowerCase();
}
