// What is known of one event. Each fact is worked out on first use, once, for every feature that asks.

import { once } from "../base/once.ts";
import { shortHash } from "../base/short-hash.ts";
import type { Context } from "../operation/context.ts";
import type { Project } from "../project/project.ts";
import { worktreeAt } from "../project/project.ts";
import { hasState } from "../project/state.ts";
import type { Effects } from "../shell/effects.ts";
import type { Files } from "../worktree/listing.ts";
import { effectsOf, effectsTogether, mayChangeFiles, surroundingsOf, touchedBy, worktreeFor } from "./effects.ts";
import type { EndedCall, Turn } from "./ended-call.ts";
import type { HookEvent, ToolAction } from "./event.ts";
import { fingerprintOf, shellActionOf } from "./event.ts";
import { openCallsEndedBy } from "./open-calls.ts";

const worktrees = once(() => import("../operation/worktrees.ts"));

export class Facts implements Disposable {
  /** Disposed of when the event has been recorded. */
  readonly held = new DisposableStack();
  /** In the project that the session began in. */
  readonly context: Context;
  /** The same however often, and by whichever process, the event is decided. */
  readonly key: string;
  private readonly filesAt = new Map<string, Promise<Files>>();

  /** `delivery` tells this firing of the hook from any other, and `components` its install from one beside it. */
  constructor(
    readonly event: HookEvent,
    place: Omit<Context, "actor">,
    private readonly components = "",
    readonly delivery: string = crypto.randomUUID(),
  ) {
    const { actor, agent, model, kind } = event;
    this.context = { ...place, actor, agent, model };
    this.key = "call" in event && event.call.id ? `${this.callKey()} ${kind} ${fingerprintOf(event.call)}` : delivery;
  }

  /** The same before and after a call. With no call, it is what the keys of all the actor's calls start with. */
  readonly callKey = once(() => {
    const { event } = this;
    const call = "call" in event ? shortHash(event.call.id ?? fingerprintOf(event.call)) : "";
    return `${shortHash(event.actor, this.components)}-${call}`;
  });

  readonly surroundings = once(() => surroundingsOf(this.event, this.context.project));

  readonly parts = once((): { action: ToolAction; effects: Effects }[] =>
    ("call" in this.event ? this.event.call.actions : []).map((action) => ({
      action,
      effects: effectsOf(action, this.surroundings()),
    })),
  );

  readonly effects = once(() => effectsTogether(this.parts().map(({ effects }) => effects)));

  /** In the worktree of the event's folder. An agent may have moved into another of the project's. */
  readonly here = once(
    (): Context => ({ ...this.context, project: worktreeAt(this.context.project, this.surroundings().cwd) }),
  );

  /** In the worktree that the call works in. */
  readonly atWork = once(
    (): Context => ({ ...this.context, project: worktreeFor(this.effects(), this.here().project) }),
  );

  readonly mayChangeFiles = once(() => mayChangeFiles(this.effects(), this.atWork().project));

  readonly touched = once(() => touchedBy(this.effects(), this.atWork().project));

  files(project: Project): Promise<Files> {
    return this.filesAt.getOrInsertComputed(project.root, async () =>
      (await worktrees()).worktreeOf({ ...this.context, project }).current(),
    );
  }

  /** Has git list the files while the features load and decide, before a command that will need them marked. */
  async lookAhead(): Promise<void> {
    const { event, context } = this;
    if (context.resources.isKept || event.kind !== "before-tool" || !shellActionOf(event.call)) return;
    if (!context.project.commonDir || !hasState(context.project) || !this.mayChangeFiles()) return;
    await worktrees();

    this.files(this.atWork().project).catch(() => {});
  }

  /** What was kept from before the calls that this event ends: one after a call, and any that are left at a turn's end. */
  readonly endedCalls = once(async (): Promise<EndedCall[]> => {
    const open = openCallsEndedBy(this);
    return open.length > 0 || this.event.kind === "after-edit"
      ? (await import("./ended-call.ts")).endedCalls(open, this)
      : [];
  });

  /** What the actor has done since its turn last ended: in this worktree, and then in each other that it changed. */
  readonly turns = once(async (): Promise<Turn[]> => (await import("./ended-call.ts")).turnsOf(this));

  [Symbol.dispose](): void {
    this.held.dispose();
  }
}
