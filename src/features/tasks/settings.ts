import * as v from "valibot";
import { oneLine, someText } from "../../core/operation/schemas.ts";
import { Config, type Section } from "../../core/project/config.ts";
import type { Project } from "../../core/project/project.ts";

export interface TaskSettings {
  shared: string[];
  /** For a lockfile, by its path from the root, the command that generates it in its folder. */
  lockfiles: Record<string, string>;
}

const Command = someText(4000);
const InProject = v.pipe(
  oneLine(300),
  v.check((path) => !/^[/~!]|(?:^|\/)\.\.(?:\/|$)/.test(path), "must start at the repository's root, and stay in it"),
  v.transform((path) => path.replace(/^\.\/|\/$/g, "")),
);

export const TASKS_SECTION: Section<TaskSettings> = {
  name: "tasks",
  schema: v.strictObject({
    shared: v.optional(v.pipe(v.array(InProject), v.maxLength(200, "must have at most 200 items")), []),
    lockfiles: v.optional(v.record(InProject, Command), {}),
  }),
  needsTrust: (withIt, withoutIt) => !Bun.deepEquals(withIt.lockfiles, withoutIt.lockfiles),
};

export const WORKTREE_SECTION: Section<{ setup?: string }> = {
  name: "worktree",
  schema: v.strictObject({ setup: v.optional(Command) }),
  needsTrust: (withIt, withoutIt) => withIt.setup !== withoutIt.setup,
};

/** The main checkout's, so that it is the same for every task, and no task can change it for itself. */
export const sharedConfig = (project: Project): Config => new Config({ ...project, root: project.mainRoot });
