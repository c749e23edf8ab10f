// Whether the evidence for a target holds for the files as they are now.

import { EXIT } from "../../../core/base/failure.ts";
import { listed } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { TestCounts } from "../../../core/runners/runner.ts";
import { type Ledger, ledgerOf } from "../ledger/ledger.ts";
import { Soundness } from "../ledger/verify.ts";
import { LocalInputs } from "./local-inputs.ts";
import { type Outcome, pathsChanged, type RunEntry, type RunText, runsOf } from "./runs.ts";
import type { Target, Workspace } from "./workspace.ts";

export type State = Outcome | "stale";

export interface Standing {
  name?: string;
  command: string;
  outcome: State;
  reason?: string;
  tests?: TestCounts;
  /** The run that it rests on. */
  seq: number | null;
  at?: string;
  /** Through what it was seen: `cli`, `mcp` or `hook`, or in a report `queue`. */
  by?: string;
}

/** Only a pass of everything is a pass, and nothing at all is none. */
export function overall(states: { outcome: State }[]): State {
  const has = (outcome: State): boolean => states.some((one) => one.outcome === outcome);
  return has("failed")
    ? "failed"
    : has("unobserved") || states.length === 0
      ? "unobserved"
      : has("stale")
        ? "stale"
        : "passed";
}

export const exitOf = (outcome: State): number =>
  outcome === "passed" ? EXIT.done : outcome === "failed" ? EXIT.failed : EXIT.unobserved;

export const DAMAGED = "The ledger is damaged.";

export class Evidence {
  readonly ledger: Ledger;
  private readonly soundness: Soundness;
  private readonly local: LocalInputs;

  constructor(
    readonly workspace: Workspace,
    private readonly context: Pick<Context, "project" | "resources">,
  ) {
    this.ledger = ledgerOf(context);
    this.soundness = new Soundness(this.ledger);
    this.local = new LocalInputs(workspace.tree);
  }

  doubtAbout(seq: number): string | undefined {
    const doubt = this.soundness.doubtAbout(seq);
    return doubt && `${DAMAGED} ${doubt}`;
  }

  of(target: Pick<Target, "name" | "key" | "scope" | "command">): Standing {
    const { name, key, scope, command } = target;
    const { tree } = this.workspace;
    const runs = runsOf(this.context, target);
    const resting = (run: RunEntry, outcome: State, reason?: string): Standing => ({
      name,
      command,
      outcome,
      reason,
      tests: run.facts.tests,
      seq: run.seq,
      by: run.facts.by,
      at: new Date(run.at).toISOString(),
    });
    const localChanges = ({ facts }: RunEntry): string[] | undefined => this.local.changedSince(facts.local, scope);
    const onSameFiles = runs.filter(({ facts }) => facts.key === key && tree.hasDigest(scope, facts.digest));
    const current = onSameFiles.filter((one) => localChanges(one)?.length === 0);
    const run = current.find(({ facts }) => facts.outcome !== "unobserved") ?? current[0];
    if (run) {
      const doubt = run.facts.outcome === "passed" && this.doubtAbout(run.seq);
      return doubt
        ? { ...resting(run, "unobserved", doubt), by: undefined }
        : resting(run, run.facts.outcome, this.ledger.textOf<RunText>(run)?.reason);
    }
    const last = [...onSameFiles, ...runs].find(({ facts }) => facts.outcome !== "unobserved");
    if (!last)
      return {
        name,
        command,
        outcome: "unobserved",
        reason: (runs[0] && this.ledger.textOf<RunText>(runs[0])?.reason) ?? "It has not been run whole.",
        seq: null,
      };
    const changed =
      last.facts.key !== key
        ? "its command"
        : listed([...(pathsChanged(tree, last.facts.snapshot, scope) ?? []), ...(localChanges(last) ?? [])]) ||
          "its inputs";
    return resting(last, "stale", `It ${last.facts.outcome} before ${changed} changed.`);
  }
}
