import { messageOf } from "../../core/base/failure.ts";
import { PACKS } from "./packs/index.ts";
import { ASK_THE_USER, type Finding, type Pack, type Rule, type Subject } from "./rule.ts";

export interface Hit extends Finding {
  pack: Pack;
  rule: Rule;
  /** The rule could not look, so at most it asks. */
  unchecked?: boolean;
}

/** What every rule finds, whatever its level: the config is read only when there is something to decide. */
export function hitsOn(subject: Subject): Hit[] {
  const hits: Hit[] = [];
  for (const pack of PACKS) {
    for (const rule of pack.rules) {
      try {
        const finding = rule.judge(subject);
        if (finding) hits.push({ ...finding, pack, rule });
      } catch (error) {
        const why = messageOf(error).split("\n")[0]?.slice(0, 200);
        hits.push({
          pack,
          rule,
          unchecked: true,
          what: `The guard could not check whether this loses work (${why}).`,
          advice: ASK_THE_USER,
        });
      }
    }
  }
  return hits;
}
