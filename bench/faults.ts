// Runs cases of {id, kind, text, remove, keep} through the command in tag mode: faults.ts CASES.jsonl
import { execFileSync } from "node:child_process";
import { CHARTVEIL } from "./measure.js";
import { readJsonLines } from "./notes.js";

interface Case {
  readonly id: string;
  readonly text: string;
  readonly remove: readonly string[];
  readonly keep: readonly string[];
}

const [program, ...args] = CHARTVEIL;
const cases = readJsonLines<Case>(process.argv[2]);
const failed = cases.filter(({ id, text, remove, keep }) => {
  const result = execFileSync(program, [...args, "deid", "--quiet"], { input: text, encoding: "utf8" });
  const wrong = [...remove.filter((part) => result.includes(part)), ...keep.filter((part) => !result.includes(part))];
  if (wrong.length > 0) console.log(`${id}: ${JSON.stringify(wrong)}`);
  return wrong.length > 0;
});
console.log(`${cases.length - failed.length} of ${cases.length} cases are right.`);
process.exitCode = failed.length > 0 ? 1 : 0;
