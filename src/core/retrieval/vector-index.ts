import type { Database } from "bun:sqlite";
import { changeStamp, scalar } from "../store/database.ts";
import { Crowd } from "./crowd.ts";
import type { ReadyModel } from "./model-files.ts";
import { Neighbours } from "./neighbours.ts";
import type { Passage, TextIndex } from "./text-index.ts";
import { asInt8 } from "./vector-math.ts";

export interface StoredVector {
  id: number;
  whole: Int8Array;
  title: Int8Array;
  /** These two are filled in when first needed. */
  tokens?: Int32Array;
  crowding?: number;
}

export interface Candidate extends Passage {
  vector: StoredVector | undefined;
}

/** The newest passages stay decoded in memory, at about 8 kB each. For most projects that is all of them. */
const RESIDENT_LIMIT = 600;

const asInt32 = (blob: Uint8Array): Int32Array => new Int32Array(blob.buffer, blob.byteOffset, blob.length / 4);

export class VectorIndex {
  private readonly db: Database;
  private neighbours: Neighbours;
  private tokenFrequencies = new Map<number, number>();
  private resident = new Map<number, Candidate>();
  private crowd = new Crowd();
  private newestId = 0;
  private schema: unknown;
  private stamp: string | undefined;
  /** Passages loaded, a few of which may since have been removed. */
  size = 0;

  constructor(
    private readonly text: TextIndex,
    private readonly model: ReadyModel,
  ) {
    this.db = text.db;
    this.neighbours = new Neighbours(model);
  }

  /** Takes in what any process has stored since the last call. */
  refresh(): void {
    const stamp = changeStamp(this.db);
    if (stamp === this.stamp) return;
    const schema = scalar(this.db, "PRAGMA schema_version");
    if (schema === this.schema) this.loadNew();
    const stored = scalar<number>(this.db, "SELECT count(*) FROM passage_vector WHERE model = ?", this.model.id);
    // Removed passages linger in the statistics. Starting over once they are 2% keeps that harmless and cheap.
    if (schema !== this.schema || this.size > (stored ?? 0) * 1.02) {
      this.clear();
      this.loadNew();
    }
    this.renewResident();
    this.schema = schema;
    this.stamp = stamp;
  }

  nearest(unit: Float32Array, limit: number, withArchived: boolean): number[] {
    return this.neighbours.nearest(unit, limit, withArchived);
  }

  /** Those that turn out to be gone stop taking places among the nearest. */
  candidates(ids: number[]): Candidate[] {
    const elsewhere = ids.filter((id) => !this.resident.has(id));
    const loaded = this.text.passages(elsewhere).map((passage) => ({ ...passage, vector: this.vectorOf(passage.id) }));
    if (loaded.length < elsewhere.length) {
      for (const id of elsewhere) if (!loaded.some((passage) => passage.id === id)) this.neighbours.forget(id);
    }
    return [...ids.flatMap((id) => this.resident.get(id) ?? []), ...loaded];
  }

  tokens(vector: StoredVector): Int32Array {
    const sql = "SELECT tokens FROM passage_tokens WHERE id = ?";
    vector.tokens ??= asInt32(scalar<Uint8Array>(this.db, sql, vector.id) ?? new Uint8Array());
    return vector.tokens;
  }

  crowding(owner: number, vector: StoredVector): number {
    vector.crowding ??= this.crowd.around(owner, vector.title);
    return vector.crowding;
  }

  tokenFrequency(tokenId: number): number {
    return this.tokenFrequencies.get(tokenId) ?? 0;
  }

  private vectorOf(passage: number): StoredVector | undefined {
    const sql = "SELECT id, whole, title FROM passage_vector WHERE passage = ? AND model = ?";
    const [row] = this.db.query(sql).values(passage, this.model.id) as [number, Uint8Array, Uint8Array][];
    return row && { id: row[0], whole: asInt8(row[1]), title: asInt8(row[2]) };
  }

  private renewResident(): void {
    const sql = "SELECT passage FROM passage_vector WHERE model = ? ORDER BY passage DESC LIMIT ?";
    const newest = this.candidates(this.db.query(sql).values(this.model.id, RESIDENT_LIMIT).flat() as number[]);
    this.resident = new Map(newest.map((candidate) => [candidate.id, candidate]));
    for (const { vector } of newest) {
      if (!vector) continue;
      this.tokens(vector);
      vector.crowding = undefined;
    }
  }

  private clear(): void {
    this.neighbours.close();
    this.neighbours = new Neighbours(this.model);
    this.tokenFrequencies = new Map();
    this.resident = new Map();
    this.crowd = new Crowd();
    this.newestId = 0;
    this.size = 0;
  }

  private loadNew(): void {
    const sql = `SELECT stored.id, passage, owner, archived, whole, stored.title, token_ids
      FROM passage_vector AS stored CROSS JOIN passage ON passage.id = passage
      WHERE stored.id > ? AND +model = ? ORDER BY stored.id LIMIT 500`;
    type Row = [number, number, number, number, Uint8Array, Uint8Array, Uint8Array];
    for (;;) {
      const rows = this.db.query(sql).values(this.newestId, this.model.id) as Row[];
      if (rows.length === 0) return;
      this.neighbours.add(rows.map(([, id, , archived, whole]) => ({ id, vector: asInt8(whole), archived })));
      for (const [id, , owner, , , title, tokenIds] of rows) {
        for (const token of asInt32(tokenIds)) this.tokenFrequencies.set(token, this.tokenFrequency(token) + 1);
        this.crowd.add(owner, asInt8(title));
        this.newestId = id;
        this.size++;
      }
    }
  }
}

const loaded = new WeakMap<TextIndex, VectorIndex>();

/** The vectors beside a text index, up to date. They are loaded once, since a process has one model for life. */
export function vectorIndexOf(text: TextIndex, model: ReadyModel): VectorIndex {
  const index = loaded.get(text) ?? new VectorIndex(text, model);
  loaded.set(text, index);
  index.refresh();
  return index;
}
