import { join } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import { realPath } from "../../core/base/real-path.ts";
import { homeDir } from "../../core/base/user-dirs.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { ensureState } from "../../core/project/state.ts";
import { isWithin } from "../../core/shell/paths.ts";
import { allCorpora, isWholeProject, storeInstalled } from "./corpora.ts";
import type { Definition } from "./definition.ts";
import { isProse } from "./formats/kinds.ts";
import { startIndexer } from "./indexer-link.ts";
import { survey } from "./reading/survey.ts";
import { openRoot } from "./root.ts";

const DEFINITION: Definition = {
  path: ".",
  description: "Its code and documents",
  include: [],
  exclude: [],
  git_mode: "all",
};

/** Outside git, one of these tells a project from a folder such as Downloads. */
const MANIFESTS =
  "package.json deno.json pyproject.toml setup.py go.mod Cargo.toml pom.xml build.gradle build.gradle.kts Gemfile composer.json mix.exs CMakeLists.txt Package.swift";

function isProject({ root, gitDir, isPersonal }: Project): boolean {
  const holdsHome = statIfThere(homeDir()) && isWithin(realPath(homeDir()), root);
  if (isPersonal || holdsHome || gitDir === root) return false;
  return gitDir !== undefined || MANIFESTS.split(" ").some((name) => statIfThere(join(root, name)));
}

export async function addProjectBase(
  context: Context,
): Promise<{ name: string; files: number; documents: number } | undefined> {
  const { project } = context;
  if (!isProject(project)) return undefined;
  const current = () => allCorpora(context).find((corpus) => corpus.leavesTo || isWholeProject(corpus));
  try {
    // Counted first, so that a folder that cannot be read leaves no broken base behind.
    const { files } = await survey(openRoot(project, "."), { definition: current()?.definition ?? DEFINITION });
    ensureState(project);
    storeInstalled(context, "project", DEFINITION);
    const name = current()?.name;
    if (!name) return undefined;
    startIndexer(project);
    return { name, files: files.length, documents: files.filter(({ path }) => isProse(path)).length };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
