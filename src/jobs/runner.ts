import type { Piscina } from "piscina";
import { createDetector, type DetectionOptions } from "../detect/pipeline.js";
import { type Outcome, runTask, type Task } from "./task.js";

export interface Runner {
  run(task: Task): Promise<Outcome[]>;
  close(): Promise<void>;
}

/** Threads take longer to start than this many characters take to tag. */
const WORTH_THREADS = 200_000;

/**
 * Runs tasks on this thread until the input proves large, then on `workers` others. The model is loaded here
 * in any case, so that a damaged one is reported before anything is written.
 */
export async function createRunner(options: DetectionOptions, workers: number, expectedSize = 0): Promise<Runner> {
  const detector = await createDetector(options);
  let pool: Promise<Piscina> | undefined;
  let seen = 0;
  const running = new Set<Promise<unknown>>();

  async function startPool(): Promise<Piscina> {
    const { Piscina } = await import("piscina");
    const { model, rules, allow, deny } = options;
    const filename = new URL("./worker.js", import.meta.url).href;
    // A thread must outlive pauses in the input, as starting another means loading the model again.
    return new Piscina({
      filename,
      workerData: { model, rules, allow, deny },
      minThreads: 0,
      maxThreads: workers,
      idleTimeout: Infinity,
    });
  }

  return {
    run(task) {
      seen += task.texts.reduce((sum, text) => sum + text.length, 0);
      if (workers > 1 && Math.max(seen, expectedSize) > WORTH_THREADS) pool ??= startPool();
      const result: Promise<Outcome[]> = pool ? pool.then((threads) => threads.run(task)) : runTask(detector, task);
      const settled: Promise<unknown> = result.catch(() => {}).then(() => running.delete(settled));
      running.add(settled);
      return result;
    },
    async close() {
      // Stopping a thread in the middle of native code can bring the process down.
      await Promise.all(running);
      await (await pool)?.destroy();
    },
  };
}
