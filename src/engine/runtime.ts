import { createRequire } from "node:module";
import type * as Ort from "onnxruntime-common";
import { ChartveilError, errorCode } from "../core/errors.js";
import type { Value } from "./graph.js";
import { encodeModel } from "./onnx.js";
import { elementType, type Floats, mapValues, type Tensor } from "./tensor.js";

// Set on import, which happens on the main thread first: a worker's environment is only a copy.
process.env.ORT_DISABLE_TELEMETRY = "1";

const ERRORS_ONLY = 3;

/** onnxruntime-node lives in a package of its own; runtime/install.js says why. */
function loadRuntime(): typeof Ort {
  try {
    return createRequire(import.meta.url)("../../runtime/node_modules/onnxruntime-node") as typeof Ort;
  } catch (cause) {
    throw new ChartveilError(
      `ONNX Runtime did not load (${errorCode(cause) ?? "no code"}), most likely because install scripts were ` +
        "turned off. Run `npx chartveil setup` once. It supports Linux, Windows and Apple-silicon macOS.",
      { cause },
    );
  }
}

/** A compiled graph: named tensors in, named tensors out. */
export type Program = (inputs: Readonly<Record<string, Tensor>>) => Promise<Record<string, Floats>>;

/** Compiles the graph that computes `outputs`. Running it blocks the thread. */
export async function compile(outputs: Readonly<Record<string, Value>>, threads = 1): Promise<Program> {
  const ort = loadRuntime();
  const values = Object.values(outputs);
  const session = await ort.InferenceSession.create(encodeModel(values[0].graph.build(values)), {
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    // Memory patterns are kept for each input shape, and ours hardly repeat.
    enableMemPattern: false,
    logSeverityLevel: ERRORS_ONLY,
  });
  return async (inputs) => {
    const feeds = session.inputNames.map((name) => {
      const tensor = inputs[name];
      return [name, new ort.Tensor(elementType(tensor), tensor.data, tensor.shape)];
    });
    const results = await session.run(Object.fromEntries(feeds));
    return mapValues(outputs, ({ name }) => ({ data: results[name].data as Float32Array, shape: results[name].dims }));
  };
}
