import type { Database } from "bun:sqlite";
import type { Project } from "../../core/project/project.ts";
import { askCopies, eraseInCopies, type Reach } from "../../core/store/backups/erasing.ts";
import { scalar } from "../../core/store/database.ts";
import type { Eraser, Phrases } from "../../core/store/erasing/phrases.ts";
import { replacing } from "../../core/store/erasing/phrases.ts";
import { tablesOf } from "../../core/store/tables.ts";
import type { Memory } from "./record.ts";
import { MEMORY_STORE } from "./schema.ts";
import { MemoryStore } from "./store.ts";

/** Those with rows that belong to a memory, whatever the format. */
const tablesNaming = (db: Database): string[] =>
  tablesOf(db).filter((table) =>
    scalar(db, "SELECT 1 FROM pragma_table_info(?) WHERE name = 'id' AND type = 'TEXT'", table),
  );

type Gist = Pick<Memory, "id" | "gist" | "version">;

/** By its whole id, which a person has from a backup or from an erase that was cut short. */
export function inCopies(project: Project, id: string): Gist | undefined {
  const sql = "SELECT id, gist, version FROM memory WHERE id = ?";
  return askCopies(project, MEMORY_STORE, (db) => db.query<Gist, [string]>(sql).all(id)).flat()[0];
}

export function eraseFromCopies(project: Project, id: string, traces: string[]): Reach {
  const eraser: Eraser = {
    holds: (db) => tablesNaming(db).some((table) => db.query(`SELECT 1 FROM ${table} WHERE id = ?`).get(id)),
    erase(db) {
      const successor = "(SELECT superseded_by FROM memory WHERE id = ?1)";
      db.query(
        `UPDATE memory SET superseded_by = ${successor}, state = iif(${successor} IS NULL, 'retired', 'superseded') WHERE superseded_by = ?1`,
      ).run(id);
      if (tablesNaming(db).includes("team_note"))
        db.query("DELETE FROM team_file WHERE digest IN (SELECT digest FROM team_note WHERE id = ?)").run(id);
      for (const table of tablesNaming(db)) db.query(`DELETE FROM ${table} WHERE id = ?`).run(id);
    },
  };
  return eraseInCopies(project, MEMORY_STORE, eraser, [id, ...traces]);
}

/** The store itself has an index, which must follow its rows. A copy has none. */
export function phraseEraser(phrases: Phrases): Eraser {
  const rows = replacing(phrases);
  return {
    holds: rows.holds,
    erase(db) {
      if (!scalar(db, "SELECT 1 FROM sqlite_schema WHERE name = 'passage'")) return rows.erase(db);
      const store = new MemoryStore(db);
      const sql = `SELECT seq FROM memory WHERE ${phrases.mayBeIn("gist")} OR ${phrases.mayBeIn("content")}
        UNION SELECT -seq FROM team_note WHERE ${phrases.mayBeIn("note")}`;
      const owners = db.query(sql).values(phrases.sought).flat() as number[];
      rows.erase(db);
      for (const document of store.documents(owners)) store.index.put(document);
      store.index.forgetRemoved();
    },
  };
}
