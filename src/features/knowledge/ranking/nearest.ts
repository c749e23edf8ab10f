import type { ReadyModel } from "../../../core/retrieval/model-files.ts";
import { Neighbours } from "../../../core/retrieval/neighbours.ts";
import { asInt8 } from "../../../core/retrieval/vector-math.ts";
import { scalar } from "../../../core/store/database.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";

const VIEWS_KEPT = 16;
const ROWS_AT_ONCE = 1000;

/** One view's vectors, loaded as they come. Those that go are forgotten when a search meets them. */
export class ViewNeighbours extends Neighbours {
  private newestFile = 0;
  private newestVector: number | undefined;
  private loading: Promise<void> | undefined;

  constructor(
    private readonly index: KnowledgeIndex,
    model: ReadyModel,
    private readonly view: number,
  ) {
    super(model);
  }

  catchUp(): Promise<void> {
    const load = (): Promise<void> => this.loadNew();
    this.loading = this.loading?.then(load, load) ?? load();
    return this.loading;
  }

  private async loadNew(): Promise<void> {
    const newest = (table: string): number => scalar<number>(this.index.db, `SELECT max(id) FROM ${table}`) ?? 0;
    const [file, vector] = [newest("file"), newest("vector")];
    const fromFiles = `FROM file CROSS JOIN chunk ON chunk.document = file.document
      CROSS JOIN vector ON vector.digest = chunk.digest WHERE view = ? AND file.id > ? AND file.id <= ?`;
    const fromVectors = `FROM vector CROSS JOIN chunk ON chunk.digest = vector.digest
      CROSS JOIN file ON file.document = chunk.document WHERE view = ? AND vector.id > ? AND vector.id <= ?`;
    await this.loadRange(fromFiles, this.newestFile, file, ROWS_AT_ONCE / 10);
    await this.loadRange(fromVectors, this.newestVector ?? vector, vector, ROWS_AT_ONCE);
    [this.newestFile, this.newestVector] = [file, vector];
  }

  private async loadRange(source: string, after: number, upTo: number, step: number): Promise<void> {
    for (let from = after; from < upTo; from += step) {
      // Prompts get their turn in between.
      if (from > after) await new Promise(setImmediate);
      const rows = this.index.db.query(`SELECT chunk.id, vector.bytes ${source}`).values(this.view, from, from + step);
      this.add((rows as [number, Uint8Array][]).map(([id, bytes]) => ({ id, vector: asInt8(bytes) })));
    }
  }
}

const loaded = new WeakMap<KnowledgeIndex, Map<number, ViewNeighbours>>();

export async function neighboursIn(
  index: KnowledgeIndex,
  model: ReadyModel,
  views: number[],
): Promise<ViewNeighbours[]> {
  const kept = loaded.get(index) ?? new Map<number, ViewNeighbours>();
  loaded.set(index, kept);
  for (const view of kept.keys()) if (kept.size > VIEWS_KEPT && !views.includes(view)) kept.delete(view);
  const wanted = views.map((view) => kept.getOrInsertComputed(view, () => new ViewNeighbours(index, model, view)));
  for (const neighbours of wanted) await neighbours.catchUp();
  return wanted;
}
