// How time grows on text made to trip up patterns. Linear time shows as a ratio near 4.
import { createDeidentifier } from "../src/index.js";
import { printTable } from "./measure.js";

const SIZE = 100_000;
const UNITS = [
  "1",
  "1-",
  "1/",
  "1 ",
  "a",
  "a.",
  "a@",
  "A ",
  " ",
  "\n",
  "-",
  "\u0301",
  "MRN ",
  "id no ",
  "www.",
  "http://",
  "+1 ",
  "May ",
  "Dr. Ann Lee ",
  "Mercy Hospital ",
];

const veil = await createDeidentifier();
async function seconds(unit: string, size: number): Promise<number> {
  const started = performance.now();
  await veil.deidentify(unit.repeat(size / unit.length));
  return (performance.now() - started) / 1000;
}

const rows: string[][] = [];
for (const unit of UNITS) {
  const [small, large] = [await seconds(unit, SIZE), await seconds(unit, 4 * SIZE)];
  rows.push([JSON.stringify(unit), small.toFixed(2), large.toFixed(2), (large / small).toFixed(1)]);
}
printTable(["Repeated text", `Seconds for ${SIZE} characters`, `For ${4 * SIZE}`, "Ratio"], rows);
