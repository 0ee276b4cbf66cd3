import type { Outcome, Task } from "../../jobs/notes/task.js";
import type { Threads } from "../engine.js";

interface Waiting {
  readonly notes: Task;
  resolve(outcomes: Outcome[]): void;
  reject(error: unknown): void;
}

/** In characters: about a twentieth of a second, so that a short note never waits long behind others. */
const LARGEST_BATCH = 16_000;

/** Gives each free thread the requests that have gathered meanwhile, since the tagger is faster on many at once. */
export function batched(threads: Threads, workers: number): (notes: Task) => Promise<Outcome[]> {
  const waiting: Waiting[] = [];
  let busy = 0;

  async function work(): Promise<void> {
    busy++;
    while (waiting.length > 0) {
      let [count, size] = [0, 0];
      while (count < waiting.length && size < LARGEST_BATCH)
        for (const { text } of waiting[count++].notes) size += text.length + 1;
      const batch = waiting.splice(0, count);
      try {
        const outcomes = await threads.run(
          batch.flatMap(({ notes }) => notes),
          0,
        );
        for (const { notes, resolve } of batch) resolve(outcomes.splice(0, notes.length));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    busy--;
  }

  return (notes) =>
    new Promise((resolve, reject) => {
      waiting.push({ notes, resolve, reject });
      if (busy < workers) void work();
    });
}
