import { readdirSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { codeOf, EXIT, Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import { realPath } from "../../core/base/real-path.ts";
import { Config } from "../../core/project/config.ts";
import { findProject, type Project } from "../../core/project/project.ts";
import { forkPoint } from "../../core/project/revisions.ts";
import { kindOf } from "../../core/shell/disk.ts";
import { isWithin } from "../../core/shell/paths.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import {
  changesBetween,
  changesIn,
  commitsSince,
  filesUnder,
  newFile,
  stagedChanges,
  workingChanges,
} from "../../core/worktree/from-git.ts";
import { introduced } from "../../core/worktree/introduced.ts";
import { isMisnamed } from "../../core/worktree/texts.ts";
import { reasonFor } from "./exceptions.ts";
import { type Sighting, sightingsIn } from "./find.ts";
import { SCAN_SECTION } from "./settings.ts";

export interface ScanRequest {
  path?: string;
  base?: string;
  staged: boolean;
  include_ignored: boolean;
  max_files: number;
}

export type ScanFinding = Pick<Sighting, "rule" | "severity" | "title" | "line"> & {
  path: string;
  text: string;
  /** For a secret that a later commit took out again, and that is still in the history. */
  commit?: string;
  reason?: string;
};

export interface ScanResult {
  scope: string;
  /** `text_only` when all was read but for what `not_text` lists. */
  coverage: "full" | "text_only" | "partial" | "unobserved";
  scanned: number;
  /** Binary files, links, submodules, and files of which git holds only a pointer. */
  not_text: string[];
  unread: { path: string; why: string }[];
  findings: ScanFinding[];
  excepted: ScanFinding[];
}

const LFS_POINTER = "version https://git-lfs.github.com/spec/";

type Unread = ScanResult["unread"];

function walk(folder: string, unread: Unread): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.name === ".git"
        ? []
        : entry.isDirectory()
          ? walk(`${folder}/${entry.name}`, unread)
          : `${folder}/${entry.name}`,
    );
  } catch (error) {
    unread.push({ path: folder, why: codeOf(error) });
    return [];
  }
}

/** Git lists a submodule or another repository as one name. One that is not checked out stays so, and is passed over. */
function onDisk(folder: string, listed: string[]): string[] {
  return listed.flatMap((file) => {
    const path = resolve(folder, file);
    const kind = isMisnamed(file) ? "file" : kindOf(path);
    return kind === "folder" && kindOf(`${path}/.git`) ? onDisk(path, filesUnder(path)) : kind ? path : [];
  });
}

async function treeAt(
  given: string,
  includeIgnored: boolean,
  unread: Unread,
): Promise<{ scope: string; files: string[] }> {
  const stats = statIfThere(given);
  if (!stats) throw new Failure("not_found", `${given} does not exist.`, EXIT.usage);
  const path = realPath(given);
  if (!stats.isDirectory()) return { scope: given, files: [path] };
  const listed = !includeIgnored && findProject(path).commonDir ? filesUnder(path) : [];
  // A folder that is itself ignored was named on purpose.
  if (listed.length === 0) return { scope: `every file under ${given}`, files: walk(path, unread) };
  return { scope: `the files under ${given} that git does not ignore`, files: onDisk(path, listed) };
}

async function targetOf(
  { path, base, staged, include_ignored }: ScanRequest,
  project: Project,
  unread: Unread,
): Promise<{ scope: string; changes: FileChange[]; isDiff: boolean }> {
  const { root, commonDir } = project;
  if ((base || staged) && !commonDir)
    throw new Failure("no_repository", `${root} is not in a git repository. Name a folder to scan.`, EXIT.usage);
  if (base || staged || (commonDir && path === undefined)) {
    const all = base
      ? changesBetween(root, forkPoint(root, base), "HEAD")
      : staged
        ? stagedChanges(root)
        : workingChanges(root, { withRepositories: true });
    const changes = all.filter(
      (change) => change.exists && (path === undefined || isWithin(`${root}/${change.path}`, resolve(path))),
    );
    return {
      scope: `what ${base ? `the commits since ${base} add` : staged ? "the staged changes add" : "the uncommitted changes add"}`,
      changes,
      isDiff: true,
    };
  }
  const { scope, files } = await treeAt(path ?? root, include_ignored, unread);
  const named = (file: string): FileChange =>
    isWithin(file, root)
      ? newFile(root, relative(root, file))
      : { ...newFile(dirname(file), relative(dirname(file), file)), path: file };
  return { scope, changes: files.sort().map(named), isDiff: false };
}

export async function scan(request: ScanRequest, project: Project): Promise<ScanResult> {
  const { exceptions } = new Config(project).read(SCAN_SECTION);
  const unread: Unread = [];
  const { scope, changes, isDiff } = await targetOf(request, project, unread);
  const result: ScanResult = { scope, coverage: "full", scanned: 0, not_text: [], unread, findings: [], excepted: [] };
  const notText = new Set<string>();
  const seen = new Set<string>();
  const look = (change: FileChange, commit?: string): void => {
    const { path } = change;
    try {
      const text = change.after();
      if (text === undefined || text.startsWith(LFS_POINTER)) notText.add(path);
      else if (!commit) result.scanned++;
      for (const { rule, severity, title, line, detail, key } of introduced(
        [{ ...change, after: () => text }],
        sightingsIn,
      )) {
        if (commit && (!rule.startsWith("secret/") || seen.has(key))) continue;
        seen.add(key);
        const reason = reasonFor(path, rule, exceptions);
        (reason ? result.excepted : result.findings).push({
          rule,
          severity,
          title,
          path,
          line,
          text: commit ? `in commit ${commit.slice(0, 8)}` : detail,
          commit,
          reason,
        });
      }
    } catch (error) {
      unread.push({ path, why: error instanceof Failure ? error.message : codeOf(error) });
    }
  };
  for (const [at, change] of changes.entries()) {
    if (request.max_files > 0 && at >= request.max_files)
      unread.push({ path: change.path, why: "It is past --max-files." });
    else look(change);
  }
  if (request.base) {
    const isChosen = ({ path }: FileChange): boolean =>
      isWithin(`${project.root}/${path}`, resolve(request.path ?? project.root));
    const commits = commitsSince(project.root, request.base);
    for (const { commit } of commits.length > 1 ? commits : []) {
      for (const change of changesIn(project.root, commit).filter((one) => one.exists && isChosen(one)))
        look(change, commit);
    }
  }
  const isBlind = result.scanned === 0 && (!isDiff || unread.length > 0);
  const coverage = isBlind ? "unobserved" : unread.length > 0 ? "partial" : notText.size > 0 ? "text_only" : "full";
  return { ...result, coverage, not_text: [...notText] };
}
