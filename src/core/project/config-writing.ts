import { Failure } from "../base/failure.ts";
import { readText, writeAtomically } from "../base/files.ts";
import { PROJECT_CONFIG } from "./config-files.ts";
import type { Project } from "./project.ts";
import { parseToml } from "./toml.ts";

/** Keeps all that is there, and the file's own line ends. */
export function appendToConfig({ root }: Project, toml: string, opening = ""): string {
  const path = `${root}/${PROJECT_CONFIG}`;
  const before = readText(path, { keepBom: true }) ?? opening;
  const eol = before.includes("\r\n") ? "\r\n" : "\n";
  const text = before + `${before === "" ? "" : before.endsWith("\n") ? "\n" : "\n\n"}${toml}`.replaceAll("\n", eol);
  try {
    parseToml({ path, text });
  } catch {
    throw new Failure("bad_config", `${path} already has an entry of that name. Nothing was changed.`);
  }
  writeAtomically(path, text);
  return path;
}

export function tomlTable(heading: string, fields: Record<string, unknown>): string {
  const value = (item: unknown): string =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? `{ ${Object.entries(item)
          .map(([key, one]) => `${JSON.stringify(key)} = ${value(one)}`)
          .join(", ")} }`
      : Array.isArray(item)
        ? `[${item.map(value).join(", ")}]`
        : JSON.stringify(item).replaceAll("\x7f", "");
  return `[${heading}]\n${Object.entries(fields)
    .flatMap(([key, item]) => (item === undefined ? [] : `${key} = ${value(item)}\n`))
    .join("")}`;
}
