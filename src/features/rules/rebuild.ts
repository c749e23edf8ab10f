import { rmSync } from "node:fs";
import * as v from "valibot";
import { dependsOn } from "../../core/base/file-cache.ts";
import { namesIn, readOwn, readText, statIfThere, writeAtomically } from "../../core/base/files.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { buildId } from "../../core/base/version.ts";
import { PROJECT_CONFIG } from "../../core/project/config-files.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { ensureState, hasState } from "../../core/project/state.ts";
import { trustFile } from "../../core/project/trust.ts";
import { compile } from "./compile.ts";
import type { Compiled } from "./compiled.ts";
import { booksDir } from "./compiled.ts";
import { declarationsOf } from "./declarations.ts";
import type { Rulebook } from "./model.ts";

const TextsSchema = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.string()));

/** The texts are kept rather than the rules, so that they outlast an upgrade. */
const lastGoodPath = (project: Project): string => `${booksDir(project)}/${shortHash(project.root)}.good.json`;

function lastGood(project: Project): Rulebook | undefined {
  const { success, output } = v.safeParse(TextsSchema, readOwn(lastGoodPath(project)));
  return success ? compile(declarationsOf(project, (path) => output[path])) : undefined;
}

export const compiledNow = (project: Project): Rulebook => compile(declarationsOf(project, readText));

export function rebuild(project: Project, cachePath: string): Rulebook {
  const texts: Record<string, string | undefined> = {};
  let isReadable = true;
  const read = (path: string): string | undefined => {
    try {
      dependsOn(path);
      texts[path] = readText(path);
      return texts[path];
    } catch (error) {
      isReadable = false;
      throw error;
    }
  };
  dependsOn(trustFile(project));
  const trust = shortHash(readOwn(trustFile(project)) ?? "");
  const current = compile(declarationsOf(project, read));
  const { problems, packProblems } = current;
  const book =
    problems.length > 0
      ? { ...(bestEffort(project, "last good rules", () => lastGood(project)) ?? current), problems, packProblems }
      : current;
  const compiled: Compiled = {
    build: buildId(),
    sources: [
      [trustFile(project), trust],
      ...Object.entries(texts).map(([path, text]): [string, string] => [path, shortHash(text ?? "")]),
    ],
    book,
  };

  bestEffort(project, "rules cache", () => {
    if (project.commonDir || statIfThere(`${project.root}/${PROJECT_CONFIG}`)) ensureState(project);
    if (!hasState(project) || !isReadable) return;
    if (problems.length === 0) writeAtomically(lastGoodPath(project), JSON.stringify(texts), 0o600, false);
    writeAtomically(cachePath, JSON.stringify(compiled), 0o600, false);
  });
  return book;
}

export function forgetCompiled(project: Project): undefined {
  const folder = booksDir(project);
  for (const name of namesIn(folder)) if (!name.endsWith(".good.json")) rmSync(`${folder}/${name}`, { force: true });
}
