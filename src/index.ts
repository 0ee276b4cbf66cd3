/// <reference types="node" preserve="true" />
// Everything here is a promise to users' programs. Export little.

export type { AuditReport } from "./audit/report.js";
export { ChartveilError, UsageError } from "./core/errors.js";
export { type Finding, LABELS, type Span } from "./core/note.js";
export type { Patient } from "./core/patient.js";
export type { Estimate } from "./core/statistics.js";
export type { DetectionOptions } from "./detect/pipeline.js";
export type { Withheld } from "./formats/source.js";
export { type FillOptions, fillFiles } from "./jobs/notes/fill-files.js";
export type { DeidOptions, FileOptions, Progress, Summary } from "./jobs/notes/options.js";
export { deidentifyFiles, detectFiles } from "./jobs/notes/run-files.js";
export { runWorker, type WorkerOptions } from "./jobs/queue/run-worker.js";
export type { Share } from "./jobs/run-shards.js";
export type { CurveStudy } from "./learn/curve.js";
export type { Evaluation } from "./learn/evaluation.js";
export type { EpochReport } from "./learn/fit.js";
export { auditModel } from "./library/audit/audit.js";
export type { AuditOptions } from "./library/audit/options.js";
export { type CurveOptions, learningCurve } from "./library/curve.js";
export { createDeidentifier, type Deidentifier, type NoteOptions } from "./library/deidentifier.js";
export { type EncoderOptions, type EncoderQuery, type OpenEncoder, openEncoder } from "./library/encoder.js";
export { type EvaluateOptions, evaluate } from "./library/evaluate.js";
export { type Rehearsal, type RehearsalOptions, rehearse } from "./library/rehearse.js";
export { type Sampled, type SampleOptions, sampleModel } from "./library/sample.js";
export { type Trained, type TrainOptions, trainModel } from "./library/train.js";
export { type MaskedTrainingOptions, trainMaskedModel } from "./library/train-masked.js";
export { createKeyFile } from "./replace/key.js";
export type { Mode, Policy } from "./replace/policy.js";
export type { Deidentified } from "./replace/rewrite.js";
export type { ReplaceOptions } from "./replace/settings.js";
export { type Listening, type ReviewOptions, type ServeOptions, startReview, startServer } from "./server/options.js";
