// One run at a time, held by a lease. A run's groups are fixed when it is planned.
import { Failure } from "../../../core/base/failure.ts";
import { scalar } from "../../../core/store/database.ts";
import type { Memory } from "../record.ts";
import type { MemoryView } from "../view.ts";
import { CONSOLIDATED } from "./due.ts";
import type { PlannedGroup } from "./plan.ts";

const LEASE_MS = 30 * 60_000;
export const SERVE_LIMIT = 3;

/** A consolidator's server is a process of its own. */
export const WORKER = `process ${process.pid} (${crypto.randomUUID().slice(0, 8)})`;

export interface Run {
  id: number;
  holder: string;
  expires_at: number;
}

export interface Group extends PlannedGroup {
  id: number;
  run: number;
  /** The version of each memory as it was last served. Only these may be written. */
  served: Record<string, number>;
  serves: number;
}

export const currentRun = ({ store }: MemoryView): Run | undefined =>
  store.db.query<Run, []>("SELECT * FROM consolidation_run ORDER BY id DESC LIMIT 1").get() ?? undefined;

export function renewLease({ store }: MemoryView, run: number, isOver = false): void {
  store.db
    .query("UPDATE consolidation_run SET expires_at = ? WHERE id = ?")
    .run(isOver ? 0 : Date.now() + LEASE_MS, run);
}

/** Takes the place of any other run. */
export function startRun({ store: { db } }: MemoryView, groups: PlannedGroup[]): Run {
  db.run("DELETE FROM consolidation_run; DELETE FROM consolidation_group");
  const expires_at = Date.now() + LEASE_MS;
  const id = scalar<number>(
    db,
    "INSERT INTO consolidation_run VALUES (NULL, ?, ?) RETURNING id",
    WORKER,
    expires_at,
  ) as number;
  const sql = "INSERT INTO consolidation_group (run, anchor, shard, members) VALUES (?, ?, ?, ?)";
  for (const { anchor, shard, members } of groups)
    db.query(sql).run(id, anchor, JSON.stringify(shard), JSON.stringify(members));
  return { id, holder: WORKER, expires_at };
}

export function groupWhere({ store }: MemoryView, condition: string, value: number): Group | undefined {
  const row = store.db
    .query(`SELECT * FROM consolidation_group WHERE ${condition} ORDER BY id LIMIT 1`)
    .get(value) as Record<string, string> | null;
  const parsed =
    row && Object.fromEntries(["shard", "members", "served"].map((name) => [name, JSON.parse(row[name] as string)]));
  return row ? ({ ...row, ...parsed } as Group) : undefined;
}

export function saveGroup({ store }: MemoryView, { id, served, serves }: Group, isDone: boolean): void {
  store.db
    .query("UPDATE consolidation_group SET served = ?, serves = ?, is_done = ? WHERE id = ?")
    .run(JSON.stringify(served), serves, isDone, id);
}

/** Undefined for one that has since been retired, pinned, shared or moved to the other tier. */
export function stillIn(view: MemoryView, tier: Memory["tier"], id: string): Memory | undefined {
  return view.team.files.has(id) ? undefined : view.store.where(`id = ? AND tier = ? AND ${CONSOLIDATED}`, id, tier)[0];
}

export const undecided = (view: MemoryView, { members }: Group): Memory[] =>
  members.flatMap((id) => stillIn(view, "journal", id) ?? []);

/** The group that this process may write to. */
export function heldGroup(view: MemoryView, id: number): Group {
  const run = currentRun(view);
  const group = groupWhere(view, "id = ?", id);
  if (run && (run.holder !== WORKER || (run.expires_at > 0 && run.expires_at < Date.now()))) {
    throw new Failure("group_expired", "This run has expired, or another has taken its place. Call memory_next_group.");
  }
  if (!group?.serves) throw new Failure("group_unknown", `Group ${id} was not served to you. Call memory_next_group.`);
  if (undecided(view, group).length === 0)
    throw new Failure("group_complete", `Group ${id} is complete. Call memory_next_group.`);
  if (group.serves > SERVE_LIMIT)
    throw new Failure("group_deferred", `Group ${id} is left for a later run. Call memory_next_group.`);
  return group;
}
