// Runs the checks on one commit, in a temporary worktree that holds it.

import { copyFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../../../core/base/failure.ts";
import { statIfThere } from "../../../core/base/files.ts";
import { listed } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { PROJECT_CONFIG } from "../../../core/project/config-files.ts";
import { isTracked } from "../../../core/project/git.ts";
import type { Project } from "../../../core/project/project.ts";
import { isCache } from "../../../core/worktree/leftovers.ts";
import { INCLUDE_FILE } from "../../../core/worktree/lending/ignored.ts";
import { gitStatus } from "../../../core/worktree/status.ts";
import { type Checked, loadForTasks } from "../../evidence/index.ts";
import { changedBy } from "../git.ts";
import { prepareWorktree } from "../worktrees/prepare.ts";

/** Stands among the checks' names, where the worktree could not be made ready for them. */
export const SETUP = "(setup)";

/** A config that is not committed would otherwise give way to whatever checks are detected. */
function lendConfig({ mainRoot, root }: Project): void {
  const [own, lent] = [`${mainRoot}/${PROJECT_CONFIG}`, `${root}/${PROJECT_CONFIG}`];
  if (statIfThere(lent) || !statIfThere(own) || isTracked(mainRoot, PROJECT_CONFIG)) return;
  mkdirSync(dirname(lent), { recursive: true });
  copyFileSync(own, lent);
}

/** How it differs from the main checkout, which is the likeliest reason for a base that passes only there. */
function differencesOf({ root, mainRoot }: Project, emptySubmodules: string[]): string[] {
  const absent = gitStatus(mainRoot, { untracked: "normal", withIgnored: true })
    .filter(({ kind, path }) => kind === "ignored" && !isCache(path) && !statIfThere(`${root}/${path}`))
    .map(({ path }) => path)
    .filter((path) => !/^\.(?:claude|codex|gemini|cursor|kiro|github|opencode|pi)\//.test(path));
  const advice = `Name what the checks need in ${INCLUDE_FILE}, or make it with \`[worktree] setup\`.`;
  return [
    ...(emptySubmodules.length > 0
      ? [`The submodule ${listed(emptySubmodules)} is empty. Run \`git submodule update --init\` in the main checkout.`]
      : []),
    ...(absent.length > 0 ? [`A new worktree lacks the ignored ${listed(absent, 5)}. ${advice}`] : []),
  ];
}

/** With no `base` it is the base itself, whose runs are no evidence. */
export async function checkIn(
  own: Project,
  base: string | undefined,
  command: string | null,
  context: Context,
): Promise<Checked> {
  const { checkCommit, notChecked } = await loadForTasks();
  try {
    const changed = base ? changedBy(own.root, base, "HEAD") : [];
    const { lacks, emptySubmodules } = await prepareWorktree(own, context.surface);
    const unseen = emptySubmodules.filter((path) => changed.includes(path));
    if (unseen.length > 0)
      lacks.push(`No checkout has the commit of the submodule ${listed(unseen)}, and it cannot be fetched.`);
    const altered = gitStatus(own.root).flatMap(({ kind, path }) => (kind === "untracked" ? [] : path));
    if (altered.length > 0)
      lacks.push(`${listed(altered)} changed while the worktree was set up, so it is not as committed.`);
    if (lacks.length > 0) return notChecked(SETUP, lacks.join("\n"));
    lendConfig(own);
    const checked = await checkCommit({ changed, command, keep: base !== undefined }, { ...context, project: own });
    const remarks = base || checked.faults.size === 0 ? [] : differencesOf(own, emptySubmodules);
    return { ...checked, detail: [...remarks, checked.detail].join("\n") };
  } catch (error) {
    return { ...notChecked(SETUP, messageOf(error)), wasInterrupted: Object(error).code === "interrupted" };
  }
}
