import * as v from "valibot";
import { choice } from "../../core/base/issues.ts";
import type { Section } from "../../core/project/config.ts";
import { PACKS } from "./packs/index.ts";
import { type GuardSettings, isLooser, LEVELS, levelOf } from "./rule.ts";

const LevelSchema = v.optional(choice(LEVELS));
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
