// Apart from the worker itself, so that BullMQ is loaded only by those who use it.

import type { DetectionOptions } from "../../detect/pipeline.js";

export interface WorkerOptions extends Pick<DetectionOptions, "device" | "onDownload"> {
  /** `redis://host:6379`, or `rediss://` for TLS. */
  readonly queue: string;
  /** These must match the job's. */
  readonly model?: DetectionOptions["model"];
  readonly keyFile?: string;
  /** Threads. The default is one for each core. */
  readonly workers?: number;
  /** Stops the worker once its current shards are committed. */
  readonly signal?: AbortSignal;
  readonly onReady?: () => void;
  readonly onWarning?: (message: string) => void;
}

/**
 * Runs shards from a queue until it is stopped, and says how many it ran.
 *
 * @example
 * await runWorker({ queue: "redis://queue.internal:6379", keyFile: "release.key", signal });
 */
export async function runWorker(options: WorkerOptions): Promise<{ shards: number }> {
  return (await import("./worker.js")).work(options);
}
