// Signing off: a sample that is fixed before it is seen, a ledger of every attempt, and a report after every note.
import { randomBytes } from "node:crypto";
import { dirname, join } from "node:path";
import { digest, textDigest } from "../../core/digest.js";
import { ChartveilError } from "../../core/errors.js";
import { cutEvenly, groupBy } from "../../core/groups.js";
import type { Finding, Span } from "../../core/note.js";
import { VERSION } from "../../core/version.js";
import { readCorpus } from "../../formats/corpus/corpus.js";
import { writeWhole } from "../../formats/staged.js";
import { describeSettings } from "../../jobs/notes/manifest.js";
import { judgeWords } from "../../learn/score.js";
import { type Attempt, boundsOf, type SignOff, sampleSize, statusOf } from "../../learn/sign-off.js";
import { BUILT_IN_MODEL, fingerprintModels } from "../../models/open.js";
import { readTrainedOn } from "../../models/trained-on.js";
import { rewrite } from "../../replace/rewrite.js";
import { describeSignOff, signOffPage } from "../../report/sign-off-page.js";
import type { Engine } from "../engine.js";
import type { ReviewOptions } from "../options.js";
import type { Annotations, Note } from "./annotations.js";
import { readCorpusToReview } from "./corpus.js";
import { Marker } from "./marker.js";
import { readVersioned, type State, writeVersioned } from "./state.js";
import type { ReviewTask } from "./task.js";

const NOTES_AT_ONCE = 50;

/** What `deid` would do to the note, were these its identifiers. */
export function rewriteMarked(
  { text, patient }: Note,
  spans: readonly (Span | Finding)[],
  engine: Engine,
): ReturnType<typeof rewrite> {
  return rewrite(
    { text, patient },
    spans.map((span) => ({ score: 1, source: "review", ...span })),
    engine.replacing(),
    engine.key,
  );
}

async function trainingOf(
  { trainedOn, onWarning: warn = () => {} }: ReviewOptions,
  { models }: Engine,
): Promise<{ texts: string[]; patients: string[]; isKnown: boolean }> {
  const listed = await Promise.all(models.map((model) => (model === BUILT_IN_MODEL ? [] : readTrainedOn(model))));
  const named = trainedOn ? await readCorpus(trainedOn, { labels: new Map(), warn }) : [];
  const isKnown = trainedOn !== undefined || !listed.includes(undefined);
  if (!isKnown)
    warn(
      "The model does not list the notes that it was trained on. Name them with --trained-on, or the report will say so.",
    );
  return {
    texts: [...listed.flatMap((digests) => digests ?? []), ...named.map(({ text }) => textDigest(text))],
    patients: named.flatMap(({ patient }) => patient ?? []),
    isKnown,
  };
}

