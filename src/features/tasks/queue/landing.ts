// Work is integrated once its base holds it, however that came about.
import { Failure } from "../../../core/base/failure.ts";
import { readOwn } from "../../../core/base/files.ts";
import { linkedGitDirs } from "../../../core/project/checkouts.ts";
import { git, mustGit, SLOW } from "../../../core/project/git.ts";
import { bestEffort } from "../../../core/project/log.ts";
import type { Project } from "../../../core/project/project.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { currentStore } from "../expiry.ts";
import { checkoutOf, contains, shortRef } from "../git.ts";
import { finish } from "../graph.ts";
import type { Place, Task, TaskStore } from "../store.ts";
import type { Tidied } from "../worktrees/tidy.ts";
import { IS_LIVE, type Item, itemsWhere, passItem } from "./items.ts";

/** Keeps a verified merge from git's garbage collection, and gives it a name to merge by. */
export const mergeRef = ({ id }: Item): string => `refs/rutter/merge/${id}`;

export const dropMergeRef = ({ mainRoot }: Project, item: Item): void =>
  void git(mainRoot, ["update-ref", "-d", mergeRef(item)]);

/** An item that a run is trying is left to that run. */
const AWAITING = `SELECT task.id, workspace, item.state, coalesce(item.base_ref, task.base_ref) AS base, coalesce(item.work_commit, task.work_commit) AS tip
  FROM task LEFT JOIN integration item ON item.task = task.id AND item.${IS_LIVE}
  WHERE task.state IN ('completed', 'integrating') AND base NOT NULL AND tip NOT NULL
    AND (item.state = 'verified' OR task.isolated AND task.start_commit IS NOT tip AND (item.state IS NOT 'active' OR item.expires_at))`;

type Awaiting = { id: string; workspace: string; state: Item["state"] | null; base: string; tip: string };

/** One look for all of a base's, and a second at each that seems to be there, since a missing commit would too. */
function landedAmong(project: Project, base: string, awaiting: Awaiting[]): Awaiting[] {
  const { mainRoot } = project;
  const input = [...awaiting.map(({ tip }) => tip), `^${base}`, ""].join("\n");
  const ahead = new Set(
    git(mainRoot, ["rev-list", "--ignore-missing", "--stdin"], { ...SLOW, input }).stdout.split("\n"),
  );
  return (
    awaiting
      .filter(
        ({ tip }) =>
          !ahead.has(tip) && commitOf(mainRoot, tip) && commitOf(mainRoot, base) && contains(mainRoot, base, tip),
      )
      // Work that was done on the base itself is there from the start, and counts only once it is verified.
      .filter(({ state, workspace }) => state === "verified" || checkoutOf(project, base) !== workspace)
  );
}

/** Marks as integrated what a base holds by now, and returns those tasks. */
export function settleLanded(store: TaskStore): Task[] {
  const { project } = store;
  const landed = [...Map.groupBy(store.all<Awaiting>(AWAITING), ({ base }) => base)].flatMap(([base, own]) =>
    landedAmong(project, base, own),
  );
  return landed.flatMap(({ id, base, tip }) =>
    store.change(() => {
      if (!store.all<Awaiting>(`${AWAITING} AND task.id = ?`, id).some((now) => now.tip === tip)) return [];
      const [item] = itemsWhere(store, `task = ? AND ${IS_LIVE}`, id);
      const how = item?.state === "verified" ? item.detail : "It was merged without the queue's checks.";
      const detail = `${shortRef(base)} has it. ${how}`;
      if (item) dropMergeRef(project, passItem(store, item, item.worker ?? "", detail));
      else finish(store, store.task(id), "integrated", "", detail);
      return store.task(id);
    }),
  );
}

export const tidyAfter = (store: TaskStore, tasks: Task[]): Tidied[] =>
  tasks.length > 0 ? (require("../worktrees/tidy.ts") as typeof import("../worktrees/tidy.ts")).tidy(store, tasks) : [];

/** The store, with the work that someone has merged since marked so. A mere look, or a hook, removes no worktree. */
export function landedStore(place: Place & { surface?: string }): TaskStore {
  const store = currentStore(place);
  bestEffort(place.project, "task landing", () => {
    const landed = settleLanded(store);
    if (!place.isLooking && place.surface !== "hook") tidyAfter(store, landed);
  });
  return store;
}

/** Older gits let any command move such a branch, and the rebase then fails at its end. */
function isBeingRebased({ commonDir = "" }: Project, ref: string): boolean {
  return [commonDir, ...linkedGitDirs(commonDir)].some((gitDir) =>
    ["rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name"].some((file) =>
      readOwn(`${gitDir}/${file}`)?.split("\n").includes(ref),
    ),
  );
}

/** Only from the very commit that was tested against. Git refuses to overwrite anyone's uncommitted or ignored files. */
export function advance(project: Project, item: Item, from: string, to: string): void {
  const { base_ref } = item;
  if (!base_ref.startsWith("refs/heads/"))
    throw new Failure("bad_ref", "it is no local branch, and nothing is pushed.");
  if (commitOf(project.mainRoot, base_ref) !== from)
    throw new Failure("base_moved", `${shortRef(base_ref)} moved while the checks ran. Run it again.`);
  if (isBeingRebased(project, base_ref))
    throw new Failure("base_busy", `${shortRef(base_ref)} is being rebased. Run it again when that is done.`);
  const checkout = checkoutOf(project, base_ref);
  if (checkout) mustGit(checkout, ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", to]);
  else mustGit(project.mainRoot, ["update-ref", "-m", "rutter: integrate", base_ref, to, from]);
}
