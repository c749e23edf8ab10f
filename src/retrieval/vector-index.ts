// Vectors are stored in ordinary tables, which any process can erase from without loading an extension.
// The nearest-neighbour table is sqlite-vec's, in memory, over sign bits alone.
import { Database } from "bun:sqlite";
import { scalar } from "../store/database.ts";
import type { ReadyModel } from "./model-files.ts";
import { hamming, signBits } from "./vector-math.ts";

export interface StoredVector {
  id: number;
  passage: number;
  whole: Int8Array;
  title: Int8Array;
}

const SAMPLE_LIMIT = 256;

const asInt8 = (blob: Uint8Array): Int8Array => new Int8Array(blob.buffer, blob.byteOffset, blob.length);
const asInt32 = (blob: Uint8Array): Int32Array => new Int32Array(blob.buffer, blob.byteOffset, blob.length / 4);

export class VectorIndex {
  private readonly neighbours = new Database(":memory:");
  private tokenFrequencies = new Map<number, number>();
  /** An even sample of the titles, by owner. */
  private sample = new Map<number, Int32Array>();
  private sampleStride = 1;
  private newestId = 0;
  private schema: unknown;
  private changeStamp: unknown;
  /** Passages loaded, a few of which may since have been removed. */
  size = 0;

  constructor(
    private readonly db: Database,
    private readonly model: ReadyModel,
  ) {
    this.neighbours.loadExtension(model.libraries.sqliteVec);
  }

  /** Takes in what any process has stored since the last call. */
  refresh(): void {
    const stamp = scalar(this.db, "SELECT data_version || ' ' || total_changes() FROM pragma_data_version");
    if (stamp === this.changeStamp) return;
    const schema = scalar(this.db, "PRAGMA schema_version");
    if (schema === this.schema) this.loadNew();
    const stored = scalar<number>(this.db, "SELECT count(*) FROM passage_vector WHERE model = ?", this.model.id);
    // Removed passages linger in the statistics. Starting over once they are 2% keeps that harmless and cheap.
    if (schema !== this.schema || this.size > (stored ?? 0) * 1.02) {
      this.clear();
      this.loadNew();
    }
    this.schema = schema;
    this.changeStamp = stamp;
  }

  nearest(unit: Float32Array, limit: number, withArchived: boolean): number[] {
    const sql = `SELECT rowid FROM neighbour WHERE bits MATCH vec_bit(?) AND k = ? ${withArchived ? "" : "AND archived = 0"}`;
    return this.neighbours.query(sql).values(signBits(unit), limit).flat() as number[];
  }

  vectors(passages: number[]): Map<number, StoredVector> {
    const sql = `SELECT stored.id, passage, whole, title FROM json_each(?) AS wanted
      CROSS JOIN passage_vector AS stored ON passage = wanted.value AND model = ?`;
    const rows = this.db.query(sql).values(JSON.stringify(passages), this.model.id);
    return new Map(
      (rows as [number, number, Uint8Array, Uint8Array][]).map(([id, passage, whole, title]) => [
        passage,
        { id, passage, whole: asInt8(whole), title: asInt8(title) },
      ]),
    );
  }

  /** Drops passages that turned out to be gone, so that they stop taking places among the nearest. */
  forget(passages: number[]): void {
    for (const passage of passages) this.neighbours.query("DELETE FROM neighbour WHERE rowid = ?").run(passage);
  }

  tokens(vector: StoredVector): Int32Array {
    const blob = scalar<Uint8Array>(this.db, "SELECT tokens FROM passage_tokens WHERE id = ?", vector.id);
    return asInt32(blob ?? new Uint8Array());
  }

  tokenFrequency(tokenId: number): number {
    return this.tokenFrequencies.get(tokenId) ?? 0;
  }

  /** How alike a title is to the titles most like it. One in a crowd is near to many queries by chance. */
  crowding(owner: number, title: Int8Array): number {
    const bits = signBits(title);
    const distances: number[] = [];
    for (const [other, otherBits] of this.sample) if (other !== owner) distances.push(hamming(bits, otherBits));
    const closest = Int32Array.from(distances)
      .sort()
      .subarray(0, Math.ceil(distances.length / 12));
    const likeness = closest.reduce((sum, distance) => sum + 1 - (2 * distance) / title.length, 0);
    // A small store says little about crowds.
    return (likeness / (closest.length || 1)) * Math.min(1, distances.length / 100);
  }

  private clear(): void {
    this.neighbours.run(`DROP TABLE IF EXISTS neighbour;
      CREATE VIRTUAL TABLE neighbour USING vec0(bits bit[${this.model.profile.dimensions}], archived boolean)`);
    this.tokenFrequencies = new Map();
    this.sample = new Map();
    this.sampleStride = 1;
    this.newestId = 0;
    this.size = 0;
  }

  private loadNew(): void {
    const sql = `SELECT stored.id, passage, owner, archived, whole, stored.title, token_ids
      FROM passage_vector AS stored CROSS JOIN passage ON passage.id = passage
      WHERE stored.id > ? AND +model = ? ORDER BY stored.id LIMIT 500`;
    type Row = [number, number, number, number, Uint8Array, Uint8Array, Uint8Array];
    const add = this.neighbours.transaction((rows: Row[]) => {
      for (const [id, passage, owner, archived, whole, title, tokenIds] of rows) {
        this.forget([passage]);
        this.neighbours
          .query("INSERT INTO neighbour (rowid, bits, archived) VALUES (?, vec_bit(?), ?)")
          .run(passage, signBits(asInt8(whole)), archived);
        for (const token of asInt32(tokenIds)) this.tokenFrequencies.set(token, this.tokenFrequency(token) + 1);
        this.addToSample(owner, asInt8(title));
        this.newestId = id;
        this.size++;
      }
      return rows.length;
    });
    while (add(this.db.query(sql).values(this.newestId, this.model.id) as Row[]) > 0);
  }

  private addToSample(owner: number, title: Int8Array): void {
    if (owner % this.sampleStride === 0) this.sample.set(owner, signBits(title));
    if (this.sample.size <= SAMPLE_LIMIT) return;
    this.sampleStride *= 2;
    for (const kept of this.sample.keys()) if (kept % this.sampleStride !== 0) this.sample.delete(kept);
  }
}

const loaded = new WeakMap<Database, VectorIndex>();

/** The database's index, up to date. It is loaded once, since a process has one model for life. */
export function vectorIndexOf(db: Database, model: ReadyModel): VectorIndex {
  const index = loaded.get(db) ?? new VectorIndex(db, model);
  loaded.set(db, index);
  index.refresh();
  return index;
}
