// What git says of a worktree, unparsed.
import { statSync } from "node:fs";
import { settledSignature } from "../base/files.ts";
import { gitLater, SLOW } from "../project/git.ts";
import type { Project } from "../project/project.ts";

export interface Listing {
  status: Promise<string>;
  index: Promise<string>;
  /** Changes whenever git replaces its index. */
  indexStamp: string | undefined;
}

const STATUS =
  "status --porcelain=v2 -z --branch --no-ahead-behind --untracked-files=all --no-renames --ignore-submodules=none";

const ahead = new Map<string, Listing>();

export function listingOf({ root, gitDir }: Project, args: string[], earlier?: Listing): Listing {
  const waiting = ahead.get(root);
  if (waiting && ahead.delete(root)) return waiting;
  const status = gitLater(root, [...args, ...STATUS.split(" ")], SLOW);
  const stats = gitDir && !process.env.GIT_INDEX_FILE && statSync(`${gitDir}/index`, { throwIfNoEntry: false });
  const indexStamp = stats ? settledSignature(stats) : undefined;
  const index =
    indexStamp && indexStamp === earlier?.indexStamp
      ? earlier.index
      : gitLater(root, [...args, "ls-files", "-z", "--stage", "-v"], SLOW);
  return { status, index, indexStamp };
}

/** Lets git work while a command's code loads. The first look at the worktree takes the answer, or the error. */
export function listAhead(project: Project): void {
  if (!project.commonDir || !Bun.which("git")) return;
  const listing = listingOf(project, []);
  void Promise.allSettled([listing.status, listing.index]);
  ahead.set(project.root, listing);
}
