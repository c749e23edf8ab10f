// Vectors are stored in ordinary tables, which any process can erase from without loading an extension.
// The nearest-neighbour table is sqlite-vec's, in memory, over sign bits alone.
import { Database } from "../store/sqlite.ts";
import type { ReadyModel } from "./model-files.ts";
import { signBits } from "./vector-math.ts";

export class Neighbours {
  private readonly db = new Database(":memory:");
  private readonly ids = new Set<number>();

  constructor({ libraries, profile }: ReadyModel) {
    this.db.loadExtension(libraries.sqliteVec);
    this.db.run(`CREATE VIRTUAL TABLE neighbour USING vec0(bits bit[${profile.dimensions}], archived boolean)`);
  }

  get size(): number {
    return this.ids.size;
  }

  /** An id's vector never changes, so one that is there already is passed over. */
  add(rows: { id: number; vector: Int8Array; archived?: number }[]): void {
    const insert = this.db.query("INSERT INTO neighbour (rowid, bits, archived) VALUES (?, vec_bit(?), ?)");
    this.db.transaction(() => {
      for (const { id, vector, archived = 0 } of rows) {
        if (!this.ids.has(id)) insert.run(id, signBits(vector), archived);
        this.ids.add(id);
      }
    })();
  }

  forget(id: number): void {
    if (this.ids.delete(id)) this.db.query("DELETE FROM neighbour WHERE rowid = ?").run(id);
  }

  nearest(unit: Float32Array, limit: number, withArchived = true): number[] {
    const sql = `SELECT rowid FROM neighbour WHERE bits MATCH vec_bit(?) AND k = ? ${withArchived ? "" : "AND archived = 0"}`;
    return this.db.query(sql).values(signBits(unit), limit).flat() as number[];
  }

  close(): void {
    this.db.close();
  }
}
