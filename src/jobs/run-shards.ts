// A job is a list of shards. Each becomes a task of plain JSON whose result depends on nothing else, so a task
// can run anywhere, at any time, any number of times.
import type { JobFolder } from "./folder.js";

export interface Runner<Task, Result> {
  /** How many tasks keep it busy. This bounds memory too. */
  readonly depth: number;
  run(task: Task, index: number): Promise<Result>;
  close(): Promise<void>;
}

/** Part `index` of `count`. The parts may be numbered from 0 or from 1. */
export interface Share {
  readonly index: number;
  readonly count: number;
}

/** Each shard with its result, in order. With a share, the shards of other shares are passed over. */
export async function* runShards<Shard, Task, Result>(
  shards: AsyncIterable<Shard> | Iterable<Shard>,
  taskOf: (shard: Shard) => Task,
  runner: Runner<Task, Result>,
  share: Share = { index: 0, count: 1 },
): AsyncGenerator<[Shard, Result]> {
  const running: Promise<[Shard, Result]>[] = [];
  let next = 0;
  for await (const shard of shards) {
    const index = next++;
    if (index % share.count !== share.index % share.count) continue;
    const done = runner.run(taskOf(shard), index).then((result): [Shard, Result] => [shard, result]);
    // A failure is thrown when its turn comes.
    done.catch(() => {});
    running.push(done);
    if (running.length >= runner.depth) yield* running.splice(0, 1);
  }
  yield* running;
}

/** Commits each result as soon as it is ready, and runs no task that already has one. */
export function checkpointed<Task, Result>(runner: Runner<Task, Result>, folder: JobFolder): Runner<Task, Result> {
  const running = new Set<Promise<unknown>>();

  async function run(task: Task, index: number): Promise<Result> {
    const slot = folder.slot(index, task);
    const earlier = await folder.recall<Result>(slot);
    if (earlier !== undefined) return earlier;
    const result = await runner.run(task, index);
    await folder.writeResult(slot, result);
    return result;
  }

  return {
    depth: runner.depth,
    run: (task, index) => tracked(running, run(task, index)),
    async close() {
      await Promise.allSettled(running);
      await runner.close();
    },
  };
}

/** Keeps `work` in `running` until it has settled. */
export function tracked<T>(running: Set<Promise<unknown>>, work: Promise<T>): Promise<T> {
  const forget = (): boolean => running.delete(work);
  running.add(work);
  work.then(forget, forget);
  return work;
}
