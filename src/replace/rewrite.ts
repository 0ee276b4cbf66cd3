import { UsageError } from "../core/errors.js";
import type { Finding } from "../core/note.js";
import { mustReplace } from "./policy.js";

export const MODES = ["tag", "mask"] as const;

/** `tag` writes `[NAME]`; `mask` writes one `*` for each character, so that offsets stay as they were. */
export type Mode = (typeof MODES)[number];

export interface Deidentified {
  readonly text: string;
  /** What was replaced. The offsets index the original text. */
  readonly replaced: readonly Finding[];
}

export function checkMode(mode: Mode): void {
  if (!MODES.includes(mode)) throw new UsageError(`The mode must be one of: ${MODES.join(", ")}.`);
}

/** `findings` are in order and do not overlap. Everything outside them comes out unchanged. */
export function rewrite(text: string, findings: readonly Finding[], mode: Mode): Deidentified {
  const thisYear = new Date().getUTCFullYear();
  const replaced = findings.filter((finding) => finding.source === "deny" || mustReplace(text, finding, thisYear));
  let result = "";
  let done = 0;
  for (const { start, end, label } of replaced) {
    result += text.slice(done, start) + (mode === "tag" ? `[${label}]` : text.slice(start, end).replace(/./gsu, "*"));
    done = end;
  }
  return { text: result + text.slice(done), replaced };
}
