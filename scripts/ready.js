// Lets `npm start` and `npm test` work on a fresh clone: installs what is missing, then builds.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { stdio: ["ignore", 2, 2] });

if (changed("node_modules/.package-lock.json") < changed("package-lock.json")) {
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error");
}
run("node runtime/install.js");
run("npm run --silent build");
