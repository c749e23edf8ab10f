// An installed file names this machine's paths, so git must never offer to commit it.

import { join } from "node:path";
import { sha256 } from "../core/base/digest.ts";
import { Failure } from "../core/base/failure.ts";
import { digestAt } from "../core/base/files.ts";
import { git, isTracked, isWorktree } from "../core/project/git.ts";
import type { Project } from "../core/project/project.ts";
import { worktreesOf } from "../core/worktree/repository.ts";
import { type FileEdit, readExactly } from "./file-edit.ts";

const COMMENT = "# Rutter: this file names paths on one machine";

/** Outside git the rules sit in the files' common folder, where they will hold after a later `git init`. */
function rulesFor({ commonDir, root }: Project, files: string[]): { path: string; patterns: string[] } {
  const [folder = ""] = files[0]?.split("/") ?? [];
  return commonDir
    ? { path: join(commonDir, "info/exclude"), patterns: files.map((file) => `/${file}`) }
    : { path: join(root, folder, ".gitignore"), patterns: files.map((file) => file.slice(folder.length)) };
}

/** `root` is the folder that the file is named from: the project's own, or the one that holds its repository. */
export function refuseIfCommittable(project: Project, root: string, file: string): void {
  const refuse = (why: string, fix: string): Failure =>
    new Failure(
      "would_be_committed",
      `${why}, and installing would put this machine's paths in it. ${fix}, then try again. Or install for all your projects, with --user.`,
    );
  if (!isWorktree(root)) {
    // Nothing can be committed from the folder of a bare repository.
    if (root !== project.root) return;
    throw new Failure("bare_repository", `${root} is a bare repository. Install in its worktrees.`);
  }
  if (isTracked(root, file)) throw refuse(`Git tracks ${file}`, `Run \`git rm --cached ${file}\``);
  const [, source, line] = /^(.*\.gitignore):(\d+):!/.exec(git(root, ["check-ignore", "-v", "--", file]).stdout) ?? [];
  if (source) throw refuse(`${source} line ${line} makes git offer ${file}`, `Add ${file} below that line`);
}

/** Undefined for no file. */
function digestAfter(edits: FileEdit[], path: string): string | undefined {
  const edit = edits.find((one) => one.path === path);
  const digest = !edit ? digestAt(path) : edit.after === undefined ? undefined : sha256(edit.after);
  return digest?.slice(0, 16);
}

/** The comment says what the file held while git still saw it, by which an uninstall knows that it may do so again. */
function withRule(text: string | undefined, pattern: string, found: string | undefined): string {
  if (text?.split(/\r?\n/).includes(pattern)) return text;
  const block = `${COMMENT}${found ? ` (it was ${found})` : ""}\n${pattern}`;
  // Without a newline of its own where the file had none, so that removing it restores the file exactly.
  return (text ?? "") + (!text || text.endsWith("\n") ? `${block}\n` : `\n${block}`);
}

function ruleFor(pattern: string): RegExp {
  const block = String.raw`${COMMENT}(?: \(it was (\w+)\))?\r?\n${RegExp.escape(pattern)}`;
  return new RegExp(String.raw`${block}\r?\n|\r?\n${block}$`);
}

/** The files are named from `root`. */
export function ignoring(project: Project, root: string, files: string[]): FileEdit {
  const { path, patterns } = rulesFor(project, files);
  const before = readExactly(path);
  const found = files.map((file) => digestAfter([], join(root, file)));
  const after = patterns.reduce((text, pattern, at) => withRule(text, pattern, found[at]), before);
  return { path, before, after, changes: [`ignore ${patterns.join(", ")}`] };
}

/**
 * From both places, since the install may have come before `git init`. A rule stays while any worktree has its file
 * with something that git has not been offered, since a person may have put a secret in a file that was ignored.
 */
export function notIgnoring(
  project: Project,
  files: string[],
  edits: FileEdit[],
): { edits: FileEdit[]; kept: string[] } {
  const plan = { edits: [] as FileEdit[], kept: [] as string[] };
  if (files.length === 0) return plan;
  const roots = [...new Set([project.root, ...(project.commonDir ? worktreesOf(project.root) : [])])];
  for (const commonDir of new Set([project.commonDir, undefined])) {
    const { path, patterns } = rulesFor({ ...project, commonDir }, files);
    const before = readExactly(path);
    const dropped: string[] = [];
    let after = before;
    for (const [at, pattern] of patterns.entries()) {
      const rule = ruleFor(pattern).exec(after ?? "");
      if (!rule) continue;
      const left = roots
        .map((root) => join(root, files[at] as string))
        .find((file) => ![undefined, rule[1] ?? rule[2]].includes(digestAfter(edits, file)));
      if (left)
        plan.kept.push(`Git still ignores ${left}, which is left with content of its own. The rule is in ${path}.`);
      else {
        after = after?.replace(ruleFor(pattern), "") || undefined;
        dropped.push(pattern);
      }
    }
    const changes = [`stop ignoring ${dropped.join(", ")}`];
    plan.edits.push({ path, before, after, changes, ownsFolders: commonDir ? 0 : 1 });
  }
  return plan;
}
