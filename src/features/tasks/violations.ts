// What a tool call would change, or did, that is not its caller's to change.

import { fits, fitsGlob } from "../../core/base/globs.ts";
import { listed } from "../../core/base/words.ts";
import type { EndedCall } from "../../core/call/ended-call.ts";
import { fieldsOf, git } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { kindOf, realOf } from "../../core/shell/disk.ts";
import { type Effects, UNKNOWN } from "../../core/shell/effects.ts";
import { asGlob, fixedPart, hasWildcard, isDevice, isWithin } from "../../core/shell/paths.ts";
import { searchesForFiles } from "../../core/shell/programs/index.ts";
import { filesUnder } from "../../core/worktree/from-git.ts";
import type { Holdings } from "./board.ts";
import { othersThan, type Spot, spotOf, type Violation, violationAt } from "./ownership.ts";
import { sweptBy, worktreesRemovedBy } from "./sweeps.ts";

/** The files that a folder or glob stands for. */
async function spotsIn(pattern: string, recursive: boolean, project: Project): Promise<Spot[]> {
  const folder = fixedPart(pattern);
  const spot = kindOf(folder) === "folder" ? await spotOf(folder, project) : undefined;
  if (!spot || !project.commonDir) return [];
  const glob = asGlob(pattern.slice(folder.length + 1)) || "**";
  const fitting = [glob, ...(recursive ? [`${glob}/**`] : [])];
  // A shell's star passes over hidden names.
  const isHidden = (file: string): boolean => glob.startsWith("*") && folder !== pattern && file.startsWith(".");
  return filesUnder(folder)
    .filter((file) => fits(file, fitting) && !isHidden(file) && !file.endsWith("/"))
    .map((file) => ({ root: spot.root, path: spot.path ? `${spot.path}/${file}` : file }));
}

/** Files that a sibling is working on in the same checkout, and siblings' whole worktrees. An agent may undo its own strays. */
async function sweptUp({ runs, deletes }: Effects, { held, live }: Holdings, project: Project): Promise<Violation[]> {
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
          (hasWildcard(path) && !path.endsWith(`${project.mainRoot}/*`) && fitsGlob(folder, asGlob(path)))),
    );
  const found: Violation[] = apart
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
      const violation = root && violationAt({ root, path: path.slice(root.length + 1) }, [], theirs, project);
      if (violation) found.push(violation);
    }
  return found;
}

/** Build output and packages are nobody's. */
function notIgnored(violations: Violation[], { commonDir }: Project): Violation[] {
  if (!commonDir) return violations;
  return [...Map.groupBy(violations, ({ root }) => root)].flatMap(([root, own]) => {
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

export async function violationsOf(
  effects: Effects,
  isShell: boolean,
  holdings: Holdings,
  project: Project,
): Promise<Violation[]> {
  const { held, live } = holdings;

  const isSearch = searchesForFiles(effects.runs);
  const spots: Spot[] = [];
  for (const effect of [...effects.writes, ...effects.deletes]) {
    if (effect.remote || effect.path.includes(UNKNOWN) || isDevice(effect.path)) continue;
    const isDelete = "recursive" in effect;
    const path = realOf(effect.path, !isDelete);
    const isFolder = kindOf(path) === "folder";
    // What a search matches, or a program writes in a folder, is known only afterwards.
    if (isFolder && (!isDelete || !effect.recursive || isSearch)) continue;
    if (isFolder || (isShell && hasWildcard(path) && !kindOf(path)))
      spots.push(...(isSearch ? [] : await spotsIn(path, isDelete && effect.recursive, project)));
    else if (!isDelete || kindOf(path))
      spots.push(...[await spotOf(path, project)].filter((spot) => spot !== undefined));
  }
  const found = spots.flatMap((spot) => violationAt(spot, held, live, project) ?? []);
  const isTidying = ({ root, path, why, lease }: Violation): boolean =>
    held.some(({ isolated, workspace }) => isolated && workspace === root) &&
    (why === "out-of-scope" || lease.workspace !== root) &&
    effects.writes.every((write) => write.path !== `${root}/${path}`) &&
    git(root, ["ls-files", "--", `:(literal)${path}`]).stdout === "";
  const refused = notIgnored(found, project);
  return [
    ...(refused.length <= 50 ? refused.filter((one) => !isTidying(one)) : refused),
    ...(await sweptUp(effects, holdings, project)),
  ];
}

/** After a command whose writes could not be told. In a shared checkout they could be anyone's, so it says nothing there. */
export async function straysAfter(call: EndedCall, { held, live }: Holdings, project: Project): Promise<Violation[]> {
  const { root } = call;
  const isOwn = held.some(({ isolated, workspace }) => isolated && workspace === root);
  if (!isOwn || othersThan(held, live).some(({ workspace }) => workspace === root)) return [];
  // A file that is as git has it has been put back.
  const edits = (await call.changes()).filter(
    (change) => change.isEdit && !change.isIndexed && !call.isEarlier(change),
  );
  return edits.flatMap(({ path }) => violationAt({ root, path }, held, live, project) ?? []);
}

export function wordsFor(violations: Violation[]): string {
  const groups = [...Map.groupBy(violations, ({ why, lease }) => `${why} ${lease.id}`).values()].slice(0, 4);
  const lines = groups.map((group) => {
    const { why, root, lease } = group[0] as Violation;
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
