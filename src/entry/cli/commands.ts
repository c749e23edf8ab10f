import type { Operation } from "../../core/operation/operation.ts";
import { loadFeatures } from "../registry/components.ts";

/** What each noun is for, in the help. */
export const NOUNS: Record<string, string> = {
  backup: "Copy all that cannot be rebuilt, and list the copies.",
  memory: "Record, find and tend the project's lessons.",
  knowledge: "Search folders of documents and code, which keep themselves indexed.",
  guard: "See how commands are judged. With no verb, it is the hook around tool calls.",
  rules: "The project's own guardrails and breadcrumbs, and the commit gate.",
  undo: "Uncommitted work that a call removed or replaced, and writes that a rule put back.",
  policy: "Judge a tool call for any program.",
  check: "Run the project's checks, or record any command, as evidence.",
  claim: "Say what a change will do before making it, and settle that afterwards.",
  session: "Group a person's or a CI job's runs, and give receipts.",
  ledger: "The chained record of runs, claims and events.",
  event: "Take events from other programs into the ledger.",
  bundle: "Evidence to hand to someone else.",
  task: "Share work among agents, each with its own files.",
  "task integrate": "The queue in which completed tasks are merged and checked.",
  control: "Messages between agents, and the state of all the work.",
  loop: "Hold an agent's turn until checks pass.",
  mcp: "Serve the tools over MCP. With no verb, it is the server that an install wires.",
  service: "What answers hooks and holds the model, in the background.",
};

/** The roles that a harness or the service runs. They are no operations, so their help is here. */
export const ROLE_HELP: Record<string, string> = {
  hook: "Answer a harness's event, given on standard input. Takes --harness NAME and --components LIST.",
  indexer:
    "Read knowledge bases, embed what waits for a vector, or make the daily copy, then end. Rutter starts it when needed.",
};

const evidence = () => import("../../features/evidence/index.ts");
const tasks = () => import("../../features/tasks/index.ts");

/** The commands that must start quickest, whose own code alone is loaded. */
const QUICK: Record<string, () => Promise<Operation[]>> = {
  status: async () => [(await import("../status/command.ts")).status],
  memory: async () => [
    ...(await (await import("../../features/memory/index.ts")).load()).feature.operations,
    (await import("../setup/learn/command.ts")).learnCommand,
  ],
  knowledge: async () => (await (await import("../../features/knowledge/index.ts")).load()).feature.operations,
  structure: async () => (await (await import("../../features/knowledge/index.ts")).load()).feature.operations,
  check: async () => (await evidence()).quickCommands.check(),
  report: async () => (await evidence()).quickCommands.report(),
  claim: async () => (await evidence()).quickCommands.claim(),
  task: async () => (await (await tasks()).load()).feature.operations,
  control: async () => (await tasks()).quickCommands.control(),
};

export const looksAtFiles = ([noun, verb]: string[]): boolean =>
  noun === "report" || (noun === "check" && verb !== "history");

const isCommand = ({ tier, mode }: Operation): boolean => tier !== "internal" && !mode;

export async function allCommands(): Promise<Operation[]> {
  const { FIRST, LAST } = await import("./own-commands.ts");
  const operations = (await loadFeatures()).flatMap((feature) => feature.operations);
  const { completionsOf } = await import("./completions.ts");
  const commands = [...FIRST, ...operations.filter(isCommand), ...LAST];
  commands.push(completionsOf(commands, wordsOf));
  return commands;
}

/** At least those that start with this word. */
export const commandsUnder = async (word = ""): Promise<Operation[]> =>
  Object.hasOwn(QUICK, word) ? ((await QUICK[word]?.()) ?? []).filter(isCommand) : allCommands();

export const wordsOf = (operation: Operation): string[] => operation.name.split("_");
