import { lstatSync } from "node:fs";
import type { Project } from "../../core/project/project.ts";
import { kindOf } from "../../core/shell/disk.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import { textAt } from "../../core/worktree/texts.ts";
import type { Guardrail, World } from "./model.ts";

export async function runIn(cwd: string, argv: string[], timeoutMs: number): ReturnType<World["run"]> {
  const { runToEnd, Tail } = await import("../../core/base/process.ts");
  const tail = new Tail(64 * 1024);
  const ending = await runToEnd(argv, { cwd, timeoutMs, onOutput: (bytes) => tail.add(bytes) });
  return { ...ending, output: tail.text };
}

/** The worktree as it is, with changes that are yet to be made laid over it. */
export function worldOf(
  project: Project,
  { planned = [], ranAt }: { planned?: FileChange[]; ranAt?(rule: Guardrail): number } = {},
): World {
  const { root } = project;
  const plannedAt = (path: string): FileChange | undefined => planned.findLast((change) => change.path === path);
  // A deleted file leaves its time on the nearest folder that is left.
  const changedAt = (path: string): number =>
    lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? changedAt(path.slice(0, path.lastIndexOf("/")) || "/");
  return {
    root,
    read: (path) => plannedAt(path)?.after() ?? textAt(`${root}/${path}`),
    exists: (path) => plannedAt(path)?.exists ?? kindOf(`${root}/${path}`) !== undefined,
    run: (argv, _, timeoutMs) => runIn(root, argv, timeoutMs),
    ranSince(rule, paths) {
      const at = ranAt?.(rule) ?? 0;
      return paths.every((path) => changedAt(`${root}/${path}`) <= at + 1);
    },
  };
}
