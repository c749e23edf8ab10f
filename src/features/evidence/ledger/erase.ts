import type { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { eraseDisposable } from "../../../core/erase/disposable.ts";
import { erasePhrases, eraseRows } from "../../../core/erase/durable.ts";
import type { Context } from "../../../core/operation/context.ts";
import { withPersonal } from "../../../core/operation/personal.ts";
import { type Erased, type Reach, summed } from "../../../core/store/backups/erasing.ts";
import { hasDatabase } from "../../../core/store/durable.ts";
import { type Eraser, Phrases, replacing } from "../../../core/store/phrases.ts";
import { piecesOf } from "../../../core/store/traces.ts";
import type { RunText } from "../checks/runs.ts";
import { evidenceDir } from "../places.ts";
import { anchorIn, hashOf, insertAfter, LEDGER_STORE, lastIn, ledgerOf, type Row, setAnchorIn } from "./ledger.ts";

const NAMES = ["actor", "session", "subject", "facts"] as const;

/** An entry is known by its text's salted digest, since a backup's numbers may be those of another history. */
export function digestsOf(seqs: number[], context: Context): string[] {
  const sql = "SELECT text_digest FROM entry WHERE seq IN (SELECT value FROM json_each(?))";
  return ledgerOf(context).db.query(sql).values(JSON.stringify(seqs)).flat() as string[];
}

/** The entries that still have such a text. */
export function erasable(db: Database, digests: string[], phrases = new Phrases([])): number[] {
  const sql = `SELECT seq FROM entry_text LEFT JOIN entry USING (seq)
    WHERE ${phrases.mayBeIn("body")} OR text_digest IN (SELECT value FROM json_each(?2)) ORDER BY seq`;
  return db.query(sql).values(phrases.sought, JSON.stringify(digests)).flat() as number[];
}

/** The entries whose names or facts hold a phrase, such as an agent's name or a path, without it. */
export function renamed(db: Database, phrases: Phrases): Row[] {
  const sql = `SELECT * FROM entry WHERE ${NAMES.map(phrases.mayBeIn).join(" OR ")} ORDER BY seq`;
  return db
    .query<Row, [string]>(sql)
    .all(phrases.sought)
    .flatMap((row) => {
      const next = { ...row, ...Object.fromEntries(NAMES.map((name) => [name, phrases.without(row[name])])) };
      return Bun.deepEquals(next, row) ? [] : next;
    });
}

/** The chain is made again from the first of them. An entry that did not verify before does not verify afterwards. */
function rechain(db: Database, edited: Row[]): void {
  const [from, edits] = [edited[0]?.seq ?? 0, new Map(edited.map((row) => [row.seq, row]))];
  const folder = dirname(db.filename);
  // Back to an entry that both chains have, since this may not commit.
  if ((anchorIn(folder)?.seq ?? Number.POSITIVE_INFINITY) <= (lastIn(db)?.seq ?? 0))
    setAnchorIn(folder, { seq: from - 1, hash: edited[0]?.before ?? "" });
  const guard = db.query("SELECT sql FROM sqlite_schema WHERE name = 'entry_is_fixed'").values().join();
  db.run("DROP TRIGGER IF EXISTS entry_is_fixed");
  const update = db.query(`UPDATE entry SET (${NAMES}, before, hash) = (?, ?, ?, ?, ?, ?) WHERE seq = ?`);
  let previous = { was: "", now: "" };
  for (const row of db.query<Row, [number]>("SELECT * FROM entry WHERE seq >= ? ORDER BY seq").all(from)) {
    const next = { ...(edits.get(row.seq) ?? row), before: row.before === previous.was ? previous.now : row.before };
    previous = { was: row.hash, now: hashOf(row) === row.hash ? hashOf(next) : row.hash };
    update.run(...NAMES.map((name) => next[name]), next.before, previous.now, row.seq);
  }
  if (guard) db.run(guard);
}

export const ledgerEraser = (digests: string[], phrases: Phrases, actor: string): Eraser => ({
  holds: (db) => erasable(db, digests, phrases).length + renamed(db, phrases).length > 0,
  erase(db) {
    const [seqs, edited, end] = [erasable(db, digests, phrases), renamed(db, phrases), lastIn(db)];
    db.query("DELETE FROM entry_text WHERE seq IN (SELECT value FROM json_each(?))").run(JSON.stringify(seqs));
    if (edited.length > 0) rechain(db, edited);
    const facts = { seqs, ...(edited.length > 0 && { rechained: { from: edited[0]?.seq, former_end: end?.hash } }) };
    insertAfter(lastIn(db) ?? { seq: 0, hash: "" }, { kind: "erasure", actor: phrases.without(actor), facts }, db);
  },
});

function textsOf(db: Database, digests: string[]): Partial<RunText>[] {
  const sql = "SELECT body FROM entry_text WHERE seq IN (SELECT value FROM json_each(?))";
  return (
    db
      .query(sql)
      .values(JSON.stringify(erasable(db, digests)))
      .flat() as string[]
  ).map((body) => JSON.parse(body));
}

/** A phrase goes from every store. What an entry said goes from the tasks too, which quote a trial's output. */
export async function eraseTexts(digests: string[], phrase: Phrases | undefined, context: Context): Promise<Erased> {
  const { project, actor } = context;
  const ledger = ledgerOf(context);
  const texts = textsOf(ledger.db, digests);
  const lines = texts.flatMap(({ output = "", failures = [] }) =>
    [output, ...failures.flatMap(({ name, message }) => [name, message])]
      .join("\n")
      .split("\n")
      .filter((line) => line.trim().length >= 16),
  );
  await eraseDisposable(context, [...texts.flatMap((text) => Object.values(text).map(String)), ...lines], phrase);
  // It is made from the ledger.
  rmSync(`${evidenceDir(project)}/PR_EVIDENCE.md`, { force: true });
  const quoted = new Phrases(lines.map((line) => line.trim()));
  const others = (await context.inventory()).durable.filter(({ name }) => name !== LEDGER_STORE.name);
  // A line of output may be a path, a commit or a command, which a task also holds as its own.
  const reaches = others
    .filter(hasDatabase)
    .filter(({ quoting }) => quoting && lines.length > 0)
    .map((store) => eraseRows(project, store, replacing(quoted, store.quoting), quoted.spellings));
  if (phrase) {
    const eraseIn = (owner: Context): Reach[] => others.map((store) => erasePhrases(owner, store, phrase));
    reaches.push(...eraseIn(context), ...((await withPersonal(context, eraseIn)) ?? []));
  }
  const traces = [...lines.flatMap(piecesOf), ...(phrase?.spellings ?? [])];
  reaches.push(eraseRows(project, LEDGER_STORE, ledgerEraser(digests, phrase ?? new Phrases([]), actor), traces));
  // Moves the note of the ledger's end.
  ledger.catchUp();
  return summed(reaches);
}
