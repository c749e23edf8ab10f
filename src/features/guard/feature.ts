import { approve, showLog } from "./commands.ts";
import { showMasked } from "./masked.ts";
import { PACKS } from "./packs/index.ts";
import type { GuardSettings } from "./rule.ts";
import { levelOf } from "./rule.ts";
import { showStats } from "./stats.ts";

export { showLog } from "./commands.ts";
export { DECISION_MEANINGS } from "./meanings.ts";
export { overviewOf } from "./overview.ts";
export { showStats } from "./stats.ts";

export const operations = [showLog, showStats, showMasked, approve];

/** The names of the rules that are on. */
export const activeRules = (settings: GuardSettings): string[] =>
  PACKS.flatMap((pack) => pack.rules.flatMap((rule) => (levelOf(pack, rule, settings) === "off" ? [] : rule.name)));
