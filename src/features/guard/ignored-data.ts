// Ignored files that no tool would make again: a local database, uploads, private notes.
import { fitsGlob } from "../../core/base/globs.ts";
import { filesUnder, isProgram, kindOf, statOf } from "../../core/shell/disk.ts";
import { isRegenerable } from "../../core/shell/file-kinds.ts";
import { asGlob, fixedPart, hasWildcard, isWithin } from "../../core/shell/paths.ts";
import { isDisposable } from "../../core/worktree/disposable.ts";
import { OUTPUT_MARKS } from "../../core/worktree/leftovers.ts";
import { installedIn } from "../../core/worktree/packages.ts";
import type { Uncommitted } from "../../core/worktree/repository.ts";

/** A check's result can depend on these, so they are no leftovers, but a build or an install brings them back. */
const REMADE =
  /(?:^|[/._-])(?:generated|gen)(?:[/._]|$)|(?:^|\/)(?:vendor|Pods|deps|bower_components|package-lock\.json|next-env\.d\.ts)(?:\/|$)|\.(?:lock|whl|jar|wasm|test|out|min\.\w+)$/;

function isRemade(root: string, path: string): boolean {
  const isFolder = kindOf(path) === "folder";
  const own = path.slice(root.length + 1) + (isFolder ? "/" : "");
  if (isDisposable(own, true) || REMADE.test(own) || isRegenerable(path.slice(root.length))) return true;
  if (!isFolder) return statOf(path)?.size === 0 || isProgram(path);
  // A linked worktree is asked about its own changes.
  return (
    kindOf(`${path}/.git`) === "file" ||
    OUTPUT_MARKS.some((mark) => kindOf(`${path}/${mark}`)) ||
    installedIn(path) !== undefined
  );
}

export function isReached(file: string, target: string, recursive: boolean): boolean {
  if (!hasWildcard(target)) return isWithin(file, target);
  const [names, patterns] = [file.split("/"), target.split("/")];
  // A shell's star passes over dot-files.
  if (!target.includes("**") && patterns.some((pattern, at) => pattern.startsWith("*") && names[at]?.startsWith(".")))
    return false;
  return fitsGlob(file, asGlob(target)) || (recursive && fitsGlob(file, `${asGlob(target)}/**`));
}

/** The first such file at or under an ignored path, among those that `target` names. */
export function dataIn(
  { root, path }: Pick<Uncommitted, "root" | "path">,
  target = path,
  recursive = true,
): string | undefined {
  const fixed = fixedPart(target);
  const start = isWithin(fixed, path) ? fixed : path;
  if (!isWithin(start, fixed) || isRegenerable(target.slice(root.length))) return undefined;
  if (isRemade(root, path) || isRemade(root, start)) return undefined;
  if (kindOf(start) !== "folder")
    return kindOf(start) === "file" && isReached(start, target, recursive) ? start : undefined;
  return filesUnder(start, (folder) => isRemade(root, folder)).find(
    (file) => file === start || (isReached(file, target, recursive) && !isRemade(root, file)),
  );
}
