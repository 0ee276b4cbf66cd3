// Imports point down the layout in docs/architecture.md, whose table gives the order.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const layers = Array.from(
  readFileSync("docs/architecture.md", "utf8").matchAll(/^\| `src\/([\w-]+)/gm),
  ([, name]) => name,
);
const layerOf = (path) =>
  relative("src", path)
    .split(sep)[0]
    .replace(/\.[jt]s$/, "");
const sources = readdirSync("src", { recursive: true }).filter((name) => /(?<!\.test)\.ts$/.test(name));

const faults = sources
  .map((name) => join("src", name))
  .flatMap((path) => {
    if (!layers.includes(layerOf(path))) return [`${path}: its folder is not in the layout.`];
    const imported = Array.from(
      readFileSync(path, "utf8").matchAll(/(?:from |import\s*\(?\s*)"(\.[^"]+)"/g),
      ([, target]) => join(dirname(path), target),
    );
    return imported
      .filter((target) => layers.indexOf(layerOf(target)) < layers.indexOf(layerOf(path)))
      .map((target) => `${path}: it imports ${target}, which is not below it.`);
  });
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
