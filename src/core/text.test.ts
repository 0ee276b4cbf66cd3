import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fromCodePoints, toCodePoints } from "./offsets.js";
import { toPlain } from "./plain.js";
import { tokenize } from "./tokens.js";

const awkward = fc.string({
  unit: fc.constantFrom(..."aZ9 /\n\t", "\r\n", "e\u0301", "🙏", "\u200b", "ﬁ", "\u00a0", "–", "𠮷"),
});

it("counts offsets in code points, there and back", () => {
  fc.assert(
    fc.property(awkward, awkward, awkward, (before, inside, after) => {
      const text = before + inside + after;
      const range = { start: before.length, end: before.length + inside.length };
      const counted = toCodePoints(text, [range]);
      expect([...text].slice(counted[0].start, counted[0].end).join("")).toBe(inside);
      expect(fromCodePoints(text, counted)).toEqual([range]);
    }),
  );
});

describe("toPlain", () => {
  it("gives each spelling one form", () => {
    expect(toPlain("Zoe\u0308\u00a0O’Dea\r\n５５５–01\u200b23 ﬁt 10³").text).toBe("Zoë O'Dea\n555-0123 fit 10³");
  });

  it("maps a range back to the untouched text", () => {
    fc.assert(
      fc.property(
        awkward,
        fc.constantFrom("Rene\u0301e", "Q\u00adx", "Qﬁ", "Q\r\nx"),
        awkward,
        (before, name, after) => {
          const start = toPlain(before).text.length;
          const restored = toPlain(before + name + after).restore({ start, end: start + toPlain(name).text.length });
          expect(restored).toEqual({ start: before.length, end: before.length + name.length });
        },
      ),
    );
  });
});

describe("tokenize", () => {
  const tokensOf = (text) => {
    const { starts, ends } = tokenize(text);
    return starts.map((start, i) => text.slice(start, ends[i]));
  };

  it("splits glued fields and keeps accents with their letters", () => {
    expect(tokensOf("SmithDOB:3/4 Zoe\u0308 92F ---🙏").join(" ")).toBe("Smith DOB : 3 / 4 Zoe\u0308 92 F --- 🙏");
  });

  it("loses nothing that can be seen", () => {
    const visible = (text) => text.replace(/[\s\u200b]/g, "");
    fc.assert(fc.property(awkward, (text) => visible(tokensOf(text).join("")) === visible(text)));
  });
});
