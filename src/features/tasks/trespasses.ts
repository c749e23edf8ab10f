// What a tool call would change, or did, that is not its caller's to change.

import { listed } from "../../core/base/words.ts";
import { effectsOf, surroundingsOf } from "../../core/operation/effects.ts";
import { callBeganAt, type EventOf, type ToolAction } from "../../core/operation/events.ts";
import { fieldsOf, git } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { changedAt, kindOf, realOf } from "../../core/shell/disk.ts";
import { type Effects, UNKNOWN } from "../../core/shell/effects.ts";
import { asGlob, fixedPart, hasWildcard, isDevice, isWithin } from "../../core/shell/paths.ts";
import { searchesForFiles } from "../../core/shell/programs/index.ts";
import { filesUnder } from "../../core/worktree/from-git.ts";
import type { Standing } from "./lookout.ts";
import { othersThan, type Spot, spotOf, type Trespass, trespassAt } from "./ownership.ts";
import { sweptBy, worktreesRemovedBy } from "./sweeps.ts";
import { uncommittedIn } from "./worktrees.ts";

/** The files that a folder or glob stands for. */
async function spotsIn(pattern: string, recursive: boolean, project: Project): Promise<Spot[]> {
  const folder = fixedPart(pattern);
  const spot = kindOf(folder) === "folder" ? await spotOf(folder, project) : undefined;
  if (!spot || !project.commonDir) return [];
  const glob = asGlob(pattern.slice(folder.length + 1)) || "**";
  const fitting = [glob, ...(recursive ? [`${glob}/**`] : [])].map((one) => new Bun.Glob(one));
  // A shell's star passes over hidden names.
  const isHidden = (file: string): boolean => glob.startsWith("*") && folder !== pattern && file.startsWith(".");
  return filesUnder(folder)
    .filter((file) => fitting.some((one) => one.match(file)) && !isHidden(file) && !file.endsWith("/"))
    .map((file) => ({ root: spot.root, path: spot.path ? `${spot.path}/${file}` : file }));
}

/** Files that a sibling is working on in the same checkout, and siblings' whole worktrees. An agent may undo its own strays. */
async function sweptUp({ runs, deletes }: Effects, { held, live }: Standing, project: Project): Promise<Trespass[]> {
  const others = othersThan(held, live);
  const apart = others.filter(({ isolated }) => isolated);
  const removed = runs.flatMap((run) =>
    worktreesRemovedBy(
      run,
      apart.map(({ workspace }) => workspace),
    ),
  );
  const isSearch = searchesForFiles(runs);
  const takes = (folder: string): boolean =>
    removed.includes(folder) ||
    deletes.some(
      ({ path, recursive, remote }) =>
        recursive &&
        !remote &&
        !isSearch &&
        !path.includes(UNKNOWN) &&
        (isWithin(folder, path) ||
          (hasWildcard(path) && !path.endsWith(`${project.mainRoot}/*`) && new Bun.Glob(asGlob(path)).match(folder))),
    );
  const found: Trespass[] = apart
    .filter(({ workspace }) => takes(workspace))
    .map((lease) => ({ why: "their-worktree", root: lease.workspace, path: "Everything", lease }));
  // The deepest first, since worktrees may lie inside the main checkout.
  const roots = [...new Set([project.root, ...live.map(({ workspace }) => workspace)])].sort(
    (a, b) => b.length - a.length,
  );
  for (const run of others.length > 0 ? runs : [])
    for (const path of await sweptBy(run, project)) {
      const root = roots.find((one) => isWithin(path, one));
      const theirs = others.filter(({ workspace }) => workspace === root);
      const trespass = root && trespassAt({ root, path: path.slice(root.length + 1) }, [], theirs);
      if (trespass) found.push(trespass);
    }
  return found;
}

