// Which kept versions git could bring back.

import { pauseAt } from "../../core/base/pause.ts";
import { gitLater } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { blobIdsOf, hasContent } from "./contents.ts";
import type { Version } from "./store.ts";

const GIT_PATIENCE_MS = 2000;
/** Git tries each path against each change, so with more it is quicker to name none. */
const PATHS_NAMED = 100;

/** The versions that a commit or a stash holds, by any ref or reflog, from a day before `at`. */
export async function heldByGit<Kept extends Version>(project: Project, kept: Kept[], at: number): Promise<Set<Kept>> {
  const held = new Set<Kept>();
  if (!project.commonDir || kept.length === 0) return held;
  const since = `--since=${new Date(at - DAY_MS).toISOString()}`;
  const flags = "--all --reflog --full-history --root -m --raw --no-abbrev --no-renames --format= --".split(" ");
  const paths = [...new Set(kept.map(({ path }) => path))];
  const args = ["--literal-pathspecs", "log", since, ...flags, ...(paths.length > PATHS_NAMED ? [] : paths)];
  const log = await gitLater(project.root, args, { timeout: GIT_PATIENCE_MS }).catch(() => "");
  const ids = new Set(log.match(/\b[\da-f]{40,64}\b/g));
  const algorithm = ids.values().next().value?.length === 64 ? "sha256" : "sha1";
  for (const [step, version] of ids.size > 0 ? kept.entries() : []) {
    const { content } = version;
    const own = content && hasContent(project, content) ? await blobIdsOf(project, content, algorithm) : [];
    if (own.some((id) => ids.has(id))) held.add(version);
    await pauseAt(10 * step + 9);
  }
  return held;
}
