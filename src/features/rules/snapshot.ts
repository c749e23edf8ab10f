// What the worktree held before a shell call: a copy of git's index for the files that match it, and a copy of each
// other file in a rule's scope. Nothing is written to git's object store.
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  type Stats,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { namesIn, settledSignature, signatureOf, statIfThere } from "../../core/base/files.ts";
import { covers, fits } from "../../core/base/globs.ts";
import { once } from "../../core/base/once.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { sizeOf } from "../../core/base/stat.ts";
import { fieldsOf, git, gitLater } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { statOf } from "../../core/shell/disk.ts";
import type { Change } from "../../core/worktree/change.ts";
import { TEXT_LIMIT, textAt } from "../../core/worktree/texts.ts";
import type { Guardrail } from "./model.ts";
import { rulesDir } from "./places.ts";

const COPY_LIMITS = { files: 5000, bytes: 256 * 1024 * 1024 };
const HOUR_MS = 60 * 60 * 1000;

export interface Plan {
  actor: string;
  root: string;
  /** The rules as they were, since the call may change them. */
  rules: Guardrail[];
  /** Files and folders that the command names as written or deleted. */
  named: string[];
  /** Rules that had their say before the call, with the path. */
  told: string[];
  /** Whether git would place files, and whether anything else in the call could. */
  git: "alone" | "among others" | undefined;
  inBackground: boolean;
  /** Taken anew at a turn's end, for work that outlives it. */
  isCarried?: boolean;
}

export interface Manifest extends Plan {
  /** When the snapshot was complete, by the clock that stamps files. */
  since: number;
  reflogBytes: number;
  indexChangedAt: number | undefined;
  /** Null for no file. A copy is missing past the limits. */
  files: Record<string, { signature: string; copy?: string } | null>;
}

export interface ShellChange extends Change {
  /** Of the file as it is judged. */
  stats: Stats | undefined;
  /** A file that holds the old bytes, with the old mode. */
  original(): string | undefined;
}

const copiesDir = (project: Project): string => `${rulesDir(project)}/copies`;
export const reflogOf = ({ gitDir }: Project): string => `${gitDir}/logs/HEAD`;

/** Some file systems count whole seconds, or pairs of them. */
export const isAfter = (time: number, since: number): boolean => time >= since - (time % 1000 === 0 ? 2000 : 0);

const partnersOf = ({ options }: Guardrail): string[] => Object(options).then_any ?? [];
export const isSeenBy = (rules: Guardrail[], path: string): boolean =>
  rules.some((rule) => covers(rule, path) || fits(path, partnersOf(rule)));

/** Only the folders that rules are about, where all of them name one. */
function pathspecsOf(rules: Guardrail[]): string[] {
  const starts = rules
    .flatMap((rule) => [...(rule.on.length > 0 ? rule.on : ["**"]), ...partnersOf(rule)])
    .map((glob) => /^(?:[\w@+-][\w.@+ -]*(?:\/|$))*/.exec(glob)?.[0].split("/")[0] ?? "");
  return starts.includes("") ? [] : [...new Set(starts)];
}

