// What the wording of an English query says of the kind of answer that it wants.
import type { Role } from "../roles.ts";

export interface Intent {
  /** The kinds of file that it asks for in so many words. */
  roles: Role[];
  /** Up to 1, how much its wording suggests that a document answers it. */
  leansToProse: number;
  /** It describes a change or quotes code, and so may well speak of what is not there yet. */
  isChange: boolean;
  /** The verb that a change's description starts with. */
  verb: string | undefined;
  /** The words of the part that it names first, as in `parser: allow tabs`. */
  scope: string[];
}

/** Narrow, since a project's own source may be about tests, examples or documents. */
const ASKS_FOR: [Role[], RegExp][] = [
  [
    ["test"],
    /^(?:\w+ ){0,3}(?:tests?|specs?|test cases?) (?:for|of|that|which|cover\w*|check\w*)\b|\b(?:unit|integration|e2e|regression) tests?\b|\btested\b|^(?:\S+ ){1,2}tests?$/i,
  ],
  [
    ["example", "prose"],
    /\b(?:examples?|samples?|demos?|benchmarks?) (?:of|for|that|using|with|showing)\b|^(?:\S+ ){1,3}(?:examples?|demos?)$/i,
  ],
  [["changelog"], /\bchange ?log\b|\brelease notes\b|\bwhat(?:'s| is| was| has)? (?:changed|new)\b/i],
  [
    ["prose"],
    /\b(?:docs|documentation) (?:for|of|on|about)\b|\b(?:readme|guide|tutorial|faq|getting started|quick ?start)\b|^(?:\S+ ){1,3}(?:docs|documentation)$/i,
  ],
];

/** As one who uses or contributes to a project asks, and not one who reads its code. */
const AS_USER =
  /\b(?:(?:do|can|should|could|would|must|am) (?:i|we|you|one)|my|how to)\b|^(?:why|i)\b|^(?:install|upgrad|migrat|contribut)(?:ing|ation)\b|^setting up\b/i;
const OPEN_QUESTION = /^(?:what|which|when|who|is|are|does|can|how (?:much|many|long|often|fast))\b/i;
const ABOUT_CODE =
  /\b(?:where|implement\w*|defined|code|functions?|class(?:es)?|methods?|modules?|files?|calls?|handles?)\b/i;

const CHANGE_VERBS = `
  accept add adding adjust align allow also always apply avoid better bump catch change check clarify clean clear close
  combine convert correct correctly deduplicate defer delete deprecate detect disable disallow dont drop eliminate
  enable enforce enhance ensure exclude expand explicitly expose extend fix fixing force generalize give guard handle
  hide honor ignore implement improve include inline introduce keep let make mark migrate minor more move narrow never
  normalize omit only optimise optimize override pass preserve prevent propagate properly provide put raise reduce
  refactor reject relax remove removing rename reorder replace require reset resolve respect restore restrict return
  reuse revert rework rewrite send set silence simplify skip specify split stop strip support suppress swap switch throw
  tidy tighten tolerate treat try tweak unify update use warn`
  .trim()
  .split(/\s+/);

function changeVerbOf(query: string): string | undefined {
  const first = /^[a-z']+(?= )/i.exec(query)?.[0].toLowerCase().replace("'", "") ?? "";
  const forms = [first, first.replace(/[sd]$/, ""), first.replace(/e[sd]$/, "")];
  return forms.some((form) => CHANGE_VERBS.includes(form)) ? first : undefined;
}

export function intentOf(query: string): Intent {
  const verb = changeVerbOf(query);
  const scope =
    /^\[?([\w./, -]{2,30})[:\]] /
      .exec(query)?.[1]
      ?.toLowerCase()
      .match(/[a-z]{2,}/g) ?? [];
  const isChange = verb !== undefined || /^\S+: |^\[\S+\] |^do not |#\d|`|\binstead of\b|\bno longer\b/i.test(query);
  const isOpen = OPEN_QUESTION.test(query) && !ABOUT_CODE.test(query);
  return {
    roles: ASKS_FOR.flatMap(([roles, pattern]) => (pattern.test(query) ? roles : [])),
    leansToProse: AS_USER.test(query) ? 1 : isOpen ? 0.7 : isChange ? -0.25 : 0,
    isChange,
    verb,
    scope,
  };
}
