// What every install does that writes only into its harness's own folder: it looks for obstacles, ships the subagents,
// and keeps all of it out of git.

import { join, relative } from "node:path";
import { Failure } from "../core/base/failure.ts";
import type { Harness, Plan, Site, Wiring } from "./harness.ts";
import { ignoring, notIgnoring, refuseIfCommittable } from "./keep-out-of-git.ts";
import { linksOnTheWay, rivalsAmong } from "./obstacles.ts";
import type { Shipment } from "./shipped.ts";

export type Identity = Pick<Harness, "name" | "title" | "folder" | "usersFolder">;

export const folderOf = ({ folder, usersFolder }: Identity, { root, isUsers }: Site): string =>
  isUsers ? usersFolder() : join(root, folder);

const inProject = ({ root, isUsers }: Site, paths: string[]): string[] =>
  isUsers ? [] : paths.map((path) => relative(root, path)).filter((path) => !path.startsWith(".."));

interface Ground {
  /** The settings files to be written. */
  paths: string[];
  /** The binaries that they name now. */
  programs: (string | undefined)[];
  /** What else is in the way. */
  problems?: string[];
}

/** Returns a note for each obstacle that `--force` overrides. */
export function refuseObstacles(
  site: Site,
  wiring: Wiring,
  shipped: Shipment,
  { paths, programs, problems = [] }: Ground,
): string[] {
  const links = site.isUsers ? [] : [...new Set(paths.flatMap(linksOnTheWay))];
  const obstacles = [
    ...links.map((link) => `${link} is a symbolic link`),
    ...rivalsAmong(programs, wiring.executable).map((path) => `Rutter is already installed here from ${path}`),
    ...problems,
  ];
  if (obstacles.length > 0 && !wiring.force)
    throw new Failure("install_refused", `${obstacles.join(".\n")}. --force would go ahead. Nothing was changed.`);
  // Git does not look behind a linked folder.
  if (site.commonDir && links.length === 0)
    for (const file of inProject(site, [...paths, ...shipped.agents])) refuseIfCommittable(site, site.root, file);
  return obstacles.map((problem) => `${problem}: forced.`);
}

/** `written` are the settings files of an install. Without them it is an uninstall. */
export function wholePlan(site: Site, folder: string, own: Plan, shipped: Shipment, written?: string[]): Plan {
  // The settings go last, and take the harness's folder with them if that is then empty.
  const edits = [
    ...shipped.edits,
    ...own.edits.map((edit) => ({ ...edit, ownsFolders: relative(folder, edit.path).split("/").length })),
  ];
  const [notes, kept] = [
    [...own.notes, ...shipped.notes],
    [...(own.kept ?? []), ...shipped.kept],
  ];
  const files = inProject(site, [...(written ?? own.edits.map(({ path }) => path)), ...shipped.paths]);
  if (written)
    return { edits: [...(files.length > 0 ? [ignoring(site, site.root, files)] : []), ...edits], notes, kept };
  const ignored = notIgnoring(site, files, edits);
  return { edits: [...edits, ...ignored.edits], notes, kept: [...kept, ...ignored.kept] };
}