/** The files that differ from an index, and whether it lacks each. */
export async function differingFrom(
  index: string | undefined,
  project: Project,
  rules: Guardrail[],
): Promise<Map<string, { isNew: boolean }>> {
  const flags = ["--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const output = project.commonDir
    ? await gitLater(project.root, ["status", ...flags, "--", ...pathspecsOf(rules)], { index, timeout: 8000 })
    : "";
  const entries = fieldsOf(output).filter(
    (entry) => entry[1] !== " " && !entry.endsWith("/") && isSeenBy(rules, entry.slice(3)),
  );
  return new Map(entries.map((entry) => [entry.slice(3), { isNew: entry[0] === "?" }]));
}

function copyWithTimes(from: string, to: string, stats: Stats): void {
  copyFileSync(from, to, constants.COPYFILE_FICLONE);
  utimesSync(to, stats.atime, Math.floor(stats.mtimeMs) / 1000);
}

export async function takeSnapshot(project: Project, dir: string, plan: Plan): Promise<void> {
  for (const folder of [dir, copiesDir(project)]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const index = project.gitDir ? statIfThere(`${project.gitDir}/index`) : undefined;
  // With its time, by which git knows which entries to doubt.
  if (index) copyWithTimes(`${project.gitDir}/index`, `${dir}/index`, index);
  const differing = await differingFrom(`${dir}/index`, project, plan.rules);

  const files: Manifest["files"] = Object.create(null);
  const room = { ...COPY_LIMITS };
  for (const path of new Set([...plan.named.filter((named) => isSeenBy(plan.rules, named)), ...differing.keys()])) {
    const stats = statOf(`${project.root}/${path}`);
    if (stats?.isDirectory()) continue;
    const signature = stats && settledSignature(stats);
    files[path] = signature === undefined ? null : { signature };
    if (!stats?.isFile() || stats.size > Math.min(TEXT_LIMIT, room.bytes) || room.files-- <= 0) continue;
    room.bytes -= stats.size;
    // One copy serves every call for as long as the file stays as it is.
    const copy = shortHash(project.root, path, signature || crypto.randomUUID());
    try {
      if (statOf(`${copiesDir(project)}/${copy}`)?.size !== stats.size)
        copyFileSync(`${project.root}/${path}`, `${copiesDir(project)}/${copy}`, constants.COPYFILE_FICLONE);
      files[path] = { signature: signature as string, copy };
    } catch {
      // Gone or unreadable, so it can be judged by its path alone.
    }
  }
  const manifest: Omit<Manifest, "since"> = {
    ...plan,
    reflogBytes: sizeOf(reflogOf(project)),
    indexChangedAt: index?.ctimeMs,
    files,
  };
  writeFileSync(`${dir}/manifest.json`, JSON.stringify(manifest), { mode: 0o600 });
}

export function manifestIn(dir: string): Manifest | undefined {
  try {
    const path = `${dir}/manifest.json`;
    return { since: lstatSync(path).mtimeMs, ...JSON.parse(readFileSync(path, "utf8")) };
  } catch {
    return undefined;
  }
}

export function openSnapshots(project: Project): { dir: string; manifest: Manifest | undefined }[] {
  const folder = `${rulesDir(project)}/calls`;
  return namesIn(folder).map((name) => ({
    dir: `${folder}/${name}`,
    manifest: manifestIn(`${folder}/${name}`),
  }));
}

export function haveSameBytes(first: string, second: string): boolean {
  const [a, b] = [statOf(first), statOf(second)];
  return Boolean(
    a?.isFile() &&
      b?.isFile() &&
      a.size === b.size &&
      a.size <= TEXT_LIMIT &&
      readFileSync(first).equals(readFileSync(second)),
  );
}

/** `keep` chooses among the paths before any file is read. */
export async function changesSince(
  project: Project,
  dir: string,
  manifest: Manifest,
  keep: (path: string) => boolean,
): Promise<ShellChange[]> {
  const { root } = project;
  const differing = await differingFrom(`${dir}/index`, project, manifest.rules);
  const isListed = (path: string): boolean => Object.hasOwn(manifest.files, path);
  const paths = [...new Set([...Object.keys(manifest.files), ...differing.keys()])].filter(keep);
  const checkedOut = once(() => {
    const input = paths.flatMap((path) => (isListed(path) || differing.get(path)?.isNew ? [] : `${path}\0`)).join("");
    git(root, ["checkout-index", "--force", "-z", "--stdin", `--prefix=${dir}/before/`], {
      index: `${dir}/index`,
      input,
    });
    return `${dir}/before`;
  });

  const changes = paths.flatMap((path): ShellChange[] => {
    const found = statOf(`${root}/${path}`);
    const stats = found?.isDirectory() ? undefined : found;
    const listed = isListed(path) ? manifest.files[path] : undefined;
    const existed = listed === undefined ? !differing.get(path)?.isNew : listed !== null;
    const copy = listed?.copy && `${copiesDir(project)}/${listed.copy}`;
    if (stats ? listed?.signature === signatureOf(stats) || (copy && haveSameBytes(copy, `${root}/${path}`)) : !existed)
      return [];
    const original = (): string | undefined => (!existed ? undefined : listed ? copy : `${checkedOut()}/${path}`);
    const before = once(() => {
      const file = original();
      if (existed && !file) throw new Error(`no copy of ${path} was kept`);
      return file && textAt(file);
    });
    return [
      {
        path,
        existed,
        exists: stats !== undefined,
        stats,
        original,
        before,
        after: once(() => textAt(`${root}/${path}`)),
      },
    ];
  });
  if (changes.some(({ exists }) => !exists)) (await import("./moves.ts")).pairMoves(changes, root);
  // Such a file was there all along, and is seen only now because git no longer ignores it.
  return changes.filter(
    ({ existed, from, stats }) => existed || from || (stats && isAfter(stats.ctimeMs, manifest.since)),
  );
}

export const discard = (dir: string): void => rmSync(dir, { recursive: true, force: true });

/** Drops what no call will come back for. */
export function sweepSnapshots(project: Project): void {
  const wanted = new Set<string | undefined>();
  for (const { dir, manifest } of openSnapshots(project)) {
    if (Date.now() - (statOf(dir)?.mtimeMs ?? 0) > 24 * HOUR_MS) discard(dir);
    else for (const file of Object.values(manifest?.files ?? {})) wanted.add(file?.copy);
  }
  for (const name of namesIn(copiesDir(project))) {
    const path = `${copiesDir(project)}/${name}`;
    if (!wanted.has(name) && Date.now() - (statOf(path)?.ctimeMs ?? 0) > HOUR_MS) rmSync(path, { force: true });
  }
}
