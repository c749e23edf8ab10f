import { dirname } from "node:path";
import { variables, workingFolder } from "../base/environment.ts";
import { homeDir } from "../base/user-dirs.ts";
import type { Project } from "../project/project.ts";
import { pathIn, worktreeAt } from "../project/project.ts";
import { expandBraces } from "../shell/braces.ts";
import { kindOf, realOf } from "../shell/disk.ts";
import type { Effects, Surroundings } from "../shell/effects.ts";
import { noEffects } from "../shell/effects.ts";
import { absolute, fixedPart, isDevice, isUnresolved, isWithin } from "../shell/paths.ts";
import { commandLine } from "../shell/quoting.ts";
import { scratchDirsWith } from "../shell/scratch-dirs.ts";
import { isAmong } from "../shell/table.ts";
import { analyse } from "../shell/walk.ts";
import type { ToolAction, ToolPlace } from "./event.ts";

export function surroundingsOf({ cwd, scratchDirs = [] }: ToolPlace, { root }: Project): Surroundings {
  const place = { cwd: absolute(cwd, workingFolder()), root, home: homeDir() };
  return { ...place, env: variables(), scratchDirs: scratchDirsWith(scratchDirs) };
}

/** A file tool's call has effects just as a command has, so the same code serves both. */
export function effectsOf(action: ToolAction, surroundings: Surroundings): Effects {
  switch (action.kind) {
    case "shell":
    case "like":
      return analyse(action.command, surroundings);
    case "delete":
      return analyse(commandLine(["rm", "--", action.path]), surroundings);
    case "move":
      return analyse(commandLine(["mv", "--", action.path, action.to]), surroundings);
    case "fetch":
      return { ...noEffects(), urls: [action.url] };
    case "delegate":
      return noEffects();
    case "unreadable":
      return { ...noEffects(), incomplete: action.why };
  }
  const named = action.path.startsWith("~/") ? surroundings.home + action.path.slice(1) : action.path;
  const file = { path: absolute(named, surroundings.cwd), by: "a file tool", remote: false };
  return action.kind === "read"
    ? { ...noEffects(), reads: expandBraces(file.path).map((path) => ({ ...file, path, recursive: true })) }
    : { ...noEffects(), writes: [{ ...file, how: "tool" }] };
}

/** The effects of several actions, one after another. */
export function effectsTogether(parts: Effects[]): Effects {
  if (parts.length === 1) return parts[0] as Effects;
  const all = noEffects();
  for (const { runs, reads, writes, deletes, urls, ...rest } of parts) {
    for (const one of deletes) all.deletes.push({ ...one, order: one.order + all.runs.length });
    for (const [key, list] of Object.entries({ runs, reads, writes, urls })) Reflect.get(all, key).push(...list);
    Object.assign(all, rest);
  }
  return all;
}

/** From the worktree's root, with links followed. Undefined outside it, and in git's own folder. */
export function ownPath(path: string, { root }: Project, throughLast: boolean): string | undefined {
  return (!isUnresolved(path) && pathIn(root, realOf(path, throughLast))) || undefined;
}

export function mayChangeFiles({ runs, writes, deletes, incomplete }: Effects, project: Project): boolean {
  const isOwn = ({ path, remote }: { path: string; remote: boolean }): boolean =>
    !remote &&
    !isDevice(path) &&
    (isUnresolved(path) || path === project.root || ownPath(path, project, false) !== undefined);
  return (
    incomplete !== undefined || runs.some(({ onlyReads }) => !onlyReads) || writes.some(isOwn) || deletes.some(isOwn)
  );
}

const TOUCH_LIMIT = 500;

/** The worktree's paths that a call uses, and the words among its arguments, which are paths only if there are such files. */
export function touchedBy(
  { reads, writes, deletes, runs }: Effects,
  project: Project,
): { path: string; isSure: boolean }[] {
  const named = runs
    .filter(({ remote, program }) => !remote && !isAmong(program, "echo printf"))
    .flatMap(({ args, cwd }) =>
      args
        .filter((arg) => arg.length < 300 && !arg.startsWith("-"))
        .map((arg) => absolute(arg.split("::")[0] as string, cwd)),
    );
  const used = new Set([...reads, ...writes, ...deletes].filter(({ remote }) => !remote).map(({ path }) => path));
  return [...new Set([...used, ...named])].slice(0, TOUCH_LIMIT).flatMap((path) => {
    const own = isWithin(path, project.root)
      ? path.slice(project.root.length + 1)
      : !isDevice(path) && ownPath(path, project, true);
    return own ? { path: own, isSure: used.has(path) } : [];
  });
}

/** The worktree that a call works in: that of the first file it changes, or else of its folder, or else of the file that a tool reads. */
export function worktreeFor({ reads, writes, deletes, runs }: Effects, here: Project): Project {
  if (here.commonDir === undefined || !kindOf(`${here.commonDir}/worktrees`)) return here;
  const folders = [
    ...[...writes, ...deletes].map(({ path }) => dirname(fixedPart(path))),
    ...runs.map(({ cwd }) => cwd).reverse(),
    ...(runs.length + writes.length === 0 ? reads.map(({ path }) => fixedPart(path)) : []),
  ];
  for (let folder of [...new Set(folders)].filter((one) => one.startsWith("/")).slice(0, 8)) {
    while (kindOf(`${folder}/`) !== "folder") folder = dirname(folder);
    const found = worktreeAt(here, folder);
    if (found.root !== here.root) return found;
  }
  return here;
}
