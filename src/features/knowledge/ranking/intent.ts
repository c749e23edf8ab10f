// What the wording of an English query says of the kind of answer that it wants.
import type { Role } from "../roles.ts";

export interface Intent {
  /** The kinds of file that it asks for in so many words. */
  roles: Role[];
  /** Up to 1, how much its wording suggests that a document answers it. */
  leansToProse: number;
  /** It describes a change or quotes code, and so may well speak of what is not there yet. */
  isChange: boolean;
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
  add adjust allow also always apply avoid bump catch change clarify clean combine correct deduplicate delete
  deprecate disable disallow dont drop eliminate enable enhance ensure expand expose extend fix guard handle ignore
  implement improve include introduce keep let make mark move narrow never normalize omit only optimise optimize
  preserve prevent reduce refactor reject relax remove rename reorder replace respect restore return revert rework
  rewrite simplify skip stop support suppress switch throw tighten tolerate treat tweak unify update use warn`
  .trim()
  .split(/\s+/);

function describesChange(query: string): boolean {
  const first = /^[a-z']+/i.exec(query)?.[0].toLowerCase().replace("'", "") ?? "";
  const isVerb = [first, first.replace(/[sd]$/, ""), first.replace(/e[sd]$/, "")].some((form) =>
    CHANGE_VERBS.includes(form),
  );
  return isVerb || /^\S+: |^do not |#\d|`|\binstead of\b|\bno longer\b/i.test(query);
}

export function intentOf(query: string): Intent {
  const isChange = describesChange(query);
  const isOpen = OPEN_QUESTION.test(query) && !ABOUT_CODE.test(query);
  return {
    roles: ASKS_FOR.flatMap(([roles, pattern]) => (pattern.test(query) ? roles : [])),
    leansToProse: AS_USER.test(query) ? 1 : isOpen ? 0.7 : isChange ? -0.25 : 0,
    isChange,
  };
}
