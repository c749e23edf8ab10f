// What a person has had erased may also stand in a command or an edit that the journal kept, or in a session's marks.

import type { Context } from "../operation/context.ts";
import { rewriteWhole } from "../store/database.ts";
import { openMarks } from "../store/marks.ts";
import { existingJournal } from "./journal.ts";

/** Anything shorter would be found in calls that have nothing to do with the text. */
const TELLING_LENGTH = 16;

/** The runs of a text that stand as they are however a shell or JSON has quoted it. */
function piecesOf(text: string): string[] {
  const pieces = text.split(/[\p{Cc}"'`$\\]/u).map((piece) => piece.trim());
  const telling = pieces.filter((piece) => piece.length >= TELLING_LENGTH);
  return telling.length > 0 ? telling : pieces.filter((piece) => piece.length >= TELLING_LENGTH / 2);
}

/** Call while the texts are still stored, so that a failure here can be made good. A `phrase` counts however short it is. */
export function eraseFromSessions(
  context: Pick<Context, "project" | "resources">,
  texts: string[],
  phrase?: string,
): void {
  if (!existingJournal(context)) return;
  const sought = [...texts, phrase ?? ""].flatMap(piecesOf).concat(phrase ? JSON.stringify(phrase).slice(1, -1) : []);
  const [store, pieces] = [context.resources.use(openMarks), JSON.stringify([...new Set(sought)])];
  const holdsAny = (column: string): string =>
    `EXISTS (SELECT 1 FROM json_each(?) AS piece WHERE instr(${column}, piece.value))`;
  const deleted = store.write(
    (db) =>
      db.query(`DELETE FROM journal_text WHERE ${holdsAny("body")}`).run(pieces).changes +
      db.query(`DELETE FROM mark WHERE ${holdsAny("mark.value")}`).run(pieces).changes,
  );
  // A log that is still being read is emptied at its next checkpoint.
  if (deleted > 0) store.use(rewriteWhole);
}
