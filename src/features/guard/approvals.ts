// Where a harness cannot ask, an ask is a denial that a person can lift for that exact call, once.
import { mkdirSync, readdirSync, renameSync, rmSync, unlinkSync } from "node:fs";
import * as v from "valibot";
import { sha256 } from "../../core/base/digest.ts";
import { EXIT, Failure } from "../../core/base/failure.ts";
import { readOwn, statIfThere, writeAtomically } from "../../core/base/files.ts";
import { TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import type { Glance, Outcome } from "../../core/operation/events.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { ensureState } from "../../core/project/state.ts";
import { redact } from "../../core/secrets/credentials.ts";

const VALID_MS = 60 * 60 * 1000;

const pathOf = ({ stateDir }: Project, id: string, state: "asked" | "approved"): string =>
  `${stateDir}/approvals/${id}.${state}`;

const isFresh = (path: string): boolean => Date.now() - (statIfThere(path)?.ctimeMs ?? 0) < VALID_MS;

/** The calls that a person could approve now. */
export function waitingApprovals(project: Project): { id: string; call: string }[] {
  const folder = `${project.stateDir}/approvals`;
  return (statIfThere(folder) ? readdirSync(folder) : [])
    .flatMap((name) => /^(\w+)\.asked$/.exec(name)?.[1] ?? [])
    .filter((id) => isFresh(pathOf(project, id, "asked")))
    .map((id) => ({ id, call: readOwn(pathOf(project, id, "asked")) ?? "" }));
}

/** Undefined when the call was approved, which uses the approval up. */
export function inPlaceOfAsking(project: Project, calls: Glance[], reason: string): Outcome["stop"] {
  // By its action where it has one, since a model words a call's description anew each time.
  const id = sha256(JSON.stringify(calls.map(({ cwd, tool, action, input }) => [cwd, tool, action ?? input]))).slice(
    0,
    12,
  );
  const isApproved = bestEffort(project, "guard approval", () => {
    if (isFresh(pathOf(project, id, "approved"))) {
      // Throws for all but one of several hooks.
      unlinkSync(pathOf(project, id, "approved"));
      return true;
    }
    ensureState(project);
    mkdirSync(`${project.stateDir}/approvals`, { recursive: true, mode: 0o700 });
    const what = calls.map(
      ({ tool, action, cwd }) =>
        `In ${cwd}: ${action?.kind === "shell" ? action.command : `${tool} ${Object(action).path ?? Object(action).url ?? ""}`}`,
    );
    writeAtomically(
      pathOf(project, id, "asked"),
      redact(`${what.join("\n").slice(0, 20_000)}\n${reason}`),
      0o600,
      false,
    );
    return false;
  });
  const advice = `This needs a person's approval. Ask the user to run \`rutter guard approve ${id}\` in their own terminal, then repeat exactly this call.`;
  return isApproved ? undefined : { decision: "deny", reason: `${reason}\n${advice}` };
}

export const approve = defineOperation({
  name: "guard_approve",
  summary: "Permit one call that was refused for want of a way to ask. It holds once, within the hour.",
  tier: "shell",
  input: v.strictObject({
    id: v.pipe(v.string(), v.toLowerCase(), v.regex(/^[\da-f]{12}$/, "must be the 12 characters in the refusal")),
  }),
  cli: { positionals: ["id"] },
  ignoresConfig: true,
  run({ id }, { project, actor }) {
    if (actor !== TERMINAL_ACTOR)
      throw new Failure("needs_person", "Only a person can approve a call, in their own terminal.", EXIT.needsPerson);
    const asked = pathOf(project, id, "asked");
    const call = isFresh(asked) ? readOwn(asked) : void rmSync(asked, { force: true });
    if (!call)
      throw new Failure(
        "not_found",
        `No call ${id} has been refused in this project in the last hour. Have the agent try it again.`,
      );
    renameSync(asked, pathOf(project, id, "approved"));
    return { id, call };
  },
  render: ({ call }) => `${call}\nApproved, once. Tell the agent to repeat it.`,
});
