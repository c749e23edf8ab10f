import type { Checker, Guardrail } from "../model.ts";

interface Kind {
  load(): Promise<Checker<never>>;
  /** What must be known of a change before it is made: its path, its added text, or by default all of its text. */
  needs?: "path" | "roughly";
  /** In a range of commits it judges each one, and not only their sum. */
  perCommit?: boolean;
}

const calls = () => import("./calls.ts");
const changeSets = () => import("./change-sets.ts");
const code = () => import("./code.ts");
const paths = () => import("./paths.ts");
const text = () => import("./text.ts");

/** Each loads only when one of its rules has something to judge. */
export const CHECKS: Record<Guardrail["check"], Kind> = {
  "text-ban": { load: async () => (await text()).textBan, needs: "roughly" },
  secrets: { load: async () => (await text()).secrets, needs: "roughly", perCommit: true },
  "ast-grep": { load: async () => (await import("./syntax-tree.ts")).astGrep },
  "json-invariant": { load: async () => (await import("./data.ts")).jsonInvariant },
  "sibling-exists": { load: async () => (await code()).siblingExists, needs: "path" },
  "symbols-in-sibling": { load: async () => (await code()).symbolsInSibling },
  imports: { load: async () => (await code()).imports },
  "protected-path": { load: async () => (await paths()).protectedPath, needs: "path" },
  "canonical-files": { load: async () => (await paths()).canonicalFiles, needs: "path" },
  "one-writer": { load: async () => (await paths()).oneWriter, needs: "path" },
  "commit-reason": { load: async () => (await changeSets()).commitReason, perCommit: true },
  "commit-message": { load: async () => (await changeSets()).commitMessage, perCommit: true },
  "change-together": { load: async () => (await changeSets()).changeTogether },
  "exec-passes": { load: async () => (await changeSets()).execPasses },
  "ran-since-edit": { load: async () => (await changeSets()).ranSinceEdit },
  "ban-commands": { load: async () => (await calls()).banCommands },
  "repeated-call": { load: async () => (await calls()).repeatedCall },
  "step-budget": { load: async () => (await calls()).stepBudget },
  tools: { load: async () => (await calls()).tools },
  "blocked-paths": { load: async () => (await calls()).blockedPaths },
  domains: { load: async () => (await calls()).domains },
  custom: { load: async () => (await import("./custom.ts")).custom },
};
