// Claude Code finds the main checkout's agents and skills from every worktree. A subagent's server is declared in its
// own file, so that no other agent pays for its tools or can call them.
import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { readBytes } from "../../core/base/files.ts";
import type { Ability, Subagent } from "../../core/operation/component.ts";
import type { Project } from "../../core/project/project.ts";
import type { Plan, Wiring } from "../harness.ts";
import { TOOL_PREFIX } from "../payload.ts";
import { argsFor } from "./entries.ts";
import { authorOf, signed } from "./signature.ts";

const DEFAULT_MODEL = "sonnet";

const TOOLS_FOR: Record<Ability, string> = {
  read: "Read, Grep, Glob",
  write: "Edit, Write, NotebookEdit",
  shell: "Bash",
  web: "WebFetch, WebSearch",
};

export const filesOf = ({ name, skill }: Subagent): [agent: string, ...skill: string[]] => [
  `.claude/agents/${name}.md`,
  ...(skill ? [`.claude/skills/${skill.name}/SKILL.md`] : []),
];

export const approvalsOf = (project: Project, { name, server }: Subagent): string[] =>
  server ? [`mcp__${name}`, `Read(/${join(project.stateDir, server.reads)}/**)`] : [];

/** Also for a state folder that has since moved. */
export const isApprovalOf = ({ name, server }: Subagent, rule: string): boolean =>
  server !== undefined &&
  (rule === `mcp__${name}` ||
    new RegExp(`^Read\\(//.*/(?:rutter|\\.rutter/state)/${server.reads}/\\*\\*\\)$`).test(rule));

function document(fields: Record<string, string>, body: string): string {
  const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}`);
  return signed(`---\n${lines.join("\n")}\n---\n\n${body}\n`);
}

function textsOf(subagent: Subagent, { executable, model }: Wiring, existing: string | undefined): string[] {
  const { name, description, instructions, abilities = [], tools, server, skill } = subagent;
  const chosen = /^model: *(\S+)/m.exec(existing ?? "")?.[1];
  const args = [...argsFor("mcp", ["memory"]), "--mode", server?.mode];
  const ofRutter = tools?.map((tool) => TOOL_PREFIX + tool) ?? ["mcp__rutter"];
  const fields: Record<string, string> = server
    ? {
        model: model ?? chosen ?? DEFAULT_MODEL,
        tools: `Read, mcp__${name}`,
        mcpServers: JSON.stringify([{ [name]: { type: "stdio", command: executable, args, alwaysLoad: true } }]),
      }
    : {
        model: chosen ?? "inherit",
        tools: [...abilities.map((ability) => TOOLS_FOR[ability]), ...ofRutter].join(", "),
      };
  return [
    document({ name, description: JSON.stringify(description), ...fields }, instructions),
    ...(skill
      ? [document({ name: skill.name, description: JSON.stringify(skill.description) }, skill.instructions)]
      : []),
  ];
}

/** In whatever encoding a person has saved it. */
const savedAt = (path: string): string | undefined => readBytes(path)?.toString();

/** Without a wiring, the files are removed. What is in the way is left alone, since all else works without them. */
export function subagentPlan(project: Project, subagent: Subagent, wiring?: Wiring): Required<Plan> {
  const paths = filesOf(subagent).map((file) => join(project.mainRoot, file));
  const texts = wiring && textsOf(subagent, wiring, savedAt(paths[0] as string));
  const plan: Required<Plan> = { edits: [], notes: [], kept: [] };
  for (const [at, path] of paths.entries()) {
    const before = savedAt(path);
    const author = before === undefined ? "install" : authorOf(before);
    const steps = [path, dirname(path), ...(at > 0 ? [dirname(dirname(path))] : [])];
    const link =
      before === undefined && steps.find((step) => lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink());
    const changes = [`${wiring ? "write" : "remove"} the ${at > 0 ? "skill" : "subagent"}`];
    if (author === "install" && (!link || wiring?.force))
      plan.edits.push({ path, before, after: texts?.[at], changes, ownsFolders: steps.length - 1 });
    else if (!wiring) plan.kept.push(...(author === "both" ? [`${path} stays, since you have edited it.`] : []));
    else if (link)
      plan.notes.push(`${path} was not written, since ${link} is a symbolic link. --force would write it.`);
    else {
      const why = author === "both" ? "you have edited it" : "it is not Rutter's";
      plan.notes.push(`${path} was not written, since ${why}. Move it away and install again to get Rutter's.`);
    }
  }
  return plan;
}
