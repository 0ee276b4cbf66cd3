import { type Command, Option } from "commander";
import { DEVICES, PRECISIONS } from "../engine/runtime.js";
import { repeatable } from "./file-command.js";

export const deviceOption = (): Option =>
  new Option("--device <device>", "where the model runs (default: cpu)").choices(DEVICES);

export function withModelFlags(command: Command): Command {
  return command
    .optionsGroup("Detection:")
    .option(
      "--model <model>",
      "a tagger's folder or Hugging Face id, or builtin; give it twice for the union",
      repeatable,
    )
    .option("--no-rules", "use the tagger alone")
    .option(
      "--sensitivity <s>",
      "from 0 to 1: more finds more, with more false alarms (default: the model's; 0.8 built in)",
      Number,
    )
    .addOption(
      new Option("--precision <precision>", "int8 speeds up a Hugging Face model most (default: fp32)").choices(
        PRECISIONS,
      ),
    )
    .addOption(deviceOption());
}
