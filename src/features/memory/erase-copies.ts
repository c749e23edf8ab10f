import type { Database } from "bun:sqlite";
import type { Project } from "../../core/project/project.ts";
import { askCopies, eraseInCopies, type Reach } from "../../core/store/backups/erasing.ts";
import { tablesOf } from "../../core/store/tables.ts";
import type { Memory } from "./record.ts";
import { MEMORY_STORE } from "./schema.ts";

/** An older format lacks some of them. */
const tablesNaming = (db: Database): string[] =>
  tablesOf(db).filter((table) => ["memory", "memory_history", "anchor", "shared", "team_note"].includes(table));

type Gist = Pick<Memory, "id" | "gist" | "version">;

/** By its whole id, which a person has from a backup or from an erase that was cut short. */
export function inCopies(project: Project, id: string): Gist | undefined {
  const sql = "SELECT id, gist, version FROM memory WHERE id = ?";
  return askCopies(project, MEMORY_STORE, (db) => db.query<Gist, [string]>(sql).all(id)).flat()[0];
}

export function eraseFromCopies(project: Project, id: string): Reach {
  return eraseInCopies(project, MEMORY_STORE, {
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
  });
}
