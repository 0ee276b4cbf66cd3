import { Piscina } from "piscina";
import { Key } from "../replace/key.js";
import { type Outcome, type Perform, prepareTasks, type Task } from "./notes/task.js";
import type { ThreadData } from "./threads.js";

let perform: Promise<Perform> | undefined;

export default async function work(task: Task): Promise<Outcome[]> {
  const { settings, model, secret } = Piscina.workerData as ThreadData;
  perform ??= prepareTasks(settings, { model, key: secret && new Key(secret) });
  return (await perform)(task);
}
