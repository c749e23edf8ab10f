import { posix } from "node:path";
import { fits } from "../../../core/base/globs.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import type { Fault } from "../../../core/worktree/introduced.ts";
import type { OptionsOf } from "../format.ts";
import { isFor } from "../matching.ts";
import { type Checker, PERSON } from "../model.ts";

const touched = ({ path, existed, exists }: FileChange): Fault => ({
  path,
  detail: `may not be ${!exists ? "deleted" : existed ? "changed" : "created"}`,
});

export const protectedPath: Checker<OptionsOf<"protected-path">> = ({ options }, own) =>
  own
    .filter(({ existed, exists }) => (existed || !options.existing_only) && (exists || !options.allow_delete))
    .map(touched);

export const oneWriter: Checker<OptionsOf<"one-writer">> = ({ options: { writers } }, own, { agent }) =>
  agent === PERSON ||
  (writers.length > 0 &&
    isFor(
      writers.map((name) => name.toLowerCase()),
      agent,
    ))
    ? []
    : own.map(touched).map(({ path, detail }) => ({ path, detail: `${detail} by the agent type ${agent}` }));

export const canonicalFiles: Checker<OptionsOf<"canonical-files">> = ({ options: { root, allow, folders } }, own) =>
  own.flatMap(({ path, existed, exists }) => {
    const [name = "", ...deeper] = posix.relative(posix.join("/", root), `/${path}`).split("/");
    const isListed =
      deeper.length > 0
        ? fits(
            name,
            folders.map((folder) => folder.replace(/\/$/, "")),
          )
        : fits(name, allow);
    const listed = [...allow, ...folders.map((folder) => folder.replace(/\/?$/, "/"))].join(", ") || "nothing";
    return existed || !exists || name === ".." || isListed
      ? []
      : { path, detail: `does not belong in ${root}, which may hold ${listed}` };
  });
