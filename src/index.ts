// Everything here is a promise to users' programs. Export little.
export { ChartveilError, UsageError } from "./core/errors.js";
export { type Finding, LABELS, type Span } from "./core/note.js";
export { createDeidentifier, type Deidentifier } from "./deidentifier.js";
export type { DetectionOptions } from "./detect/pipeline.js";
export type { Withheld } from "./formats/source.js";
export { deidentifyFiles, detectFiles, type FileOptions, type Progress, type Summary } from "./jobs/run-files.js";
export type { Deidentified, Mode } from "./replace/rewrite.js";
