import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { createDeidentifier } from "../index.js";
import { Exit, say } from "./terminal.js";

export function addSetup(program: Command): void {
  program
    .command("setup")
    .description("install ONNX Runtime, if npm was told not to run install scripts")
    .action(async () => {
      const installer = fileURLToPath(new URL("../../runtime/install.js", import.meta.url));
      if (spawnSync(process.execPath, [installer], { stdio: "inherit" }).status !== 0) {
        process.exitCode = Exit.Failed;
        return;
      }
      await createDeidentifier();
      say("chartveil is ready.");
    });
}
