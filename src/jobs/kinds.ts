// The kinds of job that a thread or a worker can take on.
import type { Sampling } from "../audit/sampling/settings.js";
import type { Hardware } from "../engine/runtime.js";
import type { Key } from "../replace/key.js";
import type { CurveSettings } from "./curve/task.js";
import type { TaskSettings } from "./notes/task.js";
import type { MentionSettings } from "./samples/mentions.js";

export type Work =
  | { readonly kind: "notes"; readonly settings: TaskSettings }
  | { readonly kind: "curve"; readonly settings: CurveSettings }
  | { readonly kind: "samples"; readonly settings: Sampling }
  | { readonly kind: "mentions"; readonly settings: MentionSettings };

/** What each machine brings for itself. */
export interface Resources extends Pick<Hardware, "device" | "threads"> {
  /** Folders. */
  readonly models: readonly string[];
  readonly key?: Key;
}

/** A task has crossed a thread or a disk, so only its kind knows its type. */
export async function prepare(work: Work, resources: Resources): Promise<(task: never) => Promise<unknown>> {
  if (work.kind === "curve") return (await import("./curve/task.js")).prepareRuns(work.settings, resources);
  if (work.kind === "samples") return (await import("./samples/task.js")).prepareSampling(work.settings, resources);
  if (work.kind === "mentions") return (await import("./samples/mentions.js")).prepareMentions(work.settings);
  return (await import("./notes/task.js")).prepareTasks(work.settings, resources);
}
