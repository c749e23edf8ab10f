// What a change to the config takes from the checks that the merge base had.
import * as v from "valibot";
import { readText } from "../../../core/base/files.ts";
import { Config } from "../../../core/project/config.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import { keyOf } from "../checks/reading.ts";
import type { Target, Workspace } from "../checks/workspace.ts";
import type { Weakening } from "../claims/weakening.ts";
import { CHECKS_SECTION, CheckSchema, type CheckSettings } from "../settings.ts";

/** With none written down, they were those that are found. A change to what they are found in is told of by its own file. */
function checksBefore({ path, before }: FileChange, workspace: Workspace): [string, CheckSettings][] {
  const { project } = workspace;
  const config = new Config(project, (file) => (file === `${project.root}/${path}` ? before() : readText(file)));
  const written = Object.entries(config.read(CHECKS_SECTION));
  return written.length > 0
    ? written
    : workspace.detected().checks.map(({ name, ...fields }) => [name, v.parse(CheckSchema, fields)]);
}

const stepsOf = ({ reading }: Target): string[] => reading.steps.map((step) => keyOf([step]));

/** It may do more, as when two checks are joined into one. */
const doesAllOf = (was: Target, now: Target): boolean =>
  now.key === was.key ||
  (was.reading.steps.length > 0 &&
    !now.reading.setsVariables &&
    !was.settings.dataset &&
    Bun.deepEquals(was.settings.env, now.settings.env) &&
    stepsOf(was).every((step) => stepsOf(now).includes(step)));

function narrowingOf(was: CheckSettings, now: CheckSettings): string | undefined {
  const kept = ({ inputs }: CheckSettings): string[] => inputs.filter((glob) => !glob.startsWith("!"));
  const left = ({ inputs, outputs }: CheckSettings): string[] => [
    ...inputs.filter((glob) => glob.startsWith("!")),
    ...outputs,
  ];
  const hasFewer =
    kept(now).length > 0 && (kept(was).length === 0 || kept(was).some((glob) => !kept(now).includes(glob)));
  if (hasFewer || left(now).some((glob) => !left(was).includes(glob))) return "rests on fewer files";
  if ((now.tests === false && was.tests !== false) || (was.tests && !now.tests) || (was.junit && !now.junit))
    return "no longer has to count its tests";
  return was.lcov && !now.lcov ? "no longer names its coverage" : undefined;
}

export function lostChecks(config: FileChange, workspace: Workspace): Weakening[] {
  const checks = workspace.checks();
  return checksBefore(config, workspace).flatMap(([name, settings]): Weakening[] => {
    const was = workspace.targetOf(settings);
    const heirs = checks.filter((now) => doesAllOf(was, now));
    const namesake = checks.find((now) => now.name === name);
    const losses = heirs.map((now) => narrowingOf(settings, now.settings));
    const loss =
      heirs.length > 0
        ? losses.every(Boolean) && losses[0]
        : !namesake
          ? `(${was.command}) is no longer run`
          : namesake.command === was.command
            ? "is run in another way"
            : `runs ${namesake.command} in place of ${was.command}`;
    return loss ? [{ kind: "runner_changed", path: config.path, detail: `the check ${name} ${loss}` }] : [];
  });
}
