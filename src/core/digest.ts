import { createHash } from "node:crypto";
import { toPlain } from "./plain.js";
import { fold } from "./tokens.js";

/** 64 bits of a SHA-256 of the values. */
export function digest(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 16);
}

/** Equal for texts that differ only in case, accents, spacing or punctuation. Model folders store these. */
export const textDigest = (text: string): string => digest(fold(toPlain(text).text).replace(/[^\p{L}\p{N}]+/gu, ""));
