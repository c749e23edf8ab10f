// Which harnesses an install is for, and where.
import { statIfThere } from "../../core/base/files.ts";
import { homeDir, userStateDir } from "../../core/base/user-dirs.ts";
import type { Harness, Site } from "../../harness/harness.ts";
import { DEFAULT_HARNESS, HARNESSES } from "../../harness/index.ts";

export const userSite = (): Site => ({
  root: homeDir(),
  mainRoot: homeDir(),
  gitDir: undefined,
  commonDir: undefined,
  stateDir: userStateDir(),
  isUsers: true,
});

/** Those that have a folder in the project; failing that, in the user's home. */
function inUse({ root, mainRoot, isUsers }: Site): Harness[] {
  const having = (foldersOf: (harness: Harness) => string[]): Harness[] =>
    HARNESSES.filter((harness) => foldersOf(harness).some(statIfThere) || harness.ambientActor());
  const inProject = isUsers ? [] : having(({ folder, sign = folder }) => [`${root}/${sign}`, `${mainRoot}/${sign}`]);
  return (
    [inProject, having(({ usersFolder }) => [usersFolder()])].find((found) => found.length > 0) ?? [DEFAULT_HARNESS]
  );
}

export function harnessesFor(named: string, site: Site, mayAsk: boolean): Harness[] {
  if (named !== "auto") return HARNESSES.filter(({ name }) => name === named);
  const found = inUse(site);
  if (found.length === 1 || !mayAsk || !process.stdin.isTTY || !process.stdout.isTTY) return found;
  return found.filter(({ title }) => /^y/i.test(prompt(`Install for ${title}?`, "yes") ?? ""));
}
