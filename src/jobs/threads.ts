import { availableParallelism } from "node:os";
import type { Piscina } from "piscina";
import { UsageError } from "../core/errors.js";
import { type Outcome, prepareTasks, type Resources, type Task, type TaskSettings } from "./notes/task.js";
import { type Runner, tracked } from "./run-shards.js";

export interface ThreadData {
  readonly settings: TaskSettings;
  readonly model?: string;
  readonly secret?: Uint8Array;
}

const MOST_WORKERS = 256;
/** Threads take longer to start than this many characters take to tag. */
const WORTH_THREADS = 200_000;
const TASKS_EACH = 3;

export function checkWorkers(workers: number = availableParallelism()): number {
  if (Number.isInteger(workers) && workers >= 1 && workers <= MOST_WORKERS) return workers;
  throw new UsageError(`The number of workers must be a whole number from 1 to ${MOST_WORKERS}.`);
}

/** Runs tasks on other threads, which start as they are needed. */
export function onThreads(settings: TaskSettings, { model, key }: Resources, workers: number): Runner<Task, Outcome[]> {
  const running = new Set<Promise<unknown>>();
  let pool: Promise<Piscina> | undefined;

  async function startPool(): Promise<Piscina> {
    const { Piscina } = await import("piscina");
    const workerData: ThreadData = { settings, model, secret: key?.reveal() };
    const filename = new URL("./thread.js", import.meta.url).href;
    // A thread must outlive pauses in the input, as starting another means loading the model again.
    return new Piscina({ filename, workerData, minThreads: 0, maxThreads: workers, idleTimeout: Infinity });
  }

  return {
    depth: workers * TASKS_EACH,
    run(task) {
      pool ??= startPool();
      return tracked(
        running,
        pool.then((threads) => threads.run(task)),
      );
    },
    async close() {
      // Stopping a thread in the middle of native code can bring the process down.
      await Promise.allSettled(running);
      await (await pool)?.destroy();
    },
  };
}

/**
 * Runs tasks on this thread until the input proves large, then on `workers` others. The model is loaded here
 * in any case, so that a damaged one is reported before anything is written.
 */
export async function onThisMachine(
  settings: TaskSettings,
  resources: Resources,
  workers: number,
  expectedSize = 0,
): Promise<Runner<Task, Outcome[]>> {
  const perform = await prepareTasks(settings, resources);
  const threads = onThreads(settings, resources, workers);
  let seen = 0;
  return {
    depth: workers === 1 ? 1 : threads.depth,
    run(task, index) {
      seen += task.reduce((sum, { text }) => sum + text.length, 0);
      return workers > 1 && Math.max(seen, expectedSize) > WORTH_THREADS ? threads.run(task, index) : perform(task);
    },
    close: threads.close,
  };
}