export async function openSignOff(
  options: ReviewOptions,
  engine: Engine,
  annotations: Annotations,
  state: State,
): Promise<ReviewTask> {
  const { output, bound = 0.01, confidence = 0.95, ledger = join(dirname(output), "sign-off-attempts.json") } = options;
  const readLedger = async (): Promise<readonly Attempt[]> =>
    (await readVersioned<{ attempts: Attempt[] }>(ledger))?.attempts ?? [];
  const [training, model, attempts] = [
    await trainingOf(options, engine),
    await fingerprintModels(engine.models),
    await readLedger(),
  ];
  const name = randomBytes(6).toString("hex");
  const earlier = options.restart ? undefined : state.now.signOff;
  const inEarlier = new Set(earlier?.sample);
  // With a chosen seed, a later attempt must still draw anew.
  const lots = options.seed === undefined ? name : [options.seed, attempts.length];
  const isWanted = ({ id }: Note): boolean => inEarlier.has(id) || annotations.get(id) !== undefined;
  const corpus = await readCorpusToReview(options, lots, isWanted, new Set(training.texts));
  const settings = describeSettings({ ...engine.detection, replacing: engine.replacing() }, engine.knownPatients);
  const identity = digest(
    corpus.sha256,
    model,
    engine.detection,
    engine.replacing().rules,
    engine.knownPatients,
    bound,
    confidence,
  );

  let current = earlier;
  if (current && current.identity !== identity)
    throw new ChartveilError(
      `${output}: its sign-off began with other notes, or another model, policy or bound. Run it as before, or add --restart for a new attempt.`,
    );
  if (!current) {
    const trained = new Set([...training.patients, ...corpus.excluded.patients]);
    const isTrained = ({ patient }: Note): boolean => patient !== undefined && trained.has(patient);
    const isEligible = (note: Note): boolean => !annotations.get(note.id) && !isTrained(note);
    const sample = corpus.notes
      .filter((note) => note.lot < corpus.horizon && isEligible(note))
      .slice(0, sampleSize(bound, confidence));
    const all = [...corpus.totals.values()].reduce((sum, count) => sum + count, 0);
    const seen = corpus.notes.filter((note) => annotations.get(note.id) && !isTrained(note)).length;
    const eligible = all - seen - [...trained].reduce((sum, patient) => sum + (corpus.notesOf.get(patient) ?? 0), 0);
    if (sample.length === 0 || sample.length < Math.min(eligible, sampleSize(bound, confidence)))
      throw new ChartveilError(
        `${options.inputs.join(", ")}: too few notes are left once those that were trained on or seen are left out. Give more notes.`,
      );
    const facts = {
      eligible,
      leftOut: all + corpus.excluded.notes - eligible,
      knowsTraining: training.isKnown,
      seed: options.seed ?? null,
    };
    current = {
      attempt: name,
      started: new Date().toISOString().slice(0, 10),
      identity,
      sample: sample.map(({ id }) => id),
      facts,
    };
    await state.save({ signOff: current });
  }

  const { attempt, started, sample, facts } = current;
  const byId = new Map(corpus.notes.map((note) => [note.id, note]));
  const notes = sample.flatMap((id) => byId.get(id) ?? []);
  const replaced = await findReplaced(notes, engine);
  const [page, json] = ["html", "json"].map((extension) => `${output.replace(/\.jsonl$/i, "")}.sign-off.${extension}`);
  let sentence = "";

  async function write(): Promise<void> {
    const checked = notes.flatMap(({ id }) => annotations.get(id) ?? []).filter(({ isAccepted }) => isAccepted);
    const judged = checked.map((note) => {
      const spans = rewriteMarked(note, note.spans, engine).replaced;
      const left = judgeWords({ text: note.text, spans }, replaced.get(note.id) ?? []).filter(
        ({ outcome }) => outcome === "missed",
      );
      return spans.map(({ start, end, label }) => ({
        label,
        isMissed: left.some((word) => word.start < end && start < word.end),
      }));
    });
    const leaking = judged.filter((spans) => spans.some(({ isMissed }) => isMissed)).length;
    const own: Attempt = {
      name: attempt,
      started,
      corpus: corpus.sha256,
      model,
      bound,
      confidence,
      size: notes.length,
      reviewed: checked.length,
      leaking,
    };
    const all = await readLedger();
    const at = all.findIndex((other) => other.name === attempt);
    await writeVersioned(ledger, { attempts: at < 0 ? [...all, own] : all.with(at, own) });
    const labels = groupBy(judged.flat(), ({ label }) => label).map((same) => ({
      label: same[0].label,
      identifiers: same.length,
      missed: same.filter(({ isMissed }) => isMissed).length,
    }));
    const report: SignOff = {
      chartveil: VERSION,
      status: statusOf(own),
      ...own,
      ...boundsOf(own),
      labels: labels.sort((a, b) => b.missed - a.missed || b.identifiers - a.identifiers),
      ...facts,
      detection: settings.detection,
      policy: settings.policy ?? {},
      earlier: all.filter((other) => other.name !== attempt),
    };
    await writeVersioned(json, report);
    await writeWhole(page, signOffPage(report));
    sentence = describeSignOff(report);
  }

  let writing = write();
  await writing;
  return {
    notes,
    totals: new Map(groupBy(notes, ({ type }) => type).map((same) => [same[0].type, same.length])),
    choose: async ([first]) => first,
    premark: async ({ id }) => replaced.get(id) ?? [],
    view: () => ({ signOff: { sentence, report: page } }),
    onAccepted: () => (writing = writing.then(write, write)),
    close: () => writing.catch(() => {}),
  };
}

/** By id: what the release would replace. Whatever the reader sees unmarked would stay. */
async function findReplaced(notes: readonly Note[], engine: Engine): Promise<Map<string, readonly Span[]>> {
  const marker = await Marker.start(engine);
  try {
    const found: (readonly Finding[])[] = [];
    for (const some of cutEvenly(notes, NOTES_AT_ONCE)) found.push(...(await marker.mark(some)));
    return new Map(notes.map((note, i) => [note.id, rewriteMarked(note, found[i], engine).replaced]));
  } finally {
    await marker.close();
  }
}
