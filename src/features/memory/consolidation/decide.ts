import { Failure } from "../../../core/base/failure.ts";
import type { Context } from "../../../core/operation/context.ts";
import { scalar } from "../../../core/store/database.ts";
import { Drifts } from "../anchors/drift.ts";
import { settleAnchors } from "../anchors/table.ts";
import { firstVersion, type Memory, type Version } from "../record.ts";
import { checkChain } from "../supersession.ts";
import { MemoryView } from "../view.ts";
import { heldGroup, renewLease, saveGroup, stillIn, undecided } from "./run.ts";
import { asServed } from "./serve.ts";

const AUTHOR = "consolidator";

type Text = Pick<Version, "gist" | "content">;

export type Resolution = { group_id: number; absorb: string[] } & (
  | ({ verb: "merge"; target: string } & Text)
  | ({ verb: "promote" } & Text)
  | { verb: "discard"; reason: string }
);

/** The version that a step found, which is 0 for a memory that it made, and the one that it left. */
export type Change = [id: string, before: number, after: number];

function anchorsOfAll(memories: Memory[]): Pick<Version, "files" | "commands"> {
  const all = (field: "files" | "commands"): string[] =>
    [...new Set(memories.flatMap((memory) => memory[field]))].slice(0, 50);
  return { files: all("files"), commands: all("commands") };
}

/** Returns the memory that now holds the lesson, if one does. */
function carryOut(
  { store }: MemoryView,
  decision: Resolution,
  absorbed: Memory[],
  target: Memory | undefined,
): Memory | undefined {
  if (decision.verb === "discard") {
    for (const memory of absorbed) store.revise(memory, { state: "retired", reason: decision.reason, author: AUTHOR });
    return undefined;
  }
  const { gist, content } = decision;
  const [only] = absorbed;
  if (!target && only && absorbed.length === 1 && only.gist === gist && only.content.trim() === content.trim()) {
    return store.revise(only, { tier: "long_term", author: AUTHOR, updated_at: only.updated_at });
  }
  const sources = [...(target ? [target] : []), ...absorbed];
  const text = { gist, content, ...anchorsOfAll(sources), tier: "long_term" as const, author: AUTHOR };
  const kept = target ? store.revise(target, text) : firstVersion(text);
  if (!target) store.insert(kept);
  // Rewording a lesson does not check it against the files.
  store.anchorAgain(
    kept.id,
    sources.map(({ id }) => id),
  );
  for (const memory of absorbed) {
    checkChain(
      store,
      store.revise(memory, { state: "superseded", superseded_by: kept.id, reason: "Consolidated.", author: AUTHOR }),
    );
  }
  return kept;
}

export function decide(decision: Resolution, context: Context): object {
  const view = new MemoryView(context);
  const drifts = new Drifts(view);
  const result = view.store.write(() => {
    const group = heldGroup(view, decision.group_id);
    const servedAs = (tier: Memory["tier"], id: string): Memory | undefined =>
      Object.hasOwn(group.served, id) && group.members.includes(id) === (tier === "journal")
        ? stillIn(view, tier, id)
        : undefined;
    const absorbed = [...new Set(decision.absorb)].map((id) => {
      const memory = servedAs("journal", id);
      if (!memory) throw new Failure("not_in_group", `${id} is not an undecided journal entry of group ${group.id}.`);
      return memory;
    });
    const target = decision.verb === "merge" ? servedAs("long_term", decision.target) : undefined;
    if (decision.verb === "merge" && !target) {
      throw new Failure(
        "bad_merge_target",
        `${decision.target} is not the anchor or a candidate of group ${group.id}, or is no longer live.`,
      );
    }
    const sources = [...absorbed, ...(target ? [target] : [])];
    const changed = sources.filter(({ id, version }) => group.served[id] !== version);
    const kept = changed.length > 0 ? undefined : carryOut(view, decision, absorbed, target);
    for (const { id, version } of kept ? [kept] : changed) group.served[id] = version;
    saveGroup(view, group, false);
    renewLease(view, group.run);
    const remaining_ids = undecided(view, group).map(({ id }) => id);
    if (changed.length > 0)
      return { conflict: true, current: changed.map((memory) => asServed(drifts, memory)), remaining_ids };

    const changes = sources.map(({ id, version }): Change => [id, version, version + 1]);
    if (kept?.version === 1) changes.push([kept.id, 0, 1]);
    const sql = "INSERT INTO consolidation_step (run, verb, at, changes) VALUES (?, ?, ?, ?) RETURNING id";
    const step = scalar<number>(
      view.store.db,
      sql,
      group.run,
      decision.verb,
      new Date().toISOString(),
      JSON.stringify(changes),
    );
    const outcome = kept ? { id: kept.id, version: kept.version } : { retired: absorbed.length };
    return { ...outcome, step, remaining_ids, group_complete: remaining_ids.length === 0 };
  });
  settleAnchors(view);
  return result;
}
