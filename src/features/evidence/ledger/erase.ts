import type { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { Failure } from "../../../core/base/failure.ts";
import { amendCall, openCalls } from "../../../core/call/open-calls.ts";
import { eraseFromSessions } from "../../../core/journal/erasing.ts";
import type { Context } from "../../../core/operation/context.ts";
import { eraseInCopies, type Reach } from "../../../core/store/backups/erasing.ts";
import { rewriteWhole } from "../../../core/store/database.ts";
import { evidenceDir } from "../places.ts";
import { insertAfter, LEDGER_STORE, lastIn, ledgerOf, type NewEntry, writableLedger } from "./ledger.ts";

/** An entry is known by its text's salted digest, since a backup's numbers may be those of another history. */
export interface Unwanted {
  digests: string[];
  phrase: string | undefined;
}

export function unwanted(seqs: number[], phrase: string | undefined, context: Context): Unwanted {
  const sql = "SELECT text_digest FROM entry WHERE seq IN (SELECT value FROM json_each(?))";
  return { digests: ledgerOf(context).db.query(sql).values(JSON.stringify(seqs)).flat() as string[], phrase };
}

/** The entries that still have such a text. */
export function erasable(db: Database, { digests, phrase }: Unwanted): number[] {
  const sql = `SELECT seq FROM entry_text LEFT JOIN entry USING (seq)
    WHERE text_digest IN (SELECT value FROM json_each(?)) OR instr(body, ?) ORDER BY seq`;
  return db
    .query(sql)
    .values(JSON.stringify(digests), phrase ? JSON.stringify(phrase).slice(1, -1) : null)
    .flat() as number[];
}

/** Returns the entry that must say so. */
function deleteTexts(db: Database, which: Unwanted, actor: string): NewEntry[] {
  const seqs = erasable(db, which);
  db.query("DELETE FROM entry_text WHERE seq IN (SELECT value FROM json_each(?))").run(JSON.stringify(seqs));
  return seqs.length > 0 ? [{ kind: "erasure", actor, facts: { seqs } }] : [];
}

export function eraseTexts(which: Unwanted, context: Context): Reach {
  const { project, actor } = context;
  const ledger = writableLedger(context);
  ledger.db.run("PRAGMA secure_delete = ON");
  const sql = "SELECT body ->> 'command' FROM entry_text WHERE seq IN (SELECT value FROM json_each(?))";
  const commands = ledger.db.query(sql).values(JSON.stringify(erasable(ledger.db, { ...which, phrase: undefined })));
  eraseFromSessions(
    context,
    commands.flat().filter((text) => typeof text === "string"),
    which.phrase,
  );
  ledger.append(() => deleteTexts(ledger.db, which, actor));
  // These repeat what the ledger says.
  for (const name of ["PR_EVIDENCE.md", "started", "watched.words"])
    rmSync(`${evidenceDir(project)}/${name}`, { force: true, recursive: true });
  for (const { key, requests } of openCalls(project))
    if (requests.evidence?.note)
      amendCall(project, key, { requests: { ...requests, evidence: { ...requests.evidence, note: undefined } } });
  const reach = eraseInCopies(project, LEDGER_STORE, {
    holds: (db) => erasable(db, which).length > 0,
    erase(db) {
      for (const entry of deleteTexts(db, which, actor)) insertAfter(lastIn(db) ?? { seq: 0, hash: "" }, entry, db);
    },
  });
  if (rewriteWhole(ledger.db)) return reach;
  throw new Failure(
    "erase_unfinished",
    "The text is deleted, but another process is reading the ledger, so its bytes may still be on disk. Repeat this erase to finish.",
  );
}
