// Every key, with its meaning. The page lists them from here.
import type { Range, Span } from "../../src/core/note.js";
import { rangeOnNextLine } from "./page-text.js";
import { isSameRange, neighbour, occurrences, overlaps, resize, snap } from "./ranges.js";
import type { Session } from "./session.js";

const LABEL_KEYS: Readonly<Record<string, string>> = {
  NAME: "n",
  DATE: "d",
  AGE: "a",
  ID: "i",
  INSTITUTE: "h",
  PHONE: "p",
  WEB: "w",
  STREET: "s",
  CITY: "c",
  ZIP: "z",
  POBOX: "b",
  LOCATION_OTHER: "l",
  OTHER: "o",
};
const SPARE_KEYS = "1234567890fgmqyABCDEFGHILMNOPQSTWYZ";

/** In the order in which they are shown. */
export function keysOfLabels(labels: readonly string[]): Map<string, string | undefined> {
  const others = labels.filter((label) => !Object.hasOwn(LABEL_KEYS, label));
  return new Map([...Object.entries(LABEL_KEYS), ...others.map((label, i) => [label, SPARE_KEYS[i]] as const)]);
}

function selectedSpan({ state: { note, selection } }: Session): Span | undefined {
  return note?.spans.find((span) => isSameRange(span, selection));
}

/** A cursor that meets a span takes all of it. */
function select(session: Session, range: Range | undefined): void {
  if (range) session.set({ selection: session.state.note?.spans.find((span) => overlaps(span, range)) ?? range });
}

export function label(session: Session, name: string): void {
  const { selection } = session.state;
  if (selection) session.edit([{ start: selection.start, end: selection.end, label: name }]);
  else session.set({ notice: "Select some text first, with the arrows or the mouse." });
}

function jump(session: Session, step: 1 | -1): void {
  const { note, selection: { start = -step * Infinity } = {} } = session.state;
  const spans = (step > 0 ? note?.spans : note?.spans.toReversed()) ?? [];
  select(session, spans.find((span) => step * (span.start - start) > 0) ?? spans[0]);
}

function changeLine(session: Session, step: 1 | -1): void {
  const { tokens, selection } = session.state;
  const range = selection && rangeOnNextLine(tokens, selection, step);
  select(session, selection ? range && snap(tokens, range) : neighbour(tokens, undefined, 1));
}

function stretch(session: Session, edge: keyof Range, step: 1 | -1): void {
  const { tokens, selection } = session.state;
  const [span, range] = [selectedSpan(session), selection && resize(tokens, selection, edge, step)];
  if (span && range) session.edit([{ ...span, ...range }], [span], range);
  else if (range) session.set({ selection: range });
}

function remove(session: Session): void {
  const { note, selection } = session.state;
  session.edit(
    [],
    note?.spans.filter((span) => selection && overlaps(span, selection)),
  );
}

function markAll(session: Session): void {
  const [span, { note }] = [selectedSpan(session), session.state];
  const all = span && note && occurrences(note.text, span, note.spans);
  if (all) session.edit(all);
  session.set({
    notice: all ? `Marked ${all.length} in this note.` : "Label one occurrence first, and keep it selected.",
  });
}

const step = (session: Session, by: 1 | -1): void =>
  select(session, neighbour(session.state.tokens, session.state.selection, by));

export interface Binding {
  readonly shown: readonly string[];
  readonly does: string;
  /** By `KeyboardEvent.key`. */
  readonly actions: Readonly<Record<string, (session: Session) => unknown>>;
}

export const BINDINGS: readonly Binding[] = [
  { shown: ["J", "K"], does: "Next, previous span", actions: { j: (s) => jump(s, 1), k: (s) => jump(s, -1) } },
  {
    shown: ["←", "→", "↑", "↓"],
    does: "Move",
    actions: {
      ArrowLeft: (s) => step(s, -1),
      ArrowRight: (s) => step(s, 1),
      ArrowUp: (s) => changeLine(s, -1),
      ArrowDown: (s) => changeLine(s, 1),
      Escape: (s) => s.set({ selection: undefined }),
    },
  },
  {
    shown: ["⇧ ←", "⇧ →"],
    does: "Move the end",
    actions: { "Shift+ArrowLeft": (s) => stretch(s, "end", -1), "Shift+ArrowRight": (s) => stretch(s, "end", 1) },
  },
  {
    shown: [",", "."],
    does: "Move the start",
    actions: { ",": (s) => stretch(s, "start", -1), ".": (s) => stretch(s, "start", 1) },
  },
  { shown: ["Del"], does: "Remove the span", actions: { Delete: remove, Backspace: remove } },
  { shown: ["E"], does: "Mark every occurrence", actions: { e: markAll } },
  {
    shown: ["U", "⇧ U"],
    does: "Undo, redo",
    actions: {
      u: (s) => s.travel("undo"),
      U: (s) => s.travel("redo"),
      "Control+z": (s) => s.travel("undo"),
      "Control+Z": (s) => s.travel("redo"),
    },
  },
];

/** These have buttons, which show their keys. */
export const COMMANDS = {
  Enter: (session: Session): unknown => session.accept(),
  x: (session: Session): unknown => session.skip(),
  r: (session: Session): unknown => session.back(),
  v: (session: Session): unknown => session.set({ showsPreview: !session.state.showsPreview }),
  t: (session: Session): unknown => session.train(),
};

const ACTIONS = new Map<string, Binding["actions"][string]>([
  ...BINDINGS.flatMap(({ actions }) => Object.entries(actions)),
  ...Object.entries(COMMANDS),
]);

export function onKey(session: Session, event: KeyboardEvent): void {
  const { key, shiftKey, altKey, ctrlKey, metaKey, repeat, target } = event;
  // Enter presses a button that has the focus, and a key that is held down must not accept note after note.
  if (altKey || (key === "Enter" && (repeat || target instanceof HTMLButtonElement))) return;
  // Caps Lock is ignored.
  const typed = key.length > 1 ? (shiftKey ? `Shift+${key}` : key) : shiftKey ? key.toUpperCase() : key.toLowerCase();
  const name = ctrlKey || metaKey ? `Control+${typed}` : typed;
  const [labelled] = [...keysOfLabels(session.state.overview?.labels ?? [])].find(([, each]) => each === name) ?? [];
  const action = labelled ? (s: Session): void => label(s, labelled) : ACTIONS.get(name);
  if (!action) return;
  event.preventDefault();
  if (!session.state.isMoving) action(session);
}
