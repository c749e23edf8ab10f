// The ignored files that a new worktree is given copies of.

import { constants, cpSync } from "node:fs";
import { dirname } from "node:path";
import { fieldsOf, git, SLOW } from "../../project/git.ts";
import { kindOf, realOf } from "../../shell/disk.ts";
import { copyRedirected } from "./packages.ts";
import type { Redirect } from "./redirect.ts";

export const INCLUDE_FILE = ".worktreeinclude";
/** Go's advice is not to commit these, yet nothing builds without them. */
export const WORKSPACE_FILES = ["go.work", "go.work.sum"];
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv|\.worktrees)\//;

/** Never over a file, nor through a link, which may lead back out. */
export const isFreeToWrite = (path: string): boolean => !kindOf(path) && realOf(dirname(path), true) === dirname(path);

export const copyExactly = (from: string, to: string): void =>
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });

function includedIn(lender: string): string[] {
  if (kindOf(`${lender}/${INCLUDE_FILE}`) !== "file") return [];
  const args = ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${INCLUDE_FILE}`];
  // A nested repository is listed as a folder.
  return fieldsOf(git(lender, args, SLOW).stdout).filter((path) => !path.endsWith("/") && !INSTALLED.test(path));
}

/** A file that is not ignored is left out, since it could be committed from there. */
export function lendIgnored(lender: string, redirect: Redirect): void {
  const named = [...WORKSPACE_FILES.filter((name) => kindOf(`${lender}/${name}`)), ...includedIn(lender)];
  if (named.length === 0) return;
  const input = named.map((path) => `./${path}\0`).join("");
  for (const field of fieldsOf(git(lender, ["check-ignore", "-z", "--stdin"], { ...SLOW, input }).stdout)) {
    const path = field.slice("./".length);
    const [from, to] = [`${lender}/${path}`, `${redirect.own}/${path}`];
    if (!isFreeToWrite(to)) continue;
    if (WORKSPACE_FILES.includes(path)) copyRedirected(from, to, (text) => redirect.text(text));
    else copyExactly(from, to);
  }
}
