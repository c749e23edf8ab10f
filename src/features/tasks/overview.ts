import { sizeOf } from "../../core/base/stat.ts";
import { counted, listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { type Figure, inWords, type Need, type Overview, subjectsOf } from "../../core/operation/overview.ts";
import { lapsedTasks } from "./expiry.ts";
import { countsByState, strandedTasks } from "./picture.ts";
import { itemsWhere } from "./queue/items.ts";
import { landedStore } from "./queue/landing.ts";
import { storePath, type TaskStore } from "./store.ts";
import { HAS_EXPIRED } from "./trouble.ts";
import { untidyTasks } from "./worktrees/tidy.ts";

const UNUSED: Overview = { summary: "No tasks.", begin: "rutter task create --help" };

const verbFor = (ids: string[]): string => (ids.length > 1 ? "are" : "is");

function needsIn(store: TaskStore): Need[] {
  const needs: Need[] = [];
  const about = (ids: string[], kind: string, predicate: string, command?: string, isUrgent?: boolean): void => {
    const [subject] = ids;
    if (!subject) return;
    const text = `${listed(ids, 2)} ${predicate}.`;
    needs.push({ kind, ...subjectsOf(ids), text, command: command ?? `rutter task show ${subject}`, isUrgent });
  };
  const returned = store.column("SELECT id FROM task WHERE state IN ('pending', 'active') AND blocker IS NOT NULL");
  about(returned, "returned", `${returned.length > 1 ? "were" : "was"} sent back to be mended`, undefined, true);
  const expired = store.column(`SELECT id FROM task WHERE ${HAS_EXPIRED}`);
  const lapsed = [...lapsedTasks(store).map(({ id }) => id), ...expired];
  about(lapsed, "lapsed", `${verbFor(lapsed)} unfinished, and the lease ran out`);
  const stranded = strandedTasks(store);
  about(stranded, "stranded", `${verbFor(stranded)} stranded, since a dependency was cancelled`);
  const verified = itemsWhere(store, "state = 'verified' ORDER BY id DESC").map(({ task }) => task);
  about(verified, "verified", "passed the checks, and can be merged", "rutter task integrate run --advance");
  const queued = itemsWhere(store, "state = 'queued'").map(({ task }) => task);
  if (queued.length > 0 && itemsWhere(store, "state = 'active'").length === 0) {
    const text = `${counted(queued.length, "task waits", "tasks wait")} in the integration queue, and nobody is running it.`;
    needs.push({ kind: "queued", ...subjectsOf(queued), text, command: "rutter task integrate run" });
  }
  const untidy = untidyTasks(store).map(({ id }) => id);
  about(untidy, "untidy", `${verbFor(untidy)} over, with a worktree or branch left`, "rutter task tidy");
  return needs;
}

export function overviewOf(context: Context): Overview {
  if (sizeOf(storePath(context.project)) === 0) return UNUSED;
  const store = landedStore(context);
  const { pending, active, completed, integrating, integrated } = countsByState(store);
  const figures: Figure[] = [
    { label: "active", value: active, tone: "busy" },
    { label: "pending", value: pending },
    { label: "completed", value: completed, tone: "warn" },
    ...(integrating > 0 ? [{ label: "integrating", value: integrating, tone: "warn" } as const] : []),
    { label: "integrated", value: integrated, tone: "good" },
  ];
  if (figures.every(({ value }) => value === 0)) return { ...UNUSED, needs: needsIn(store) };
  return { summary: inWords(figures), needs: needsIn(store), figures, shares: { label: "All tasks", parts: figures } };
}
