// Reads TOML, and says on which line a fault is. Only a fault loads the parser that knows about lines.
import type * as v from "valibot";
import { Failure, messageOf } from "../base/failure.ts";
import { describeIssues } from "../base/issues.ts";

export type Table = Record<string, unknown>;

export interface TomlFile {
  path: string;
  text: string;
}

const patcher = (): typeof import("@decimalturn/toml-patch") => require("@decimalturn/toml-patch");

export function parseToml({ path, text }: TomlFile): Table {
  try {
    return Bun.TOML.parse(text) as Table;
  } catch (error) {
    let where = path;
    try {
      patcher().parse(text);
    } catch (located) {
      if (Object(located).line) where = `${path} line ${Object(located).line}`;
    }
    const cause = messageOf(error).replace("TOML Parse error: ", "");
    const fix = /escape/i.test(cause) ? " Put text that has backslashes in 'single quotes'." : "";
    throw new Failure("bad_config", `${where} cannot be read: ${cause}.${fix}`);
  }
}

/** The file, and the line that sets the most of this path of keys. */
export function placeOf({ path, text }: TomlFile, keys: string[]): string {
  let best = { depth: 0, line: 0 };
  const consider = (own: string[], line: number): void => {
    const depth = own.findIndex((key, at) => key !== keys[at]);
    if ((depth < 0 ? own.length : depth) > best.depth) best = { depth: depth < 0 ? own.length : depth, line };
  };
  try {
    for (const block of patcher().parseDocument(text).cst) {
      if (!("key" in block)) continue;
      const head = "item" in block.key ? block.key.item.value : block.key.value;
      consider(head, block.loc.start.line);
      for (const row of "items" in block ? block.items : []) {
        if ("key" in row) consider([...head, ...row.key.value], row.loc.start.line);
      }
    }
  } catch {
    // The two parsers disagree, and the file's name must do.
  }
  return best.line ? `${path} line ${best.line}` : path;
}

/** `under` are the keys of the table that was checked. */
export function problemIn(file: TomlFile, under: string[], issues: readonly v.BaseIssue<unknown>[]): string {
  // A mistyped key has a line, and the key that is missing because of it has none.
  const chief = issues.find(({ expected }) => expected === "never") ?? issues[0];
  const keys = [...under, ...(chief?.path ?? []).map(({ key }) => String(key))];
  const nameField = (field: string): string => [...under, ...(issues[0]?.path ? [field] : [])].join(".");
  return `${placeOf(file, keys)}: ${describeIssues(issues, nameField)}.`;
}
