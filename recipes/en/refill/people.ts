import type { Random } from "../../../src/core/random.js";
import { inCaseOf } from "../../../src/core/tokens.js";
import type { Lexicon } from "../../../src/models/lexicon.js";
import { ownList, publicList } from "../sources.js";
import { foreignWord, oneOf, ranked, redrawDigits, redrawLetters } from "./draw.js";

const PARTICLE = /^(de|del|la|le|los|van|von|der|den|da|di|dos|bin|binti|al|el|st|jr|sr|and|o)$/i;

interface Pool {
  readonly common: readonly string[];
  readonly world: readonly string[];
  /** Names that are also words, eponyms or clinical terms: the ones that only context gives away. */
  readonly ambiguous: readonly string[];
}

/** Draws new names in the shape of old ones. */
export class People {
  readonly #given: Pool;
  readonly #surnames: Pool;
  readonly #rare = publicList("rare-names");

  constructor(private readonly lexicon: Lexicon) {
    const pool = (list: string, commonest: number): Pool => {
      const common = publicList(list);
      const ambiguous = common.slice(0, commonest).filter((name) => {
        const { ordinary, eponym, clinical } = lexicon.traits(name);
        return ordinary > 0.5 || eponym > 0 || clinical > 0;
      });
      return { common, world: ownList(list), ambiguous };
    };
    this.#given = pool("given-names", 4000);
    this.#surnames = pool("surnames", 12_000);
  }

  givenName(random: Random): string {
    return this.#draw(this.#given, 6, random);
  }

  surname(random: Random): string {
    const name = this.#draw(this.#surnames, 3, random);
    if (name.startsWith("Mc")) return `Mc${name.charAt(2).toUpperCase()}${name.slice(3)}`;
    return random.chance(0.012)
      ? random.pick(["O'", "De", "Mac", "Van ", "de la ", "Al-", "St. ", "D'", "Di"]) + name
      : name;
  }

  #draw({ common, world, ambiguous }: Pool, skew: number, random: Random): string {
    return oneOf(
      random,
      [62, () => ranked(common, skew, random)],
      [14, () => random.pick(world)],
      [10, () => ranked(ambiguous, 2, random)],
      [7, () => random.pick(this.#rare)],
      [
        2,
        () =>
          random
            .pick(common)
            .replace(/[aeiou](?!$)/, (vowel) => (vowel + random.pick("\u0301\u0300\u0308")).normalize()),
      ],
      [0.6, () => foreignWord(random)],
      // In no list at all, as some real names are.
      [
        7,
        () =>
          random.pick(world).slice(0, random.between(2, 4)) +
          random.pick(common).slice(-random.between(2, 5)).toLowerCase(),
      ],
    );
  }

  refill(name: string, random: Random): string {
    if (/^\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+$/u.test(name) && random.chance(0.2)) return this.#fullName(random);
    if (this.#isLogin(name)) {
      const stem = redrawLetters(name[0], random) + this.surname(random).replace(/\P{L}/gu, "").slice(0, 8);
      return inCaseOf(name, stem.toLowerCase()) + redrawDigits(name.match(/\d*$/)?.[0] ?? "", random);
    }
    return redrawDigits(name, random).replace(/\p{L}+/gu, (word, at: number) => {
      if (name.length > word.length + 2 && PARTICLE.test(word)) return word;
      if (this.#isInitials(word)) return redrawLetters(word, random);
      return inCaseOf(word, this.#isSurname(name, word, at) ? this.surname(random) : this.givenName(random));
    });
  }

  #fullName(random: Random): string {
    const [given, surname] = [this.givenName(random), this.surname(random)];
    const initial = redrawLetters("A", random) + random.pick([".", ".", ""]);
    return random.pick([
      `${given} ${initial} ${surname}`,
      `${given} ${this.givenName(random)} ${surname}`,
      `${given} ${surname}${random.pick("- ")}${this.surname(random)}`,
      `${given} ${initial}`,
      `${initial} ${surname}`,
      `${surname}, ${given}`,
      `${given} ${surname.toUpperCase()}`,
    ]);
  }

  #isListed(word: string): boolean {
    const { given, surname } = this.lexicon.traits(word);
    return given > 0.3 || surname > 0.25;
  }

  #isInitials(word: string): boolean {
    return (
      word.length === 1 ||
      (word.length <= 3 && !/\p{Lu}\p{Ll}/u.test(word) && (word.length === 2 || !this.#isListed(word)))
    );
  }

  #isLogin(name: string): boolean {
    return (
      /^([a-z]{5,}|[A-Z]{5,})\d*$/.test(name) &&
      (/\d/.test(name) || (!this.#isListed(name) && this.#isListed(name.slice(1))))
    );
  }

  #isSurname(name: string, word: string, at: number): boolean {
    if (name.includes(",")) return at < name.indexOf(",");
    if (name.includes(" ")) return at > name.lastIndexOf(" ");
    const { given, surname } = this.lexicon.traits(word);
    return given < surname + 0.25;
  }
}
