// Where a harness cannot ask, an ask is a denial that a person can lift for that exact call, once.

import { renameSync, rmSync } from "node:fs";
import { sha256 } from "../base/digest.ts";
import { namesIn, readOwn, statIfThere, writeAtomically } from "../base/files.ts";
import { shortHash } from "../base/short-hash.ts";
import type { EventOf } from "../call/event.ts";
import { summaryOf } from "../journal/call-text.ts";
import { bestEffort } from "../project/log.ts";
import type { Project } from "../project/project.ts";
import { ensureState } from "../project/state.ts";
import { redact } from "../secrets/redaction.ts";
import type { Outcome } from "./decision.ts";

const VALID_MS = 60 * 60 * 1000;

export const APPROVALS_FOLDER = "approvals";

const pathOf = ({ stateDir }: Project, id: string, state: string): string =>
  `${stateDir}/${APPROVALS_FOLDER}/${id}.${state}`;

const isFresh = (path: string): boolean => Date.now() - (statIfThere(path)?.ctimeMs ?? 0) < VALID_MS;

/** The calls that a person could approve now. */
export function waitingApprovals(project: Project): { id: string; call: string }[] {
  return namesIn(`${project.stateDir}/${APPROVALS_FOLDER}`)
    .flatMap((name) => /^(\w+)\.asked$/.exec(name)?.[1] ?? [])
    .filter((id) => isFresh(pathOf(project, id, "asked")))
    .map((id) => ({ id, call: readOwn(pathOf(project, id, "asked")) ?? "" }));
}

/** Returns what was asked, or undefined if there is no such call. */
export function grantApproval(project: Project, id: string): string | undefined {
  const asked = pathOf(project, id, "asked");
  const call = isFresh(asked) ? readOwn(asked) : void rmSync(asked, { force: true });
  if (call) renameSync(asked, pathOf(project, id, "approved"));
  return call;
}

/** Undefined when the call was approved, which uses the approval up. */
export function inPlaceOfAsking(
  project: Project,
  event: EventOf<"before-tool">,
  delivery: string,
  reason: string,
): Outcome["stop"] {
  const { cwd, call } = event;
  // By its actions where it has any, since a model words a call's description anew each time.
  const id = sha256(JSON.stringify([cwd, call.tools, call.actions.length > 0 ? call.actions : call.input])).slice(
    0,
    12,
  );
  const used = pathOf(project, id, shortHash(delivery));
  const isApproved = bestEffort(project, "guard approval", () => {
    // Throws for all but one of several hooks. That one still has it, should it decide again.
    if (isFresh(pathOf(project, id, "approved"))) renameSync(pathOf(project, id, "approved"), used);
    if (isFresh(used)) return true;
    ensureState(project);
    const what = (call.actions.length > 0 ? call.actions.map(summaryOf) : call.tools).map((one) => `In ${cwd}: ${one}`);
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
