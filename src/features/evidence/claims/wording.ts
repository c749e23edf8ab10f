import { listed } from "../../../core/base/words.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import type { Standing } from "../checks/standing.ts";
import { withOutput } from "../checks/wording.ts";
import type { Assessment } from "./assess.ts";

/** What would bring fresh evidence for these. */
export function commandsFor(standings: Standing[]): string {
  const names = [...new Set(standings.flatMap(({ name }) => name ?? []))];
  const commands = standings.flatMap(({ name, command }) =>
    name ? [] : `rutter check -- ${/[;&|<>$`*=]/.test(command) ? commandLine([command]) : command}`,
  );
  return [...(names.length > 0 ? [`rutter check ${names.join(" ")}`] : []), ...commands]
    .map((command) => `\`${command}\``)
    .join(" and ");
}

export function renderAssessment({
  id,
  status,
  falsifiers,
  must_not_break,
  drift,
  weakened,
  problem,
}: Assessment): string {
  const waiting = [...falsifiers, ...must_not_break].filter(
    ({ outcome }) => outcome === "stale" || outcome === "unobserved",
  );
  const neverRed = falsifiers.filter(({ failed_first, outcome }) => !failed_first && outcome === "passed");
  return [
    `Claim ${id}: ${status.replace("_", " ")}.${problem ? ` ${problem}` : ""}`,
    ...falsifiers.map((one) => `falsifier       ${withOutput(one)}`),
    ...must_not_break.map((one) => `must not break  ${withOutput(one)}`),
    ...neverRed.map(
      ({ name, command }) =>
        `\`${name ?? command}\` was never seen to fail, so its pass does not show that the change did anything.`,
    ),
    ...weakened.map(({ path, detail }) => `Since the lock, ${path}: ${detail}.`),
    drift.length > 0 && `Changed outside its scope: ${listed(drift, 10)}.`,
    waiting.length > 0 && status !== "validated" && `For fresh evidence, run ${commandsFor(waiting)}.`,
  ]
    .filter(Boolean)
    .join("\n");
}
