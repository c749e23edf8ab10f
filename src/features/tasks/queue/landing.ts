// Work is integrated once its base holds it, however that came about.
import { Failure } from "../../../core/base/failure.ts";
import { git, mustGit } from "../../../core/project/git.ts";
import { bestEffort } from "../../../core/project/log.ts";
import type { Project } from "../../../core/project/project.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { currentStore } from "../expiry.ts";
import type { Place, TaskStore } from "../store.ts";
import { checkoutOf, contains, shortRef } from "../worktrees.ts";
import { type Item, itemOf, itemsWhere, passItem } from "./items.ts";

/** Keeps a verified merge from git's garbage collection, and gives it a name to merge by. */
export const mergeRef = ({ id }: Item): string => `refs/rutter/merge/${id}`;

export const hasLanded = ({ mainRoot }: Project, { base_ref, work_commit }: Item): boolean =>
  contains(mainRoot, base_ref, work_commit);

export const dropMergeRef = ({ mainRoot }: Project, item: Item): void =>
  void git(mainRoot, ["update-ref", "-d", mergeRef(item)]);

/** The store, with the verified items that someone has merged since marked so. */
export function landedStore(place: Place): TaskStore {
  const store = currentStore(place);
  if (place.isLooking) return store;
  for (const item of itemsWhere(store, "state = 'verified'"))
    bestEffort(place.project, "task landing", () => {
      if (!hasLanded(place.project, item)) return;
      const detail = `${shortRef(item.base_ref)} has it. ${item.detail}`;
      store.change(
        () => itemOf(store, item.id).state === "verified" && passItem(store, item, item.worker ?? "", detail),
      );
      dropMergeRef(place.project, item);
    });
  return store;
}

/** Only from the very commit that was tested against. Git refuses to overwrite anyone's uncommitted or ignored files. */
export function advance(project: Project, item: Item, from: string, to: string): void {
  const { base_ref } = item;
  if (!base_ref.startsWith("refs/heads/"))
    throw new Failure("bad_ref", "it is no local branch, and nothing is pushed.");
  if (commitOf(project.mainRoot, base_ref) !== from)
    throw new Failure("base_moved", `${shortRef(base_ref)} moved while the checks ran. Run it again.`);
  const checkout = checkoutOf(project, base_ref);
  if (checkout) mustGit(checkout, ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", to]);
  // Unlike update-ref, a fetch leaves alone a branch that is being rebased.
  else
    mustGit(project.mainRoot, [
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-auto-gc",
      "--no-recurse-submodules",
      ".",
      `${mergeRef(item)}:${base_ref}`,
    ]);
}
