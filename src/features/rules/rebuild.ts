import { rmSync } from "node:fs";
import * as v from "valibot";
import { namesIn, readOwn, readText, statIfThere, writeAtomically } from "../../core/base/files.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { buildId } from "../../core/base/version.ts";
import { PROJECT_CONFIG } from "../../core/project/config-paths.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { ensureState, hasState } from "../../core/project/state.ts";
import { trustFile } from "../../core/project/trust.ts";
import { compile, lookoutOf } from "./compile.ts";
import { declarationsOf } from "./declarations.ts";
import type { Rulebook } from "./model.ts";
import { rulesDir } from "./places.ts";
import type { Heading, Loaded } from "./rulebook.ts";

const TextsSchema = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.string()));

/** The texts are kept rather than the rules, so that they outlast an upgrade. */
const lastGoodPath = (project: Project): string => `${rulesDir(project)}/books/${shortHash(project.root)}.good.json`;

function lastGood(project: Project): Rulebook | undefined {
  const { success, output } = v.safeParse(TextsSchema, readOwn(lastGoodPath(project)));
  return success ? compile(declarationsOf(project, (path) => output[path])) : undefined;
}

export function rebuild(project: Project, cachePath: string): Loaded {
  const texts: Record<string, string | undefined> = {};
  let isReadable = true;
  const read = (path: string): string | undefined => {
    try {
      texts[path] = readText(path);
      return texts[path];
    } catch (error) {
      isReadable = false;
      throw error;
    }
  };
  const trust = shortHash(readOwn(trustFile(project)) ?? "");
  const current = compile(declarationsOf(project, read));
  const { problems, packProblems } = current;
  const book =
    problems.length > 0
      ? { ...(bestEffort(project, "last good rules", () => lastGood(project)) ?? current), problems, packProblems }
      : current;
  const heading: Heading = {
    build: buildId(),
    sources: [
      [trustFile(project), trust],
      ...Object.entries(texts).map(([path, text]): [string, string] => [path, shortHash(text ?? "")]),
    ],
    lookout: lookoutOf(book),
  };

  bestEffort(project, "rules cache", () => {
    if (project.commonDir || statIfThere(`${project.root}/${PROJECT_CONFIG}`)) ensureState(project);
    if (!hasState(project) || !isReadable) return;
    if (problems.length === 0) writeAtomically(lastGoodPath(project), JSON.stringify(texts), 0o600, false);
    writeAtomically(cachePath, `${JSON.stringify(heading)}\n${JSON.stringify(book)}\n`, 0o600, false);
  });
  return { lookout: heading.lookout, book: () => book };
}

export function forgetCompiled(project: Project): undefined {
  const folder = `${rulesDir(project)}/books`;
  for (const name of namesIn(folder)) if (!name.endsWith(".good.json")) rmSync(`${folder}/${name}`, { force: true });
}
