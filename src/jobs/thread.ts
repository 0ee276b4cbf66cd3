import { Piscina } from "piscina";
import { ChartveilError, UsageError } from "../core/errors.js";
import { Key } from "../replace/key.js";
import { prepare } from "./kinds.js";
import type { Reply, ThreadData } from "./threads.js";

let perform: ReturnType<typeof prepare> | undefined;

export default async function run(task: never): Promise<Reply<unknown>> {
  const { work, secret, ...resources } = Piscina.workerData as ThreadData;
  perform ??= prepare(work, { ...resources, key: secret && new Key(secret) });
  try {
    return { result: await (await perform)(task) };
  } catch (error) {
    if (error instanceof ChartveilError) return { refusal: error.message, isUsage: error instanceof UsageError };
    throw error;
  }
}
