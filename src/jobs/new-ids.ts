import { resolve } from "node:path";
import { UsageError } from "../core/errors.js";
import type { NoteRecord } from "../formats/source.js";
import { openStaged, PRIVATE_FILE, type Sink } from "../formats/staged.js";
import { encodeRow } from "../formats/table.js";
import type { Destination } from "./destination.js";
import type { OutputPlan } from "./plan.js";

/** Beside the output, and never inside it, so that it is not shared by accident. */
export function defaultCrosswalk({ path }: OutputPlan): string {
  if (path) return `${resolve(path)}.crosswalk.csv`;
  throw new UsageError("New ids need a place for their crosswalk. Add -o, or --crosswalk FILE.");
}

const numbered = (kind: string, number: number): string => `${kind}-${String(number).padStart(7, "0")}`;

/** Numbers the notes and files on their way to `destination`, and lists what each was called in a private table. */
export async function withNewIds(destination: Destination, path: string, raw: boolean): Promise<Destination> {
  const crosswalk: Sink = await openStaged(path, PRIVATE_FILE);
  const addRow = (...cells: unknown[]): Promise<void> => crosswalk.write(encodeRow(cells, { delimiter: ",", raw }));
  await addRow("new_id", "original_id", "file");
  let notes = 0;
  let tables = 0;
  let file = "";
  return {
    begin(source, name) {
      file = name;
      const { format } = source;
      return destination.begin(
        source,
        format === "text" ? `${numbered("note", notes + 1)}.txt` : `${numbered("notes", ++tables)}.${format}`,
      );
    },
    async write(note: NoteRecord) {
      const id = numbered("note", ++notes);
      await addRow(id, note.id, file);
      await destination.write({ ...note, id });
    },
    async commit() {
      // The crosswalk comes first: notes without it could never be traced back.
      await crosswalk.commit();
      await destination.commit();
    },
    async discard() {
      await Promise.all([crosswalk.discard(), destination.discard()]);
    },
  };
}
