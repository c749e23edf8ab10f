// The subagents and skills that an install writes into a harness's folder.
import { lstatSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { readBytes } from "../core/base/files.ts";
import type { Subagent } from "../core/operation/component.ts";
import type { Plan, Wiring } from "./harness.ts";
import { ownArgs } from "./own-command.ts";
import type { Fields } from "./payload.ts";
import { authorOf, signed } from "./signature.ts";

export interface Launch {
  command: string;
  args: string[];
}

/** How a harness describes a subagent. Skills have one form in all of them. */
export interface SubagentForm {
  /** Named from the harness's folder. */
  file(name: string): string;
  /** Without a model, it runs on the session's. */
  text(subagent: Subagent, model: string | undefined, server: Launch | undefined): string;
  /** What every skill must add in this harness. */
  skillNote?: string;
}

export interface Shipment extends Required<Plan> {
  /** The files that are to stay, or in an uninstall those that go. */
  paths: string[];
  /** Those of them that describe a subagent, and may name the binary. */
  agents: string[];
}

export const skillFile = (name: string): string => `skills/${name}/SKILL.md`;

/** Markdown with front matter. A list or a table is written as JSON, which is YAML too. */
export function document({ description, ...fields }: Fields, body: string): string {
  const lines = Object.entries({ name: undefined, description: JSON.stringify(description), ...fields }).flatMap(
    ([name, value]) =>
      value === undefined ? [] : `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return `---\n${lines.join("\n")}\n---\n\n${body}\n`;
}

/** The MCP server that only this subagent is to have. */
const serverOf = ({ server }: Subagent, harness: string, executable: string): Launch | undefined =>
  server && { command: executable, args: [...ownArgs("mcp", harness, ["memory"]), "--mode", server.mode] };

/** For a harness that must be given those servers outside the subagents' files: each one's command, by its name. */
export const subagentServersOf = (
  harness: string,
  { subagents, executable }: Wiring,
  more: string[] = [],
): Record<string, string[]> =>
  Object.fromEntries(
    subagents.flatMap((subagent) => {
      const server = serverOf(subagent, harness, executable);
      return server ? [[subagent.name, [server.command, ...server.args, ...more]]] : [];
    }),
  );

/** In whatever encoding a person has saved it. */
const savedAt = (path: string): string | undefined => readBytes(path)?.toString();

/** With no text, the file is removed. What is in the way is left alone, since all else works without it. */
function planFile(plan: Required<Plan>, folder: string, path: string, after?: string, force = false): void {
  const before = savedAt(path);
  const author = before === undefined ? "install" : authorOf(before);
  const depth = relative(folder, path).split("/").length;
  const steps = [path, dirname(path), dirname(dirname(path))].slice(0, depth);
  const link =
    before === undefined && steps.find((step) => lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink());
  const changes = [`${after ? "write" : "remove"} the ${path.endsWith("/SKILL.md") ? "skill" : "subagent"}`];
  if (author === "install" && (!link || force))
    plan.edits.push({ path, before, after, changes, ownsFolders: depth - 1 });
  else if (!after) plan.kept.push(...(author === "both" ? [`${path} stays, since you have edited it.`] : []));
  else if (link) plan.notes.push(`${path} was not written, since ${link} is a symbolic link. --force would write it.`);
  else {
    const why = author === "both" ? "you have edited it" : "it is not Rutter's";
    plan.notes.push(`${path} was not written, since ${why}. Move it away and install again to get Rutter's.`);
  }
}

/** Takes out the subagents that are leaving, and writes those of the wiring. */
export function shipment(
  harness: string,
  folder: string,
  form: SubagentForm,
  leaving: Subagent[],
  wiring?: Wiring,
): Shipment {
  const plan: Required<Plan> = { edits: [], notes: [], kept: [] };
  const agentOf = ({ name }: Subagent): string => join(folder, form.file(name));
  const pathsOf = (subagent: Subagent): string[] => [
    agentOf(subagent),
    ...(subagent.skill ? [join(folder, skillFile(subagent.skill.name))] : []),
  ];
  for (const path of leaving.flatMap(pathsOf)) planFile(plan, folder, path);
  if (!wiring) return { ...plan, paths: leaving.flatMap(pathsOf), agents: leaving.map(agentOf) };
  const write = (path: string, text: string): void => planFile(plan, folder, path, signed(text), wiring.force);
  for (const subagent of wiring.subagents) {
    const chosen = /^model *[:=] *"?([^\s"]+)/m.exec(savedAt(agentOf(subagent)) ?? "")?.[1];
    const model = (subagent.server && wiring.model) ?? chosen;
    write(agentOf(subagent), form.text(subagent, model, serverOf(subagent, harness, wiring.executable)));
    if (!subagent.skill) continue;
    const { name, description, instructions } = subagent.skill;
    const body = [instructions, form.skillNote].filter(Boolean).join("\n\n");
    write(join(folder, skillFile(name)), document({ name, description }, body));
  }
  return { ...plan, paths: wiring.subagents.flatMap(pathsOf), agents: wiring.subagents.map(agentOf) };
}
