// Paths that every task may change, and that none leases.

import { fits, withContents } from "../../core/base/globs.ts";
import { once } from "../../core/base/once.ts";
import { uncheckedSection } from "../../core/project/config-files.ts";
import type { Project } from "../../core/project/project.ts";

/** A `history.md` or `news.md` in lower case is more likely a page about something. */
const CHANGELOG =
  /(?:^|\/)(?:(?:CHANGELOG|Change[Ll]og|CHANGES|Changes|HISTORY|NEWS|RELEASE[-_]NOTES)(?:\.(?:md|markdown|rst|txt|adoc))?|(?:changelog|changes|History|release[-_]notes)\.(?:md|rst|txt|adoc))$/;
const FRAGMENTS = /(?:^|\/)(?:\.changeset|changelog\.d|newsfragments)\/(?!config\.json$)/;

export type IsShared = (path: string) => boolean;

export const isChangelog = (path: string): boolean => CHANGELOG.test(path);

/** Few projects name any, and they load no schema. */
function configured(project: Project): string[] {
  if (Object.keys(uncheckedSection({ ...project, root: project.mainRoot }, "tasks")).length === 0) return [];
  const { sharedConfig, TASKS_SECTION }: typeof import("./settings.ts") = require("./settings.ts");
  const { shared, lockfiles } = sharedConfig(project).read(TASKS_SECTION);
  return [...shared.flatMap(withContents), ...Object.keys(lockfiles)];
}

export function sharedIn(project: Project): IsShared {
  const globs = once(() => configured(project));
  return (path) => isChangelog(path) || FRAGMENTS.test(path) || fits(path, globs());
}

/** A scope's name with no ending also stands for a folder of that name. */
export const leasedAmong = (globs: string[], isShared: IsShared): string[] =>
  globs.filter((glob) => !isShared(glob) && !isChangelog(glob.replace(/\/\*\*$/, "")));
