// Judges what a shell call did to files.

import { covers } from "../../core/base/globs.ts";
import type { EndedCall } from "../../core/call/ended-call.ts";
import type { EventOf } from "../../core/call/event.ts";
import { commandOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { WatchRequest } from "../../core/call/marking.ts";
import type { Decision, Decisions } from "../../core/decision/decision.ts";
import { logFailure } from "../../core/project/log.ts";
import type { ObservedChange } from "../../core/worktree/originals.ts";
import type { CallNote } from "./before-call.ts";
import { scopesOf } from "./before-call.ts";
import { judge } from "./engine.ts";
import type { Breach, Guardrail } from "./model.ts";
import { rulebookOf } from "./rulebook.ts";
import { noteRuns } from "./runs.ts";
import { namesOf } from "./wording.ts";
import { worldOf } from "./world.ts";

export interface Findings {
  changes: ObservedChange[];
  breaches: Breach[];
}

export async function findingsOf(call: EndedCall): Promise<Findings> {
  const note = call.requests.rules?.note as CallNote | undefined;
  if (!note) return { changes: [], breaches: [] };
  const { project, agent = "main" } = call.context;
  const rules = call.requests.rules?.settings as Guardrail[];
  const scopes = scopesOf(rules);
  const changes = (await call.edits())
    .filter(({ path }) => scopes.some((scope) => covers(scope, path)))
    .map((change) => ({ ...change }));
  if (changes.some(({ exists }) => !exists)) (await import("./moves.ts")).pairMoves(changes, project.root);
  const breaches =
    changes.length > 0
      ? await judge({ moment: "change", agent, changes, world: worldOf(project) }, rules, project)
      : [];
  return { changes, breaches: breaches.filter(({ rule, path }) => !note.told.includes(`${rule.name} ${path}`)) };
}

async function onChanges(call: EndedCall, command: string, facts: Facts): Promise<Decisions> {
  const [endedAt, findings] = [Date.now(), await findingsOf(call)];
  const { changes, breaches } = findings;
  if (changes.length === 0) return { context: call.untold };
  const logged = (await import("./history.ts")).recorded(changes, ({ path }) =>
    breaches.some((breach) => breach.path === path),
  );
  const isShadow = rulebookOf(call.context.project).levels.shadow;
  const { cwd } = (call.requests.rules as WatchRequest).note as CallNote;
  const surroundings = { ...facts.surroundings(), cwd };
  return {
    note: { fired: namesOf(breaches) },
    text: { changes: logged },
    settle: async () =>
      breaches.length > 0 && !isShadow
        ? (await import("./put-back.ts")).putBack(findings, { ...call, command, surroundings, endedAt })
        : { context: call.untold },
  };
}

export async function afterShell(event: EventOf<"after-shell" | "shell-failed">, facts: Facts): Promise<Decisions> {
  const [call] = await facts.endedCalls();
  const context = call?.context ?? facts.here();
  const wanting = rulebookOf(context.project).guardrails.filter(({ check }) => check === "ran-since-edit");
  const hasPassed = event.kind === "after-shell" && event.exitCode !== undefined && wanting.length > 0;
  const unchecked = (error: unknown): Decision => {
    logFailure(context.project, "hook after-shell", error);
    return {
      notice: "Rutter could not check what that command wrote. `rutter rules check` judges the files as they are.",
    };
  };
  return [
    hasPassed ? { record: () => noteRuns(event.durationMs, wanting, context, facts) } : undefined,
    call && (await onChanges(call, commandOf(event.call), facts).catch(unchecked)),
  ];
}
