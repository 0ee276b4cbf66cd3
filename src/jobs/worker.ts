import { Piscina } from "piscina";
import type { Detector } from "../core/note.js";
import { createDetector, type DetectionOptions } from "../detect/pipeline.js";
import { type Outcome, runTask, type Task } from "./task.js";

let detector: Promise<Detector> | undefined;

export default async function work(task: Task): Promise<Outcome[]> {
  detector ??= createDetector(Piscina.workerData as DetectionOptions);
  return runTask(await detector, task);
}
