import { join } from "node:path";
import * as v from "valibot";
import { Failure, messageOf } from "../base/failure.ts";
import { readText } from "../base/files.ts";
import { describeIssues } from "../base/issues.ts";
import { userConfigDir } from "../base/user-dirs.ts";
import type { Project } from "./project.ts";
import { isTrusted, type TrustItem } from "./trust.ts";

export const PROJECT_CONFIG = ".rutter/config.toml";

type Table = Record<string, unknown>;

/** One `[section]` of config.toml, defined by the code that uses it. Every key has a default. */
export interface Section<Settings = unknown> {
  name: string;
  schema: v.GenericSchema<unknown, Settings>;
  /** Whether a project's file may set a key only after `rutter trust`, given the user's settings with and without it. */
  needsTrust?(withIt: Settings, withoutIt: Settings): boolean;
}

/** What is wrong with a project's own files, and what in them waits for trust. */
export interface Review {
  problems: string[];
  untrusted: TrustItem[];
}

interface Layer {
  path: string;
  isProject: boolean;
  tables: Table;
  problem?: string;
}

function readLayer(path: string, isProject: boolean): Layer {
  try {
    const text = readText(path);
    return { path, isProject, tables: text ? (Bun.TOML.parse(text) as Table) : {} };
  } catch (error) {
    const problem = error instanceof Failure ? error.message : `${path} cannot be read: ${messageOf(error)}.`;
    return { path, isProject, tables: {}, problem };
  }
}

export const settingItem = (section: string, key: string, value: unknown): TrustItem => ({
  name: `${section}.${key} in ${PROJECT_CONFIG}`,
  value: JSON.stringify(value),
});

/** The user's settings with the project's laid over them, key by key. */
export class Config {
  private readonly layers: Layer[];

  constructor(private readonly project: Project) {
    this.layers = [
      readLayer(join(userConfigDir(), "config.toml"), false),
      readLayer(join(project.root, PROJECT_CONFIG), true),
    ];
  }

  /** Leaves out what is broken or untrusted, so that hooks carry on. `review` is what reports it. */
  read<Settings>(section: Section<Settings>): Settings {
    return v.parse(section.schema, this.merge(section).values);
  }

  review(sections: Section[]): Review {
    const known = sections.map((section) => section.name);
    const merged = sections.map((section) => this.merge(section));
    const fileProblems = this.layers.flatMap(({ path, tables, problem }) => [
      ...(problem ? [problem] : []),
      ...Object.keys(tables)
        .filter((name) => !known.includes(name))
        .map((name) => `${path}: "${name}" is not known. The sections are ${known.join(", ")}.`),
    ]);
    return {
      problems: [...fileProblems, ...merged.flatMap(({ problems }) => problems)],
      untrusted: merged.flatMap(({ untrusted }) => untrusted),
    };
  }

  private merge(section: Section): Review & { values: Table } {
    const result: Review & { values: Table } = { values: {}, problems: [], untrusted: [] };
    for (const { path, isProject, tables } of this.layers) {
      const table = tables[section.name] ?? {};
      if (typeof table !== "object" || Array.isArray(table)) {
        result.problems.push(`${path}: ${section.name} must be a [${section.name}] section.`);
        continue;
      }
      const beneath = { ...result.values };
      for (const [key, value] of Object.entries(table)) {
        const { issues, output } = v.safeParse(section.schema, { ...beneath, [key]: value });
        const item = settingItem(section.name, key, value);
        if (issues) result.problems.push(`${path}: ${describeIssues(issues, (field) => `${section.name}.${field}`)}.`);
        else if (
          isProject &&
          section.needsTrust?.(output, v.parse(section.schema, beneath)) &&
          !isTrusted(this.project, item)
        ) {
          result.untrusted.push(item);
        } else result.values[key] = value;
      }
    }
    return result;
  }
}
