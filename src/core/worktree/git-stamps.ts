// Git's own files, whose changes the watcher does not see.

import { dirname, resolve } from "node:path";
import { variables } from "../base/environment.ts";
import { readOwn, statIfThere } from "../base/files.ts";
import { homeDir, userConfigDir, withHome } from "../base/user-dirs.ts";
import { fieldsOf } from "../project/git.ts";
import type { Git } from "./listing.ts";
import { stateOf } from "./listing.ts";

const GIT_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|CONFIG)/;

function signatureAt(path: string): string | undefined {
  const stats = statIfThere(path);
  return stats && stateOf(path, stats).signature;
}

/** A file too new to go by gives a stamp that is equal to no other. */
export const stampOf = (paths: string[]): string => paths.map(signatureAt).join();

/** Differs once the index or the checked-out commit may have. */
export function positionStamp(gitDir: string, commonDir: string): string {
  const head = readOwn(`${gitDir}/HEAD`) ?? "";
  const branch = `${commonDir}/${/^ref: (.+)/.exec(head)?.[1] ?? "HEAD"}`;
  const tables = [gitDir, commonDir].map((folder) => `${folder}/reftable/tables.list`);
  return head + stampOf([indexPath(gitDir), branch, `${commonDir}/packed-refs`, ...new Set(tables)]);
}

export const indexPath = (gitDir: string): string => variables().GIT_INDEX_FILE ?? `${gitDir}/index`;

/** The files outside the worktree that say what git ignores, and how it reads the rest. */
export async function settingsFiles(root: string, commonDir: string, run: Git): Promise<string[]> {
  const fields = fieldsOf(await run(["config", "-z", "--list", "--show-origin"]));
  const named = fields.flatMap((field) => /^(?:file:|core\.(?:excludes|attributes)file\n)(.+)/s.exec(field)?.[1] ?? []);
  const users = `${dirname(userConfigDir())}/git`;
  const usual = [`${homeDir()}/.gitconfig`, `${users}/config`, `${users}/ignore`, `${users}/attributes`];
  const own = ["config", "info/exclude", "info/attributes"].map((name) => `${commonDir}/${name}`);
  return [...new Set([...named.map((path) => resolve(root, withHome(path))), ...usual, ...own])];
}

export function settingsStamp(files: string[]): string {
  const own = variables();
  const set = Object.keys(own).filter((name) => GIT_VARIABLES.test(name));
  return stampOf(files) + set.map((name) => `${name}=${own[name]}`).join();
}
