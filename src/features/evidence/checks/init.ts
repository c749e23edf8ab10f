import * as v from "valibot";
import { TERMINAL_ACTOR } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { appendToConfig, tomlTable } from "../../../core/project/config-writing.ts";
import { grantTrust } from "../../../core/project/trust.ts";
import { CHECKS_SECTION, CheckSchema } from "../settings.ts";
import { soundConfig, trustItemOf, Workspace } from "./workspace.ts";

export interface Initialised {
  added: { name: string; run: string; dir: string }[];
  /** How many the config has already. */
  kept: number;
  path: string | null;
}

/** Adds the checks that are found and that the config lacks. */
export async function initChecks(context: Context, isPreview: boolean): Promise<Initialised> {
  const { project, actor } = context;
  const present = soundConfig(project).read(CHECKS_SECTION);
  const found = (await Workspace.of(context))
    .detected()
    .checks.map(({ name, ...fields }) => ({ name, fields, settings: v.parse(CheckSchema, fields) }));
  const isThere = ({ name, settings }: (typeof found)[number]): boolean =>
    Object.hasOwn(present, name) ||
    Object.values(present).some(({ run, dir }) => run === settings.run && dir === settings.dir);
  const fresh = found.filter((check) => !isThere(check));
  const result = {
    added: fresh.map(({ name, settings }) => ({ name, run: settings.run ?? "", dir: settings.dir })),
    kept: Object.keys(present).length,
    path: null,
  };
  if (isPreview || fresh.length === 0) return result;
  const path = appendToConfig(
    project,
    fresh
      .map(({ name, fields }) => tomlTable(`checks.${/^[\w-]+$/.test(name) ? name : `"${name}"`}`, fields))
      .join("\n"),
  );
  if (actor === TERMINAL_ACTOR)
    grantTrust(
      project,
      fresh.map(({ name, settings }) => trustItemOf(name, settings)),
    );
  return { ...result, path };
}
