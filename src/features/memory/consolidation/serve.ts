import type { Context } from "../../../core/operation/context.ts";
import { ensureState } from "../../../core/project/state.ts";
import { scalar } from "../../../core/store/database.ts";
import { Drifts } from "../anchors/drift.ts";
import type { Memory } from "../record.ts";
import { renderDrifts } from "../render.ts";
import { MemoryView } from "../view.ts";
import { candidatesFor, planGroups } from "./plan.ts";
import { awaitVectors, spaceOf } from "./points.ts";
import {
  currentRun,
  groupWhere,
  renewLease,
  SERVE_LIMIT,
  saveGroup,
  startRun,
  stillIn,
  undecided,
  WORKER,
} from "./run.ts";

const CANDIDATES = 4;

/** A new process takes any run over, but only once, so that two cannot keep taking it from each other. */
let hasAsked = false;

export function asServed(drifts: Drifts, memory: Memory): object {
  const { id, version, gist, content, created_at } = memory;
  return { id, version, gist, content, created_at, stale: renderDrifts(drifts.of(memory)) || undefined };
}

export async function nextGroup(context: Context): Promise<object> {
  ensureState(context.project);
  const view = new MemoryView(context);
  const before = currentRun(view);
  const isLive = before !== undefined && before.expires_at > Date.now();
  if (hasAsked && isLive && before.holder !== WORKER) {
    return { busy: true, holder: before.holder, expires_at: new Date(before.expires_at).toISOString() };
  }
  hasAsked = true;
  await awaitVectors(context);
  const space = spaceOf(view);
  const planned = isLive && before.holder === WORKER ? undefined : planGroups(space);
  const drifts = new Drifts(view);

  const served = view.store.write(() => {
    const run = planned ? startRun(view, planned) : currentRun(view);
    if (run?.holder !== WORKER) return { busy: true, holder: run?.holder };
    for (
      let group = groupWhere(view, "run = ? AND NOT is_done", run.id);
      group;
      group = groupWhere(view, "run = ? AND NOT is_done", run.id)
    ) {
      const members = undecided(view, group);
      if (members.length === 0 || group.serves === SERVE_LIMIT) {
        saveGroup(view, { ...group, serves: group.serves + Math.min(1, members.length) }, true);
        continue;
      }
      const anchor = group.anchor ? stillIn(view, "long_term", group.anchor) : undefined;
      const candidates = candidatesFor(
        space,
        members.map(({ id }) => id),
        anchor?.id,
        CANDIDATES,
      ).flatMap((id) => stillIn(view, "long_term", id) ?? []);
      const versions = [...members, ...candidates, ...(anchor ? [anchor] : [])].map(({ id, version }) => [id, version]);
      saveGroup(view, { ...group, served: Object.fromEntries(versions), serves: group.serves + 1 }, false);
      renewLease(view, run.id);
      const remaining = scalar<number>(view.store.db, "SELECT count(*) - 1 FROM consolidation_group WHERE NOT is_done");
      return { group, members, anchor, candidates, remaining };
    }
    renewLease(view, run.id, true);
    return { done: true, run_id: run.id };
  });
  if (!served.group) return served;
  const { group, members, anchor, candidates, remaining } = served;
  return {
    group_id: group.id,
    run_id: group.run,
    anchor: anchor ? asServed(drifts, anchor) : null,
    journal_entries: members.map((memory) => asServed(drifts, memory)),
    candidates: candidates.map((memory) => asServed(drifts, memory)),
    shard: group.shard,
    serve_count: group.serves + 1,
    remaining_groups: remaining,
  };
}
