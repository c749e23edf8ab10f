import { once } from "../../../core/base/once.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { RunEntry, RunFacts, RunText } from "../checks/runs.ts";
import { Evidence, type Standing } from "../checks/standing.ts";

const LOOKBACK = 20;

/** A worktree's own evidence, and where that says nothing, what the integration queue saw of the same content. */
export class WithQueue extends Evidence {
  constructor(
    private readonly own: Evidence,
    context: Context,
  ) {
    super(own.workspace, context);
  }

  private readonly queued = once((): { run: RunEntry; merged: string }[] =>
    this.ledger
      .entries<{ merged: string; runs?: number[] }>("kind = 'integration'", [], LOOKBACK)
      .flatMap(({ facts: { merged, runs = [] } }) =>
        this.ledger
          .entries<RunFacts>("seq IN (SELECT value FROM json_each(?))", [JSON.stringify(runs)])
          .map((run) => ({ run, merged })),
      ),
  );

  override doubtAbout(seq: number): string | undefined {
    return this.own.doubtAbout(seq);
  }

  override of(target: Parameters<Evidence["of"]>[0]): Standing {
    const standing = this.own.of(target);
    if (standing.outcome === "passed" || standing.outcome === "failed") return standing;
    const found = this.queued().find(
      ({ run: { facts } }) =>
        facts.key === target.key &&
        facts.outcome !== "unobserved" &&
        this.workspace.tree.hasDigest(target.scope, facts.digest),
    );
    if (!found || this.doubtAbout(found.run.seq)) return standing;
    const { seq, at, facts } = found.run;
    return {
      name: target.name,
      command: target.command,
      outcome: facts.outcome,
      reason: [
        `It ran in the integration queue, on ${found.merged.slice(0, 8)}.`,
        this.ledger.textOf<RunText>(found.run)?.reason,
      ]
        .filter(Boolean)
        .join(" "),
      tests: facts.tests,
      seq,
      at: new Date(at).toISOString(),
      by: "queue",
    };
  }
}
