// Where Claude Code keeps the notes that it writes for itself. All worktrees of a repository share the folder.
import { isAbsolute, join } from "node:path";
import * as v from "valibot";
import { namesIn, readOwn } from "../../core/base/files.ts";
import { withHome } from "../../core/base/user-dirs.ts";
import { git } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { localSettingsPath, projectEntry, userDir } from "./entries.ts";

/** A longer name is cut here, and a hash is added. */
const NAME_LIMIT = 200;

const Settings = v.pipe(v.string(), v.parseJson(), v.object({ autoMemoryDirectory: v.pipe(v.string(), v.nonEmpty()) }));

function settingIn(file: string): string | undefined {
  const parsed = v.safeParse(Settings, readOwn(file)?.trim());
  const folder = parsed.success ? withHome(parsed.output.autoMemoryDirectory) : "";
  return isAbsolute(folder) ? folder : undefined;
}

function usualFolder(project: Project): string | undefined {
  const projects = join(userDir(), "projects");
  const name = String(projectEntry(project).at(-1)).replace(/[^a-zA-Z\d]/g, "-");
  const start = `${name.slice(0, NAME_LIMIT)}-`;
  const [only, another] = name.length > NAME_LIMIT ? namesIn(projects).filter((one) => one.startsWith(start)) : [name];
  return only && !another ? join(projects, only, "memory") : undefined;
}

/** As Claude Code does, it ignores the setting in a project's shared file, since a clone could name any folder there. */
export function autoMemoryFolder(project: Project): string | undefined {
  const local = localSettingsPath(project);
  const isTracked = (): boolean => git(project.mainRoot, ["ls-files", "--", local]).stdout !== "";
  const own = settingIn(local);
  const folder =
    (own && !(project.gitDir && isTracked()) ? own : undefined) ??
    settingIn(join(userDir(), "settings.json")) ??
    usualFolder(project);
  return folder && namesIn(folder).some((name) => name.endsWith(".md")) ? folder : undefined;
}
