// Reads every rule that the user's and the project's files declare.

import { dirname } from "node:path";
import { Failure, messageOf } from "../../core/base/failure.ts";
import { Config, type Reader } from "../../core/project/config.ts";
import type { Project } from "../../core/project/project.ts";
import { placeOf, type TomlFile } from "../../core/project/toml.ts";
import type { GuardSettings } from "../guard/index.ts";
import { loadSettings } from "../guard/index.ts";
import { type Excepted, loadSettings as loadScanSettings } from "../scan/index.ts";
import {
  BREADCRUMBS_SECTION,
  GUARDRAILS_SECTION,
  PACKS_SECTION,
  POLICY_SECTION,
  type Policy,
  RULE_SECTIONS,
} from "./format.ts";
import { type Bound, type Declared, type Expansion, expand } from "./packs.ts";
import { STOCK_PACKS } from "./stock/index.ts";

export interface Declarations extends Pick<Expansion, "guardrails" | "breadcrumbs"> {
  levels: GuardSettings;
  policy: Policy;
  exceptions: Excepted[];
  /** In the config itself, where every command reports them. */
  configProblems: string[];
  packProblems: string[];
}

/** A pack lies beside the config that binds it, so that a clone cannot stand in for one of the user's. */
function packFile({ key, file }: Bound, read: Reader): TomlFile {
  const path = `${dirname(file.path)}/packs/${key}.toml`;
  const text = read(path) ?? (Object.hasOwn(STOCK_PACKS, key) ? undefined : null);
  if (text === undefined) return { path: `the built-in pack ${key}`, text: STOCK_PACKS[key] as string };
  if (text !== null) return { path, text };
  const stock = Object.keys(STOCK_PACKS).join(", ");
  throw new Failure(
    "bad_config",
    `${placeOf(file, ["packs", key])}: there is no pack ${key}. Write ${path}, or choose from: ${stock}.`,
  );
}

function own<Settings>(group: string, entries: (Omit<Bound, "value"> & { value: Settings })[]): Declared<Settings>[] {
  return entries.map(({ key, value, file, isProject }) => ({
    name: key,
    settings: value,
    original: value,
    file,
    keys: [group, key],
    isProject,
  }));
}

const { GUARD_SECTION, tighten } = loadSettings();

export function declarationsOf(project: Project, read: Reader): Declarations {
  const config = new Config(project, read);
  const found: Declarations = {
    guardrails: own("guardrails", config.entries(GUARDRAILS_SECTION)),
    breadcrumbs: own("breadcrumbs", config.entries(BREADCRUMBS_SECTION)),
    levels: config.read(GUARD_SECTION),
    policy: config.read(POLICY_SECTION),
    exceptions: config.read(loadScanSettings().SCAN_SECTION).exceptions,
    configProblems: config.review([GUARD_SECTION, ...RULE_SECTIONS]).problems,
    packProblems: [],
  };
  for (const bound of config.entries(PACKS_SECTION)) {
    try {
      const { guardrails, breadcrumbs, levels } = expand(packFile(bound, read), bound);
      found.guardrails.push(...guardrails);
      found.breadcrumbs.push(...breadcrumbs);
      tighten(found.levels, levels);
    } catch (error) {
      found.packProblems.push(messageOf(error));
    }
  }
  return found;
}
