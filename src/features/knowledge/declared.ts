import { join } from "node:path";
import { patch } from "@decimalturn/toml-patch";
import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { readText, writeAtomically } from "../../core/base/files.ts";
import { userConfigDir } from "../../core/base/user-dirs.ts";
import { TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { settingItem } from "../../core/project/config.ts";
import { PROJECT_CONFIG } from "../../core/project/config-files.ts";
import { grantTrust } from "../../core/project/trust.ts";
import type { Corpus } from "./corpora.ts";
import { type Definition, DefinitionSchema, liesOutside, NameSchema } from "./definition.ts";

type Tables = { knowledge?: Record<string, Record<string, unknown>> };

/** Changes a declared corpus in the project's config, and keeps the file's comments and layout. */
export function replaceDeclared({ project, actor }: Context, old: Corpus, next: Corpus | undefined): void {
  const path = join(project.root, PROJECT_CONFIG);
  const text = readText(path, { keepBom: true }) ?? "";
  const tables = Bun.TOML.parse(text) as Tables;
  const entries = Object.entries(tables.knowledge ?? {});
  const at = entries.findLastIndex(([key]) => v.parse(NameSchema, key) === old.name);
  const [key, table] = entries[at] ?? [];
  if (!key || !Bun.deepEquals(v.parse(DefinitionSchema, table), old.definition)) {
    throw new Failure(
      "declared_elsewhere",
      `"${old.name}" is declared in ${userConfigDir()}/config.toml. Change it there.`,
    );
  }

  const changed = Object.entries(next?.definition ?? {}).filter(
    ([field, value]) => !Bun.deepEquals(value, old.definition[field as keyof Definition]),
  );
  const nextKey = next?.name === old.name ? key : next?.name;
  entries.splice(
    at,
    1,
    ...(nextKey ? [[nextKey, { ...table, ...Object.fromEntries(changed) }] as (typeof entries)[0]] : []),
  );
  tables.knowledge = Object.fromEntries(entries);
  if (entries.length === 0) delete tables.knowledge;
  const patched = patch(text, tables);
  const written = Bun.TOML.parse(patched) as Tables;
  if (!Bun.deepEquals(written, tables)) {
    throw new Failure(
      "config_not_changed",
      `${PROJECT_CONFIG} cannot be changed safely as it is laid out. Edit it by hand.`,
    );
  }
  writeAtomically(path, patched);
  if (nextKey && next && liesOutside(next.definition.path) && actor === TERMINAL_ACTOR) {
    grantTrust(project, [settingItem("knowledge", nextKey, written.knowledge?.[nextKey])]);
  }
}
