// The rules are read, checked and compiled once for each state of their files. A hook only makes sure that those
// files are as they were.

import { readFileSync } from "node:fs";
import { variables } from "../../core/base/environment.ts";
import { dependsOn, fileCache } from "../../core/base/file-cache.ts";
import { readText } from "../../core/base/files.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { sizeOf } from "../../core/base/stat.ts";
import { buildId } from "../../core/base/version.ts";
import type { Context } from "../../core/operation/context.ts";
import { configPaths } from "../../core/project/config-files.ts";
import type { Project } from "../../core/project/project.ts";
import type { Compiled } from "./compiled.ts";
import { booksDir } from "./compiled.ts";
import type { Rulebook } from "./model.ts";

const NONE: Rulebook = { guardrails: [], breadcrumbs: [], levels: {}, problems: [], packProblems: [] };

function stored(path: string): Rulebook | undefined {
  try {
    const { build, sources, book }: Compiled = JSON.parse(readFileSync(path, "utf8"));
    const isUnchanged = ([source, hash]: Compiled["sources"][number]): boolean => {
      dependsOn(source);
      return shortHash(readText(source) ?? "") === hash;
    };
    return build === buildId() && sources.every(isUnchanged) ? book : undefined;
  } catch {
    return undefined;
  }
}

const books = fileCache<Rulebook>();

const compiler = (): typeof import("./rebuild.ts") => require("./rebuild.ts");

export function rulebookOf(project: Project): Rulebook {
  const paths = configPaths(project.root);
  const name = shortHash(...paths, variables().RUTTER_TRUST ?? "");
  return books(name, () => {
    paths.forEach(dependsOn);
    if (paths.every((path) => sizeOf(path) === 0)) return NONE;
    const path = `${booksDir(project)}/${name}.json`;
    return stored(path) ?? compiler().rebuild(project, path);
  });
}

/** One who only looks must leave no state. So for them the rules are compiled afresh, and not kept. */
export const rulebookFor = ({ project, isLooking }: Pick<Context, "project" | "isLooking">): Rulebook =>
  isLooking ? compiler().compiledNow(project) : rulebookOf(project);

export const hasRules = ({ guardrails, breadcrumbs, problems }: Rulebook): boolean =>
  guardrails.length + breadcrumbs.length + problems.length > 0;
