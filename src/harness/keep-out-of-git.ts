// An installed file names this machine's paths, so git must never offer to commit it.
import { basename, dirname, join } from "node:path";
import { Failure } from "../base/failure.ts";
import { git, isTracked, isWorktree } from "../project/git.ts";
import type { Project } from "../project/project.ts";
import { type FileEdit, readExactly } from "./file-edit.ts";

const COMMENT = "# Rutter: this file names paths on one machine";

/** Outside git the rule sits beside the file, where it will hold after a later `git init`. */
function ruleFor({ commonDir, root }: Project, file: string): { path: string; pattern: string } {
  return commonDir
    ? { path: join(commonDir, "info/exclude"), pattern: `/${file}` }
    : { path: join(root, dirname(file), ".gitignore"), pattern: `/${basename(file)}` };
}

export function refuseIfCommittable(root: string, file: string): void {
  const refuse = (why: string, fix: string): Failure =>
    new Failure(
      "would_be_committed",
      `${why}, and installing would put this machine's paths in it. ${fix}, then try again.`,
    );
  if (!isWorktree(root))
    throw new Failure("bare_repository", `${root} is a bare repository. Install in its worktrees.`);
  if (isTracked(root, file)) throw refuse(`Git tracks ${file}`, `Run \`git rm --cached ${file}\``);
  const [, source, line] = /^(.*\.gitignore):(\d+):!/.exec(git(root, ["check-ignore", "-v", "--", file]).stdout) ?? [];
  if (source) throw refuse(`${source} line ${line} makes git offer ${file}`, `Add ${file} below that line`);
}

export function ignoring(project: Project, file: string): FileEdit {
  const { path, pattern } = ruleFor(project, file);
  const before = readExactly(path);
  const block = `${COMMENT}\n${pattern}`;
  // Without a newline of its own where the file had none, so that removing it restores the file exactly.
  const added = !before || before.endsWith("\n") ? `${block}\n` : `\n${block}`;
  const isThere = before?.split(/\r?\n/).includes(pattern);
  return { path, before, after: isThere ? before : (before ?? "") + added, changes: [`ignore ${pattern}`] };
}

function withoutRule(project: Project, file: string): FileEdit {
  const { path, pattern } = ruleFor(project, file);
  const before = readExactly(path);
  const block = `${COMMENT}\n${pattern}`;
  const rest = before?.replace(`${block}\n`, "").replace(`\n${block}`, "");
  const after = rest === "" && before !== "" ? undefined : rest;
  return { path, before, after, changes: [`stop ignoring ${pattern}`], ownsFolder: !project.commonDir };
}

/** From both places, since the install may have come before `git init`. */
export function notIgnoring(project: Project, file: string): FileEdit[] {
  return [...new Set([project.commonDir, undefined])].map((commonDir) => withoutRule({ ...project, commonDir }, file));
}
