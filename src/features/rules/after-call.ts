import type { Context } from "../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../core/operation/events.ts";
import { worktreeAt } from "../../core/project/project.ts";
import { aftermathOf, settle } from "./aftermath.ts";
import { namesOf, recordCall, recorded } from "./history.ts";
import { mayHaveRun } from "./lookout.ts";
import { snapshotDir } from "./places.ts";
import { ownPath } from "./planned.ts";
import { loadRules } from "./rulebook.ts";
import { discard, manifestIn } from "./snapshot.ts";

type Ending = EventOf<"after-shell" | "shell-failed">;

async function noteRuns(event: Ending, context: Context): Promise<void> {
  const { lookout, book } = await loadRules(context.project);
  if (mayHaveRun(lookout.after, event.command))
    await (await import("./runs.ts")).noteRuns(event, book().guardrails, context);
}

export async function afterShell(event: Ending, launched: Context): Promise<Outcome | undefined> {
  const at = Date.now();
  const action = { kind: "shell", command: event.command } as const;
  const dir = snapshotDir(launched.project, launched.actor, event.callId, event.command);
  const manifest = manifestIn(dir);
  const context = { ...launched, project: await worktreeAt(launched.project, manifest?.root ?? event.cwd) };
  const goesOn = (event.kind === "after-shell" && !event.hasEnded) || manifest?.inBackground;
  if (event.kind === "after-shell" && event.hasEnded) await noteRuns(event, context);
  if (!manifest || goesOn || manifest.root !== context.project.root) {
    // What goes on running is judged when the turn ends.
    if (manifest && goesOn)
      await Bun.write(`${dir}/manifest.json`, JSON.stringify({ ...manifest, inBackground: true }));
    return undefined;
  }
  try {
    const aftermath = await aftermathOf(dir, manifest, context);
    const { changes, breaches } = aftermath;
    const logged = recorded(changes, ({ path }) => breaches.some((breach) => breach.path === path));
    recordCall(context, event, action, { changes: logged, fired: namesOf(breaches), ended: true });
    if (changes.length === 0) return undefined;
    if (breaches.length > 0 && (await loadRules(context.project)).book().levels.shadow) return undefined;
    return await settle(aftermath, dir, manifest, { at, durationMs: event.durationMs, callId: event.callId }, context);
  } catch (error) {
    (await import("../../core/project/log.ts")).logFailure(context.project, "hook after-shell", error);
    return {
      notice: "Rutter could not check what that command wrote. `rutter rules check` judges the files as they are.",
    };
  } finally {
    discard(dir);
  }
}

/** So that another agent's shell call knows that this file may not be its own doing. */
export async function afterEdit(event: EventOf<"after-edit">, launched: Context): Promise<void> {
  const project = await worktreeAt(launched.project, event.path.slice(0, event.path.lastIndexOf("/")) || event.cwd);
  const path = (await loadRules(project)).lookout.judgesFiles ? ownPath(event.path, project, true) : undefined;
  if (path)
    recordCall({ ...launched, project }, event, undefined, {
      changes: [{ path, existed: !event.created, exists: true }],
      ended: true,
    });
}
