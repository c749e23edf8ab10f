// What a tool call would change, or did, that is not its caller's to change.
import { listed } from "../base/words.ts";
import { filesUnder } from "../changes/from-git.ts";
import { effectsOf, surroundingsOf } from "../operation/effects.ts";
import type { EventOf, ToolAction } from "../operation/events.ts";
import { fieldsOf, git } from "../project/git.ts";
import type { Project } from "../project/project.ts";
import { kindOf, realOf, statOf } from "../shell/disk.ts";
import { type Effects, UNKNOWN } from "../shell/effects.ts";
import { gitCommand } from "../shell/git-command.ts";
import { Options } from "../shell/options.ts";
import { absolute, asGlob, fixedPart, hasWildcard, isDevice, isWithin } from "../shell/paths.ts";
import { isAmong } from "../shell/table.ts";
import type { Standing } from "./lookout.ts";
import { type Spot, spotOf, type Trespass, trespassAt } from "./ownership.ts";
import { uncommittedIn } from "./worktrees.ts";

/** From a call's end until its hook has started. */
const HOOK_DELAY_MS = 250;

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

/** The uncommitted files that git would put back or take away. */
async function undoneByGit({ runs }: Effects, project: Project): Promise<Spot[]> {
  const spots: Spot[] = [];
  for (const run of runs) {
    if (run.program !== "git" || run.remote || run.cwd.includes(UNKNOWN)) continue;
    const { verb, args, cwd } = gitCommand(run.args, run.cwd);
    const options = new Options(args, { valued: "-m --message -s --source -b -B -c -e" });
    const { operands } = options;
    const isStash = verb === "stash" && isAmong(operands[0] ?? "push", "push save");
    const isWhole =
      (verb === "reset" && options.has("--hard")) ||
      (isAmong(verb, "checkout switch") && options.has("-f --force --discard-changes"));
    const takesPaths =
      verb === "checkout" ||
      (verb === "restore" && (!options.has("-S --staged") || options.has("-W --worktree"))) ||
      (verb === "clean" && !options.has("-n --dry-run"));
    const place =
      (isStash || isWhole || takesPaths) && !cwd.includes(UNKNOWN) && (await spotOf(realOf(cwd, true), project));
    if (!place || !project.commonDir) continue;
    const named = (isStash ? operands.slice(operands[0] === "save" ? operands.length : 1) : operands).map((path) =>
      absolute(path, cwd),
    );
    const targets =
      isWhole || (isStash && named.length === 0)
        ? [place.root]
        : verb === "clean" && named.length === 0
          ? [cwd]
          : named;
    const isHit = (path: string): boolean =>
      targets.some((target) => isWithin(path, target) || new Bun.Glob(asGlob(target)).match(path));
    const untracked = new Set(fieldsOf(git(place.root, ["ls-files", "-z", "--others", "--exclude-standard"]).stdout));
    const takesUntracked = verb === "clean" || (isStash && options.has("-u -a --include-untracked --all"));
    for (const path of uncommittedIn(place.root))
      if ((untracked.has(path) ? takesUntracked : verb !== "clean") && isHit(`${place.root}/${path}`))
        spots.push({ root: place.root, path });
  }
  return spots;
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
  { held, live }: Standing,
  project: Project,
): Promise<Trespass[]> {
  const effects = effectsOf(action, surroundingsOf(event, project));
  const isSearch = effects.runs.some(({ program }) => isAmong(program, "find fd xargs"));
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
  // Undoing one's own stray is no trespass.
  const undone = (await undoneByGit(effects, project)).flatMap((spot) => {
    const theirs = live.filter((lease) => lease.workspace === spot.root && !held.includes(lease));
    return trespassAt(spot, [], theirs) ?? [];
  });
  const isTidying = ({ root, path, why, lease }: Trespass): boolean =>
    held.some(({ isolated, workspace }) => isolated && workspace === root) &&
    (why === "out-of-scope" || lease.workspace !== root) &&
    effects.writes.every((write) => write.path !== `${root}/${path}`) &&
    git(root, ["ls-files", "--", `:(literal)${path}`]).stdout === "";
  const refused = notIgnored(found, project);
  return [...(refused.length <= 50 ? refused.filter((one) => !isTidying(one)) : refused), ...undone];
}

/** After a command whose writes could not be told. In a shared checkout they could be anyone's, so it says nothing there. */
export function straysAfter(durationMs: number | undefined, { held, live }: Standing): Trespass[] {
  const since = Date.now() - (durationMs ?? 1000) - HOOK_DELAY_MS;
  const changedAt = (path: string): number => statOf(path)?.ctimeMs ?? changedAt(absolute("..", path));
  const roots = new Set(held.filter(({ isolated }) => isolated).map(({ workspace }) => workspace));
  return [...roots]
    .filter((root) => kindOf(root) && live.every((lease) => lease.workspace !== root || held.includes(lease)))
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
