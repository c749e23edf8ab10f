import * as v from "valibot";
import { Failure, messageOf } from "../base/failure.ts";
import { readText } from "../base/files.ts";
import { configPaths, PROJECT_CONFIG } from "./config-files.ts";
import type { Project } from "./project.ts";
import { parseToml, placeOf, problemIn, type Table, type TomlFile } from "./toml.ts";
import { isTrusted, type TrustItem } from "./trust.ts";

/** All of them, so that a feature which reads only its own can still tell a mistyped heading. */
const SECTION_NAMES = [
  "embedding",
  "service",
  "backup",
  "mcp",
  "memory",
  "knowledge",
  "guard",
  "checkpoints",
  "guardrails",
  "breadcrumbs",
  "packs",
  "policy",
  "scan",
  "checks",
  "claims",
  "tasks",
  "worktree",
] as const;

/** Where a file's text comes from: the disk, a commit, or an earlier copy. */
export type Reader = (path: string) => string | undefined;

/** One `[section]` of config.toml, defined by the code that uses it. Every key has a default. */
export interface Section<Settings = unknown> {
  name: (typeof SECTION_NAMES)[number];
  schema: v.GenericSchema<unknown, Settings>;
  /** Whether a project's file may set a key only after `rutter trust`, given the user's settings with and without it. */
  needsTrust?(withIt: Settings, withoutIt: Settings): boolean;
}

/** What is wrong with a project's own files, and what in them waits for trust. */
export interface Review {
  problems: string[];
  untrusted: TrustItem[];
}

interface Layer extends TomlFile {
  isProject: boolean;
  tables: Table;
  problem?: string;
}

interface Merged extends Review {
  values: Table;
  /** The layer that each key comes from. */
  origins: Map<string, Layer>;
}

function readLayer(path: string, isProject: boolean, read: Reader): Layer {
  try {
    const text = read(path) ?? "";
    return { path, text, isProject, tables: parseToml({ path, text }) };
  } catch (error) {
    const problem = error instanceof Failure ? error.message : `${path} cannot be read: ${messageOf(error)}.`;
    return { path, text: "", isProject, tables: {}, problem };
  }
}

export const settingItem = (section: string, key: string, value: unknown): TrustItem => ({
  name: `${section}.${key} in ${PROJECT_CONFIG}`,
  value: JSON.stringify(value),
});

/** The user's settings with the project's laid over them, key by key. */
export class Config {
  private readonly layers: Layer[];

  constructor(
    private readonly project: Project,
    read: Reader = readText,
  ) {
    this.layers = configPaths(project.root).map((path, at) => readLayer(path, at > 0, read));
  }

  /** Leaves out what is broken or untrusted, so that hooks carry on. `review` is what reports it. */
  read<Settings>(section: Section<Settings>): Settings {
    return v.parse(section.schema, this.merge(section).values);
  }

  /** Each key's value, with the file that sets it. */
  entries<Value>(
    section: Section<Record<string, Value>>,
  ): { key: string; value: Value; file: TomlFile; isProject: boolean }[] {
    const { values, origins } = this.merge(section);
    const parsed = v.parse(section.schema, values);
    return [...origins].map(([key, file]) => ({ key, value: parsed[key] as Value, file, isProject: file.isProject }));
  }

  review(sections: Section[]): Review {
    const known: readonly string[] = SECTION_NAMES;
    const merged = sections.map((section) => this.merge(section));
    const fileProblems = this.layers.flatMap(({ path, text, tables, problem }) => [
      ...(problem ? [problem] : []),
      ...Object.keys(tables)
        .filter((name) => !known.includes(name))
        .map(
          (name) => `${placeOf({ path, text }, [name])}: "${name}" is not known. The sections are ${known.join(", ")}.`,
        ),
    ]);
    return {
      problems: [...fileProblems, ...merged.flatMap(({ problems }) => problems)],
      untrusted: merged.flatMap(({ untrusted }) => untrusted),
    };
  }

  private merge(section: Section): Merged {
    const result: Merged = { values: {}, origins: new Map(), problems: [], untrusted: [] };
    for (const layer of this.layers) {
      const { isProject, tables } = layer;
      const table = tables[section.name] ?? {};
      if (typeof table !== "object" || Array.isArray(table)) {
        result.problems.push(`${placeOf(layer, [section.name])}: ${section.name} must be a [${section.name}] section.`);
        continue;
      }
      const beneath = { ...result.values };
      for (const [key, value] of Object.entries(table)) {
        const { issues, output } = v.safeParse(section.schema, { ...beneath, [key]: value }, { abortPipeEarly: true });
        const item = settingItem(section.name, key, value);
        if (issues) result.problems.push(problemIn(layer, [section.name], issues));
        else if (
          isProject &&
          section.needsTrust?.(output, v.parse(section.schema, beneath)) &&
          !isTrusted(this.project, item)
        ) {
          result.untrusted.push(item);
        } else if (!(key in beneath && Bun.deepEquals(output, v.parse(section.schema, beneath)))) {
          result.values[key] = value;
          result.origins.set(key, layer);
        }
      }
    }
    return result;
  }
}