/** Build output and packages are nobody's. */
function notIgnored(trespasses: Trespass[], { commonDir }: Project): Trespass[] {
  if (!commonDir) return trespasses;
  return [...Map.groupBy(trespasses, ({ root }) => root)].flatMap(([root, own]) => {
    try {
      const input = own.map(({ path }) => `./${path}\0./${path}/\0`).join("");
      const ignored = new Set(fieldsOf(git(root, ["check-ignore", "-z", "--stdin"], { input }).stdout));
      return own.filter(
        ({ path }) => !ignored.has(`./${path}`) && (kindOf(`${root}/${path}`) || !ignored.has(`./${path}/`)),
      );
    } catch {
      // As for a path in a submodule.
      return own;
    }
  });
}

export async function trespassesOf(
  action: ToolAction,
  event: EventOf<"before-tool">,
  standing: Standing,
  project: Project,
): Promise<Trespass[]> {
  const { held, live } = standing;
  const effects = effectsOf(action, surroundingsOf(event, project));
  const isSearch = searchesForFiles(effects.runs);
  const spots: Spot[] = [];
  for (const effect of [...effects.writes, ...effects.deletes]) {
    if (effect.remote || effect.path.includes(UNKNOWN) || isDevice(effect.path)) continue;
    const isDelete = "recursive" in effect;
    const path = realOf(effect.path, !isDelete);
    const isFolder = kindOf(path) === "folder";
    // What a search matches, or a program writes in a folder, is known only afterwards.
    if (isFolder && (!isDelete || !effect.recursive || isSearch)) continue;
    if (isFolder || (action.kind === "shell" && hasWildcard(path) && !kindOf(path)))
      spots.push(...(isSearch ? [] : await spotsIn(path, isDelete && effect.recursive, project)));
    else if (!isDelete || kindOf(path))
      spots.push(...[await spotOf(path, project)].filter((spot) => spot !== undefined));
  }
  const found = spots.flatMap((spot) => trespassAt(spot, held, live) ?? []);
  const isTidying = ({ root, path, why, lease }: Trespass): boolean =>
    held.some(({ isolated, workspace }) => isolated && workspace === root) &&
    (why === "out-of-scope" || lease.workspace !== root) &&
    effects.writes.every((write) => write.path !== `${root}/${path}`) &&
    git(root, ["ls-files", "--", `:(literal)${path}`]).stdout === "";
  const refused = notIgnored(found, project);
  return [
    ...(refused.length <= 50 ? refused.filter((one) => !isTidying(one)) : refused),
    ...(await sweptUp(effects, standing, project)),
  ];
}

/** After a command whose writes could not be told. In a shared checkout they could be anyone's, so it says nothing there. */
export function straysAfter(durationMs: number | undefined, { held, live }: Standing): Trespass[] {
  const since = callBeganAt(durationMs);
  const roots = new Set(held.filter(({ isolated }) => isolated).map(({ workspace }) => workspace));
  return [...roots]
    .filter((root) => kindOf(root) && othersThan(held, live).every((lease) => lease.workspace !== root))
    .flatMap((root) =>
      uncommittedIn(root)
        .filter((path) => changedAt(`${root}/${path}`) >= since)
        .flatMap((path) => trespassAt({ root, path }, held, live) ?? []),
    );
}

export function wordsFor(trespasses: Trespass[]): string {
  const groups = [...Map.groupBy(trespasses, ({ why, lease }) => `${why} ${lease.id}`).values()].slice(0, 4);
  const lines = groups.map((group) => {
    const { why, root, lease } = group[0] as Trespass;
    const { id, owner, workspace, globs, has_ended } = lease;
    const paths = listed([...new Set(group.map(({ path }) => path))]);
    const ask = has_ended
      ? `That agent has ended; to take the task over, run \`rutter task claim ${id}\`.`
      : `Leave it to them, or ask: \`rutter control message --task ${id} --text "…"\`.`;
    return {
      owned: `${paths}: in the scope of task ${id}, which ${owner} holds. ${ask}`,
      "their-worktree": `${paths}: in ${root}, the worktree of task ${id}, which ${owner} holds. ${ask}`,
      "other-worktree": `${paths}: in ${root}, but your task ${id} is done in ${workspace}. Change it there.`,
      "out-of-scope": `${paths}: outside the scope of your task ${id} (${listed(globs)}). If the task needs it, give the whole new scope to \`rutter task edit ${id} --scope …\`.`,
    }[why];
  });
  return lines.join("\n");
}
