import * as v from "valibot";
import { Config, type Section } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import { PACKS } from "./packs/index.ts";
import { isLooser, LEVELS, type Level, type Pack, type Rule } from "./rule.ts";

/** `shadow`, and a level for any pack or rule by its name. */
export type GuardSettings = Record<string, Level | boolean | undefined>;

/** A pack's level does not switch on the rules in it that are off by default. */
export function levelOf(pack: Pack, rule: Rule, settings: GuardSettings): Level {
  return (settings[rule.name] ?? (rule.level === "off" ? "off" : (settings[pack.name] ?? rule.level))) as Level;
}

const LevelSchema = v.optional(v.pipe(v.string(), v.toLowerCase(), v.picklist(LEVELS)));
const NAMES = PACKS.flatMap((pack) => [pack, ...pack.rules]).map(({ name }) => name);

export const GUARD_SECTION: Section<GuardSettings> = {
  name: "guard",
  schema: v.strictObject({
    shadow: v.optional(v.boolean(), false),
    ...Object.fromEntries(NAMES.map((name) => [name, LevelSchema])),
  }),
  needsTrust: (withIt, withoutIt) =>
    (withIt.shadow === true && !withoutIt.shadow) ||
    PACKS.some((pack) =>
      pack.rules.some((rule) => isLooser(levelOf(pack, rule, withIt), levelOf(pack, rule, withoutIt))),
    ),
};

export const guardSettings = (project: Project): GuardSettings => new Config(project).read(GUARD_SECTION);
