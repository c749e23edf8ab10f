// The packages of a JavaScript workspace.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fitsGlob } from "../../../core/base/globs.ts";
import { dataAt } from "../../../core/runners/manifest.ts";
import { kindOf } from "../../../core/shell/disk.ts";
import { foldersUp } from "./task-runner.ts";

export interface Package {
  dir: string;
  name: string;
  scripts: Record<string, unknown>;
}

const DEEPEST = 4;

export function packageAt(dir: string): Package {
  const { name, scripts } = dataAt(`${dir}/package.json`);
  return { dir, name: String(name ?? ""), scripts: Object(scripts) };
}

export const nearestPackage = (cwd: string, root: string): Package =>
  packageAt(foldersUp(cwd, root).find((dir) => kindOf(`${dir}/package.json`)) ?? cwd);

function foldersFitting(dir: string, [step, ...rest]: string[], depth = 0): string[] {
  if (kindOf(dir) !== "folder") return [];
  if (step === undefined) return [dir];
  if (!step.includes("*")) return foldersFitting(join(dir, step), rest);
  const inside = readdirSync(dir).filter((name) => !name.startsWith(".") && name !== "node_modules");
  if (step !== "**")
    return inside.flatMap((name) => (fitsGlob(name, step) ? foldersFitting(join(dir, name), rest) : []));
  const deeper =
    depth < DEEPEST ? inside.flatMap((name) => foldersFitting(join(dir, name), [step, ...rest], depth + 1)) : [];
  return [...foldersFitting(dir, rest), ...deeper];
}

function globsIn(dir: string): string[] {
  const { workspaces } = dataAt(`${dir}/package.json`);
  const globs = dataAt(`${dir}/pnpm-workspace.yaml`).packages ?? workspaces?.packages ?? workspaces;
  return Array.isArray(globs) ? globs.map(String) : [];
}

/** Of the nearest workspace, without the package at its top. */
export function workspaceAt(cwd: string, root: string): { top: string; packages: Package[] } {
  const top = foldersUp(cwd, root).find((dir) => globsIn(dir).length > 0) ?? cwd;
  const dirsOf = (globs: string[]): string[] =>
    globs.flatMap((glob) => foldersFitting(top, glob.split("/").filter(Boolean)));
  const { true: negated = [], false: wanted = [] } = Object.groupBy(globsIn(top), (glob) => `${glob.startsWith("!")}`);
  const unwanted = new Set([top, ...dirsOf(negated.map((glob) => glob.slice(1)))]);
  const dirs = [...new Set(dirsOf(wanted))].filter((dir) => !unwanted.has(dir) && kindOf(`${dir}/package.json`));
  return { top, packages: dirs.sort().map(packageAt) };
}

/** Those that any of the filters names. Undefined if one goes by what has changed or depends, or names none. */
export function chosenBy(filters: string[], packages: Package[], cwd: string): Package[] | undefined {
  if (filters.some((filter) => /^!|\.\.\.|[[{^]/.test(filter))) return undefined;
  const isNamedBy = ({ name, dir }: Package, filter: string): boolean =>
    filter === "*" ||
    [name, name.replace(/^@[^/]+\//, "")].some((one) => fitsGlob(one, filter)) ||
    fitsGlob(dir, resolve(cwd, filter));
  const chosen = packages.filter((one) => filters.length === 0 || filters.some((filter) => isNamedBy(one, filter)));
  return chosen.length > 0 ? chosen : undefined;
}
