// Several features want things run before a turn ends. They say what, and one judge holds the turn for them all.
import type { Facts } from "../call/facts.ts";
import type { Project } from "../project/project.ts";
import type { Outcome } from "./decision.ts";
import { decisionsFrom, type NamedDecision } from "./verdict.ts";

export interface Want {
  project: Project;
  /**
   * A pass of these checks, which are run here if they may be; a run of any of these commands since the edits; or a
   * run of each check that reads the edited files.
   */
  of: { checks: string[] } | { commands: string[]; mayFail: boolean; edits: string[] } | { edits: string[] };
  /** For the agent, if it holds the turn. */
  why: string;
  holds: boolean;
}

export interface Judgement {
  unmet: Want[];
  outcome: Outcome;
}

export type Judge = (wants: Want[], facts: Facts) => Promise<Judgement>;

export async function withWantsJudged(
  decisions: NamedDecision[],
  judge: Judge,
  facts: Facts,
): Promise<NamedDecision[]> {
  const wants = decisions.flatMap((decision) => decision.wants ?? []);
  const { unmet, outcome } = wants.length > 0 ? await judge(wants, facts) : { unmet: [], outcome: {} };
  const steps = decisions.flatMap(({ by, conclude }) => (conclude ? { by, run: () => conclude(unmet) } : []));
  return [...decisions, ...(await decisionsFrom(steps, facts)), { ...outcome, by: "wants" }];
}
