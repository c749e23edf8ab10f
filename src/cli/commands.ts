import { demo } from "../demo/command.ts";
import { policyCheck } from "../hook/policy-command.ts";
import type { Operation } from "../operation/operation.ts";
import { loadFeatures } from "../registry/components.ts";
import { SERVICE_COMMANDS } from "../service/commands.ts";
import { SETUP_COMMANDS } from "../setup/commands.ts";
import { RULE_SETUP_COMMANDS } from "../setup/rule-commands.ts";

/** What each noun is for, in the help. */
export const NOUNS: Record<string, string> = {
  memory: "Record, find and tend the project's lessons.",
  knowledge: "Search folders of documents and code, which keep themselves indexed.",
  guard: "See how commands are judged. With no verb, it is the hook around tool calls.",
  rules: "The project's own guardrails and breadcrumbs, and the commit gate.",
  undo: "Shell writes that broke a rule and were put back.",
  policy: "Judge a tool call for any program.",
  service: "The background process that holds the model.",
};

/** The roles that a harness or the service runs. They are no operations, so their help is here. */
export const ROLE_HELP: Record<string, string> = {
  hook: "Answer a harness's event, given on standard input. Takes --harness NAME and --components LIST.",
  mcp: "Serve the tools over MCP on standard input and output. Takes --harness NAME, --components LIST and --mode consolidator.",
  indexer: "Read knowledge bases, or embed what waits for a vector, then end. Rutter starts it when needed.",
};

export async function allCommands(): Promise<Operation[]> {
  const features = (await loadFeatures()).flatMap((feature) => feature.operations);
  return [...SETUP_COMMANDS, ...RULE_SETUP_COMMANDS, ...features, policyCheck, ...SERVICE_COMMANDS, demo].filter(
    ({ tier, mode }) => tier !== "internal" && !mode,
  );
}

export const wordsOf = (operation: Operation): string[] => operation.name.split("_");
