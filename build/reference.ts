// Writes the command reference from the operations themselves.

import { isTool, type Operation } from "../src/core/operation/operation.ts";
import { allCommands, wordsOf } from "../src/entry/cli/commands.ts";
import { type Flag, flagsOf } from "../src/entry/cli/flags.ts";
import { loadFeatures } from "../src/entry/registry/components.ts";
import { isEverydayTool } from "../src/entry/registry/listed-tools.ts";
import { PACKS } from "../src/features/guard/packs/index.ts";

export const REFERENCE_PAGE = "docs/commands.md";

const OPENING = `# Commands, tools and rules

<!-- Written by \`npm run docs\` from the definitions in the source. -->

Every command takes \`--project DIR\` (any folder of the project) and \`--json\`. An argument can also be given as a flag
of the same name. Put \`--\` before an argument that starts with a dash.

Results go to standard output, and progress and warnings to standard error. With \`--json\`, an error is also printed as
\`{"error":{"code","message"}}\`. The exit code is 0 when done, 1 when failed or refused, 2 for bad usage or a gate that could not tell, and 3 when a person is needed.

An agent is given the twenty MCP tools that everyday work needs. One that is _listed on request_ answers calls all the same, and
[\`[mcp] tools\`](config.md) adds it to the list. \`rutter mcp serve\` lists all that it allows.

MCP tools return text, cut at 30,000 characters. \`memory_fetch\` and \`memory_history\` then take \`skip\` to go on.`;

const spelling = ({ positional, name, type }: Flag): string =>
  positional ? name.toUpperCase() + (type === "list" ? "..." : "") : `--${name}`;

function rowOf(flag: Flag, withField: boolean, shellOnly: string[] = []): string {
  const meaning = [flag.help, flag.choices?.map((choice) => `\`${choice}\``).join(", ")].filter(Boolean).join(": ");
  const fallback = flag.required
    ? "required"
    : flag.fallback === undefined || flag.fallback === false
      ? ""
      : `\`${flag.fallback}\``;
  return `| ${[`\`${spelling(flag)}\``, ...(withField ? [shellOnly.includes(flag.field) ? "" : `\`${flag.field}\``] : []), fallback, meaning].join(" | ")} |`;
}

const whenListed = ({ name, tier }: Operation): string =>
  tier === "execute" ? ", with `--allow-execute`" : isEverydayTool(name) ? "" : ", listed on request";

function sectionOf(operation: Operation): string {
  const flags = flagsOf(operation);
  const asTool = isTool(operation);
  const columns = ["Argument", ...(asTool ? ["Tool field"] : []), "Default", "Meaning"];
  const table = [
    `| ${columns.join(" | ")} |`,
    `|${"---|".repeat(columns.length)}`,
    ...flags.map((flag) => rowOf(flag, asTool, operation.cli?.only)),
  ];
  return [
    `## rutter ${wordsOf(operation).join(" ")}`,
    operation.summary + (asTool ? ` MCP tool${whenListed(operation)}: \`${operation.name}\`.` : ""),
    ...(flags.length > 0 ? [table.join("\n")] : []),
  ].join("\n\n");
}

async function consolidatorTools(): Promise<string> {
  const tools = (await loadFeatures()).flatMap(({ operations }) => operations).filter(({ mode }) => mode);
  const rows = tools.map(
    (tool) => `| \`${tool.name}\` | ${Object.keys(tool.input.entries).join(", ")} | ${tool.summary} |`,
  );
  const opening = "`rutter mcp --mode consolidator` serves these and no others. They answer in JSON.";
  return ["## The consolidator's tools", "", opening, "", "| Tool | Fields | Meaning |", "|---|---|---|", ...rows].join(
    "\n",
  );
}

function guardRules(): string {
  const rows = PACKS.flatMap((pack) =>
    pack.rules.map((rule) => `| \`${pack.name}\` | \`${rule.name}\` | ${rule.level} | ${rule.summary} |`),
  );
  return ["## Guard rules", "", "| Pack | Rule | Default | Fires on |", "|---|---|---|---|", ...rows].join("\n");
}

export async function renderReference(): Promise<string> {
  return `${[OPENING, ...(await allCommands()).map(sectionOf), await consolidatorTools(), guardRules()].join("\n\n")}\n`;
}

if (import.meta.main) await Bun.write(REFERENCE_PAGE, await renderReference());
