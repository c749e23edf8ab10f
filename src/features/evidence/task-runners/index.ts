import { fileCache } from "../../../core/base/file-cache.ts";
import type { Run } from "../../../core/shell/effects.ts";
import { rowFor, type Table } from "../../../core/shell/table.ts";
import type { Task, TaskRunner } from "./task-runner.ts";

const scripts = (): typeof import("./package-scripts.ts") => require("./package-scripts.ts");
const monorepo = (): typeof import("./monorepo.ts") => require("./monorepo.ts");
const shell = (): TaskRunner => (require("./shell-script.ts") as typeof import("./shell-script.ts")).shellScript;

/** Each loads when a command first names it. */
const TASK_RUNNERS: Table<() => TaskRunner> = {
  "npm pnpm yarn bun": () => scripts().packageScript,
  "run-s run-p npm-run-all": () => scripts().manyScripts,
  "make gmake": () => (require("./make.ts") as typeof import("./make.ts")).makeTarget,
  just: () => (require("./just.ts") as typeof import("./just.ts")).justRecipe,
  mise: () => (require("./mise.ts") as typeof import("./mise.ts")).miseTask,
  turbo: () => monorepo().turboTask,
  nx: () => monorepo().nxTask,
  tox: () => (require("./tox.ts") as typeof import("./tox.ts")).toxEnvironment,
  "sh bash zsh": shell,
};

const tasks = fileCache<Task | undefined>();

/** What a run would run in its turn, by the project's own files. */
export function taskOf(run: Run, root: string): Task | undefined {
  const { remote, program, path, args, cwd } = run;
  const load = remote ? undefined : (rowFor(TASK_RUNNERS, program) ?? (path ? shell : undefined));
  return load && tasks(JSON.stringify([root, cwd, program, path, args]), () => load()(run, root));
}
