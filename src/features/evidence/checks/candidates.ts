// The commands that could be one folder's checks.

import type { Folder, Found } from "../../../core/runners/folder.ts";
import { RUNNERS } from "../../../core/runners/index.ts";
import { SCRIPT_ENDINGS } from "../../../core/runners/runner.ts";
import { managerOf } from "../../../core/runners/toolchains.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { MISE_CONFIGS, MISE_FOLDERS } from "../task-runners/mise.ts";
import { lintersIn } from "./linters.ts";
import { checksNothing, type Reading, readCommand } from "./reading.ts";
import { rewrites } from "./rewriting.ts";
import type { Step } from "./steps.ts";

/** `check` is a task that may do any or all of the others. */
type Purpose = "test" | "lint" | "typecheck" | "check";

export interface Candidate {
  name: string;
  run: string;
  folder: Folder;
  purpose: Purpose;
  reading: Reading;
  /** It is what such a project usually runs, and no task of this one. */
  isGuess: boolean;
}

/** The first that is fit is taken. */
const TASK_NAMES: Record<Purpose, string[]> = {
  test: ["test", "test:run", "test:ci", "test:unit", "tests"],
  lint: ["lint", "lint:check", "lint:ci", "lint-check", "check:lint"],
  typecheck: ["typecheck", "type-check", "check-types", "check:types", "tsc", "mypy"],
  check: ["check"],
};
const RECIPE_FILES = {
  make: ["GNUmakefile", "Makefile", "makefile"],
  just: ["justfile", "Justfile", ".justfile"],
  "mise run": [...MISE_CONFIGS, ...MISE_FOLDERS],
};
const NEVER_ENDS =
  /\s(?:--watch(?:All)?(?![\w=-]| false)|--ui\b)|^(?:\S+ watch|watchexec|nodemon|vitest dev|tsc .*-w|cypress open)\b/;
const TASK_RUNNERS = "npm pnpm yarn bun lerna turbo nx concurrently npm-run-all run-s run-p make just mise task";

/** It hands over to tasks that could not be followed. */
export const isOpaque = ({ words: [program = "", verb], isTask, runner }: Step): boolean =>
  !isTask && !runner && isAmong(program, TASK_RUNNERS) && !isAmong(verb ?? "", "install ci audit build");

function isFit({ reading, purpose, isGuess, folder }: Candidate): boolean {
  // Of all tasks, linters are those that are often set to fix what they find.
  const isUnsafe = (step: Step): boolean =>
    rewrites(step) ||
    NEVER_ENDS.test(step.words.join(" ")) ||
    (!isGuess && isAmong(purpose, "lint check") && isOpaque(step));
  // At the root it stays, as unobserved, so that the lack of tests shows.
  if (checksNothing(reading)) return purpose === "test" && folder.dir === ".";
  return !reading.callsRutter && !reading.steps.some(isUnsafe);
}

/** A quick look, which spares reading the file in full for each name. */
const mayDefine = (folder: Folder, file: string, task: string): boolean =>
  MISE_FOLDERS.includes(file)
    ? folder.has(`${file}/${task}`, `${file}/${task}.sh`)
    : new RegExp(`^(?:@|\\[tasks\\.|[\\w -]+ )?"?${task}(?![\\w-]|:\\w)`, "m").test(folder.text(file));

/** In the order in which they are preferred, should one repeat another. */
export function candidatesIn(folder: Folder, root: string): Candidate[] {
  const candidate = (name: string, run: string, purpose: Purpose, isGuess = false): Candidate => ({
    name,
    run,
    folder,
    purpose,
    reading: readCommand(run, folder.path, root),
    isGuess,
  });
  const guesses = (found: Found, purpose: Purpose): Candidate[] =>
    Object.entries(found)
      .flatMap(([name, run]) => (run ? candidate(name, run, purpose, true) : []))
      .filter(isFit);
  const tasks = (prefix: string, commandOf: (task: string) => string | false): Candidate[] =>
    (Object.keys(TASK_NAMES) as Purpose[]).flatMap(
      (purpose) =>
        TASK_NAMES[purpose]
          .values()
          .flatMap((task) => [commandOf(task)].filter((run) => run !== false))
          .map((run) => candidate(prefix + purpose, run, purpose))
          .find((one) => one.reading.steps.every(({ task }) => task) && isFit(one)) ?? [],
    );

  const own = Object(folder.data("package.json").scripts);
  const scripts = tasks("", (task) => {
    const manager = typeof own[task] === "string" && !own[task].includes("no test specified") && managerOf(folder);
    return manager && (task === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${task}`);
  });
  const recipes = Object.entries(RECIPE_FILES).flatMap(([program, files]) => {
    const present = files.filter((file) => folder.has(file));
    return tasks(
      program.replace(/(?: .*)?$/, "-"),
      (task) => present.some((file) => mayDefine(folder, file, task)) && `${program} ${task}`,
    ).filter(({ reading: { steps } }) => steps.length === 0 || !steps.every(isOpaque));
  });
  const hasScript = scripts.some(({ purpose }) => purpose === "test");
  const tests = RUNNERS.flatMap(({ finds, reads }) =>
    finds && !(hasScript && reads.startsWith(SCRIPT_ENDINGS)) ? guesses(finds(folder), "test") : [],
  );
  const all = [...scripts, ...tests, ...recipes];
  return [
    ...all.filter(({ purpose }) => purpose !== "check"),
    ...all.filter(({ purpose }) => purpose === "check"),
    ...guesses(lintersIn(folder), "lint"),
  ].filter((one, at, list) => list.findIndex(({ name }) => name === one.name) === at);
}
