import { covers } from "../../core/base/globs.ts";
import type { Context } from "../../core/operation/context.ts";
import { openTallies } from "../../core/store/tallies.ts";
import { filesUnder } from "../../core/worktree/from-git.ts";
import type { Breadcrumb, Guardrail } from "./model.ts";
import { soundRulebook } from "./report.ts";
import { TALLY } from "./tally.ts";

/** Fewer say too little to call a rule dead. */
const SESSIONS_TO_JUDGE = 15;

export interface RuleStats {
  rule: string;
  kind: "guardrail" | "breadcrumb";
  sessions: number;
  hits: number;
  repeats: number;
  /** Why it looks dead, if it does. */
  dead: "no_file_in_scope" | "never_fired" | null;
}

/** A rule that keeps a file from coming to be is doing its job when there is none. */
const isAboutFiles = (entry: Guardrail | Breadcrumb): boolean =>
  entry.on.length > 0 && !("check" in entry && (entry.check === "blocked-paths" || entry.check === "protected-path"));

export function ruleStats({ project, resources, isLooking }: Context): RuleStats[] {
  const { guardrails, breadcrumbs } = soundRulebook(project, isLooking);
  const counts = resources.use(openTallies).bySubject(TALLY);
  const files = project.commonDir ? filesUnder(project.root) : undefined;
  return [...guardrails, ...breadcrumbs]
    .map((entry): RuleStats => {
      const { sessions = 0, hits = 0, repeats = 0 } = counts.get(entry.name) ?? {};
      const isEmpty = isAboutFiles(entry) && files?.every((path) => !covers(entry, path));
      const dead =
        hits > 0 ? null : isEmpty ? "no_file_in_scope" : sessions >= SESSIONS_TO_JUDGE ? "never_fired" : null;
      return { rule: entry.name, kind: "check" in entry ? "guardrail" : "breadcrumb", sessions, hits, repeats, dead };
    })
    .sort((a, b) => b.hits - a.hits);
}
