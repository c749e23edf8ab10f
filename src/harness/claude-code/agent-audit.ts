// Looks over the project's subagent files.
import { readBytes, statIfThere } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import { distinctCredentials } from "../../core/secrets/credentials.ts";
import type { Finding } from "../harness.ts";
import { TOOLS } from "./names.ts";

const READ_ONLY = /\bread[- ]only\b/i;
const READING_ROLE = /(?:^|[-_ "'])(?:reviewer|researcher|auditor)["']?$/i;

function findingsIn(file: string, text: string): Finding[] {
  // Not by a YAML parser, since Claude Code accepts descriptions that one would refuse.
  const frontMatter = /^\ufeff?---\r?\n([\s\S]*?)\r?\n---/.exec(text)?.[1] ?? "";
  const field = (name: string): string =>
    new RegExp(`^${name}:(.*(?:\\r?\\n[ \\t-].*)*)`, "m").exec(frontMatter)?.[1]?.trim() ?? "";
  const namesIn = (name: string): string[] =>
    field(name)
      .replace(/#.*/g, "")
      .match(/[\w*]+/g) ?? [];
  const hasAll = field("tools") === "" || namesIn("tools").includes("*");
  const writers = TOOLS.write.filter(
    (tool) =>
      (hasAll ? tool === "Edit" || tool === "Write" : namesIn("tools").includes(tool)) &&
      !namesIn("disallowedTools").includes(tool),
  );
  const isReadOnly =
    (READ_ONLY.test(field("description")) || READING_ROLE.test(field("name"))) && field("permissionMode") !== "plan";
  const findings: Finding[] = distinctCredentials(text).map(({ kind, start }) => ({
    level: "fail",
    problem: `${file}:${text.slice(0, start).split("\n").length} seems to hold a credential (${kind}).`,
    fix: "Replace it, and pass the new one through the environment.",
  }));
  if (isReadOnly && writers.length > 0)
    findings.push({
      level: "warn",
      problem: `The subagent in ${file} is meant to read, yet has ${writers.join(", ")}.`,
      fix: "List its tools without those.",
    });
  if (!hasAll && !field("tools").includes("mcp__rutter"))
    findings.push({
      level: "warn",
      problem: `The subagent in ${file} lists its tools without Rutter's.`,
      fix: "Add mcp__rutter to its tools, if it should use the memory.",
    });
  return findings;
}

export function auditAgents({ root }: Project): Finding[] {
  const folder = `${root}/.claude/agents`;
  const files = statIfThere(folder)?.isDirectory() ? [...new Bun.Glob("**/*.md").scanSync(folder)] : [];
  return files
    .sort()
    .flatMap((file) => findingsIn(`.claude/agents/${file}`, String(readBytes(`${folder}/${file}`) ?? "")));
}
