import { rmSync } from "node:fs";
import { Failure } from "../../base/failure.ts";
import type { Context } from "../../operation/context.ts";
import { scalar } from "../../store/database.ts";
import { evidenceDir } from "../places.ts";
import { ledgerOf, writableLedger } from "./ledger.ts";

/** The entries among these that have a text, and those whose text holds a phrase. */
export function erasable(seqs: number[], phrase: string | undefined, context: Context): number[] {
  const sql = "SELECT seq FROM entry_text WHERE seq IN (SELECT value FROM json_each(?)) OR instr(body, ?) ORDER BY seq";
  return ledgerOf(context)
    .db.query(sql)
    .values(JSON.stringify(seqs), phrase ? JSON.stringify(phrase).slice(1, -1) : null)
    .flat() as number[];
}

export function eraseTexts(seqs: number[], context: Context): void {
  const ledger = writableLedger(context);
  const { db } = ledger;
  db.run("PRAGMA secure_delete = ON");
  ledger.append(() => {
    db.query("DELETE FROM entry_text WHERE seq IN (SELECT value FROM json_each(?))").run(JSON.stringify(seqs));
    return seqs.length > 0 ? [{ kind: "erasure", actor: context.actor, facts: { seqs } }] : [];
  });
  // These repeat what the ledger says.
  for (const name of ["PR_EVIDENCE.md", "started", "watched.words"])
    rmSync(`${evidenceDir(context.project)}/${name}`, { force: true, recursive: true });
  // Deleted bytes stay in free pages and in the log until both files are written afresh.
  db.run("VACUUM");
  if (scalar(db, "PRAGMA wal_checkpoint(TRUNCATE)") !== 0)
    throw new Failure(
      "erase_unfinished",
      "The text is deleted, but another process is reading the ledger, so its bytes may still be on disk. Repeat this erase to finish.",
    );
}
