import * as v from "valibot";
import { choice } from "../../core/base/issues.ts";
import type { Level } from "../../core/decision/decision.ts";
import { LEVELS } from "../../core/decision/decision.ts";
import type { Section } from "../../core/project/config.ts";
import { PACKS } from "./packs/index.ts";
import { type GuardSettings, isLooser, levelOf } from "./rule.ts";

const LevelSchema = v.optional(choice(LEVELS));
const NAMES = PACKS.flatMap((pack) => [pack, ...pack.rules]).map(({ name }) => name);

/** A pack only ever tightens a built-in rule, and yields to a level that the config gives that rule by name. */
export function tighten(levels: GuardSettings, wanted: Record<string, Level | undefined>): void {
  for (const pack of PACKS) {
    for (const rule of pack.rules) {
      const level = wanted[rule.name];
      if (level && isLooser(levelOf(pack, rule, levels), level)) levels[rule.name] ??= level;
    }
  }
}

export const BUILT_IN_RULES = PACKS.flatMap((pack) => pack.rules.map(({ name }) => name));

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
