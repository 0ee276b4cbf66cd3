// The servers' public face, apart from their code, so that Hono is loaded only by those who use it.
import type { DetectionOptions } from "../detect/pipeline.js";
import type { ReadOptions } from "../formats/source.js";
import type { Mode } from "../replace/policy.js";
import type { ReplaceOptions } from "../replace/settings.js";

export interface Address {
  /** The default is 127.0.0.1, which only this machine can reach. */
  readonly host?: string;
  /** 0 picks a free one. */
  readonly port?: number;
  /** More names by which callers may know the server, such as a proxy's. */
  readonly allowHost?: readonly string[];
}

export interface Listening {
  readonly url: string;
  /** Finishes the requests in hand, and then stops. */
  close(): Promise<void>;
}

export interface EngineOptions extends DetectionOptions, ReplaceOptions {
  readonly mode?: Mode;
  /** A table of patients. What it says of each is always removed from their notes. */
  readonly patients?: string;
  readonly onWarning?: (message: string) => void;
}

export interface ServeOptions extends Address, EngineOptions {
  /** Callers send it as `Authorization: Bearer …`. It is needed on any address but loopback. */
  readonly token?: string;
  /** Threads. The default is one for each core. */
  readonly workers?: number;
  /** How many requests may be in hand. The default is 256. */
  readonly maxRequests?: number;
  /** In bytes. The default is 2,000,000. */
  readonly maxBody?: number;
}

export const ORDERS = ["random", "uncertain"] as const;

export interface ReviewOptions
  extends Address,
    EngineOptions,
    Pick<ReadOptions, "format" | "textColumn" | "idColumn" | "patientColumn"> {
  /** Files and folders of notes. */
  readonly inputs: readonly string[];
  /** The annotations, as JSON Lines. A review goes on from what it holds. */
  readonly output: string;
  /** The default is `random`, within each type of note. */
  readonly order?: (typeof ORDERS)[number];
  /** Labels to offer besides the model's. */
  readonly labels?: readonly string[];
  readonly seed?: number;
  /** Checks a fixed random sample for what `deid` would miss, and writes a report beside the output. */
  readonly signOff?: boolean;
  /** The share of leaking notes that a clean sample is to rule out, and how surely. The defaults are 0.01 and 0.95. */
  readonly bound?: number;
  readonly confidence?: number;
  /** Annotated notes that the model learnt from, besides those that its folder lists. */
  readonly trainedOn?: readonly string[];
  /** The list of all sign-offs that were tried. The default is `sign-off-attempts.json` beside the output. */
  readonly ledger?: string;
  /** Gives up the sign-off under way, and draws a new sample. */
  readonly restart?: boolean;
}

/**
 * Starts the HTTP API: `POST /deid`, `POST /detect`, `GET /health` and `GET /openapi.json`.
 *
 * @example
 * const { url, close } = await startServer({ port: 0 });
 */
export async function startServer(options: ServeOptions = {}): Promise<Listening> {
  return (await import("./api/serve.js")).serve(options);
}

/**
 * Starts the app in which notes are corrected. The `url` has its token.
 *
 * @example
 * const { url, close } = await startReview({ inputs: ["notes.csv"], output: "annotations.jsonl" });
 */
export async function startReview(options: ReviewOptions): Promise<Listening> {
  return (await import("./review/start.js")).review(options);
}
