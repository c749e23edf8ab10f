// An installed file names this machine's paths, so git must never offer to commit it.
import { join } from "node:path";
import { Failure } from "../core/base/failure.ts";
import { git, isTracked, isWorktree } from "../core/project/git.ts";
import type { Project } from "../core/project/project.ts";
import { type FileEdit, readExactly } from "./file-edit.ts";

const COMMENT = "# Rutter: this file names paths on one machine";

/** Outside git the rules sit in the files' common folder, where they will hold after a later `git init`. */
function rulesFor({ commonDir, root }: Project, files: string[]): { path: string; patterns: string[] } {
  const [folder = ""] = files[0]?.split("/") ?? [];
  return commonDir
    ? { path: join(commonDir, "info/exclude"), patterns: files.map((file) => `/${file}`) }
    : { path: join(root, folder, ".gitignore"), patterns: files.map((file) => file.slice(folder.length)) };
}

export function refuseIfCommittable(root: string, file: string, otherwise = ""): void {
  const refuse = (why: string, fix: string): Failure =>
    new Failure(
      "would_be_committed",
      `${why}, and installing would put this machine's paths in it. ${fix}, then try again. ${otherwise}`.trim(),
    );
  if (!isWorktree(root))
    throw new Failure("bare_repository", `${root} is a bare repository. Install in its worktrees.`);
  if (isTracked(root, file)) throw refuse(`Git tracks ${file}`, `Run \`git rm --cached ${file}\``);
  const [, source, line] = /^(.*\.gitignore):(\d+):!/.exec(git(root, ["check-ignore", "-v", "--", file]).stdout) ?? [];
  if (source) throw refuse(`${source} line ${line} makes git offer ${file}`, `Add ${file} below that line`);
}

function withRule(text: string | undefined, pattern: string): string {
  if (text?.split(/\r?\n/).includes(pattern)) return text;
  const block = `${COMMENT}\n${pattern}`;
  // Without a newline of its own where the file had none, so that removing it restores the file exactly.
  return (text ?? "") + (!text || text.endsWith("\n") ? `${block}\n` : `\n${block}`);
}

function withoutRule(text: string | undefined, pattern: string): string | undefined {
  const block = `${COMMENT}\n${pattern}`;
  const rest = text?.replace(`${block}\n`, "").replace(`\n${block}`, "");
  return rest === "" && text !== "" ? undefined : rest;
}

export function ignoring(project: Project, files: string[]): FileEdit {
  const { path, patterns } = rulesFor(project, files);
  const before = readExactly(path);
  return { path, before, after: patterns.reduce(withRule, before), changes: [`ignore ${patterns.join(", ")}`] };
}

/** From both places, since the install may have come before `git init`. */
export function notIgnoring(project: Project, files: string[]): FileEdit[] {
  return [...new Set([project.commonDir, undefined])].map((commonDir) => {
    const { path, patterns } = rulesFor({ ...project, commonDir }, files);
    const before = readExactly(path);
    const changes = [`stop ignoring ${patterns.join(", ")}`];
    return { path, before, after: patterns.reduce(withoutRule, before), changes, ownsFolders: commonDir ? 0 : 1 };
  });
}
