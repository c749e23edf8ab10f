import { STOP_WORDS } from "../../../core/retrieval/stop-words.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { Role } from "../roles.ts";
import { definitionTerm } from "../wording.ts";
import { Phrase } from "./phrase.ts";

const NAME_LIMIT = 8;
const ABOUT_NAMES = "defined definition declared declaration implemented implementation def function class method type";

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

const CHANGE_VERBS =
  `add adjust allow also always apply avoid bump catch change clarify clean combine correct deduplicate delete
  deprecate disable disallow dont drop eliminate enable enhance ensure expand expose extend fix guard implement
  improve include introduce keep let make mark move never omit only optimise optimize preserve prevent reduce refactor
  reject relax remove rename reorder replace respect restore return revert rework rewrite simplify skip stop support
  suppress switch throw tighten tolerate treat tweak unify update use warn`.split(/\s+/);

function describesChange(query: string): boolean {
  const first = /^[a-z']+/i.exec(query)?.[0].toLowerCase().replace("'", "") ?? "";
  const isVerb = [first, first.replace(/[sd]$/, ""), first.replace(/e[sd]$/, "")].some((form) =>
    CHANGE_VERBS.includes(form),
  );
  return isVerb || /^\S+: |^do not |#\d|\binstead of\b|\bno longer\b/i.test(query);
}

interface Name {
  own: string;
  /** The class, module or package that was named before it. */
  qualifier: string | undefined;
}

function phrasesOf(query: string): Phrase[] {
  const quoted = /(?<!\S)["“]([^"“”]{2,})["”](?![^\s?.,])/.exec(query);
  const whole = quoted?.[0] === query ? [] : [new Phrase(query.replace(/^`|`$|\(\)$/g, "") || query, false)];
  // Long pasted text has quotation marks of its own.
  return quoted?.[1]?.trim() && query.length - quoted[0].length <= 40 ? [...whole, new Phrase(quoted[1], true)] : whole;
}

function closeness({ own, qualifier }: Name, defines: string[], path: string): number {
  const isSpeltSo = (name: string): number =>
    defines.includes(name) ? 1 : defines.map(definitionTerm).includes(definitionTerm(name)) ? 0.6 : 0;
  const members = defines.filter((name) => name.endsWith(`.${own}`)).length;
  // `Context` is a type before it is some other type's field.
  if (!qualifier)
    return isSpeltSo(own) * (members > 0 && members === defines.filter((name) => name === own).length ? 0.95 : 1);
  const isInModule = path.split(/[/.]/).includes(qualifier) && members === 0;
  return Math.max(isSpeltSo(`${qualifier}.${own}`) ** 0.5, isSpeltSo(own) * (isInModule ? 0.9 : 0.4));
}

/** What a query asks for beyond its words: a phrase as it stands, the definition of a name, or a file. */
export class Wanted {
  readonly phrases: Phrase[];
  readonly file: string | undefined;
  private readonly names: Name[];
  /** It asks for one name and nothing else, and that is no ordinary word. */
  readonly isOnlyName: boolean;
  /** The kinds of file that it asks for in so many words. */
  readonly roles: Role[];
  /** Up to 1, how much its wording suggests that a document answers it. */
  readonly leansToProse: number;
  /** It describes a change, and so may well speak of what is not there yet. */
  readonly isChange: boolean;

  constructor(query: string) {
    this.phrases = phrasesOf(query);
    this.roles = ASKS_FOR.flatMap(([roles, pattern]) => (pattern.test(query) ? roles : []));
    this.isChange = describesChange(query);
    this.leansToProse = AS_USER.test(query)
      ? 1
      : OPEN_QUESTION.test(query) && !ABOUT_CODE.test(query)
        ? 0.7
        : this.isChange
          ? -0.25
          : 0;
    this.file = /^\S*\.\w+$/.test(query) ? `/${query.replace(/^\.?\//, "")}` : undefined;
    const subjects = (query.match(/[A-Za-z_$][\w$]*(?:(?:\.|::|#)[A-Za-z_$][\w$]*)*/g) ?? []).filter(
      (word, _, all) => all.length === 1 || !(STOP_WORDS.has(word.toLowerCase()) || isAmong(word, ABOUT_NAMES)),
    );
    this.isOnlyName = subjects.length === 1 && /\(|defin|declar|[^a-z]/.test(query.replace(/[ ?"]/g, ""));
    this.names = subjects
      .filter((word) => subjects.length === 1 || /_|[a-z][A-Z]|\w[.:#]/.test(word))
      .slice(0, NAME_LIMIT)
      .map((word) => word.split(/\.|::|#/).reverse())
      .map(([own = "", qualifier]) => ({ own, qualifier }));
  }

  /** The terms under which the index keeps what is asked for by name. */
  get nameTerms(): string[] {
    const names = this.names.flatMap(({ own, qualifier }) => (qualifier ? [own, qualifier + own] : own));
    return [...names, ...(this.file ? this.file.split("/").slice(-1) : [])].map(definitionTerm);
  }

  /** 1 where a chunk defines what is asked for, and less where that is spelt otherwise or belongs to something else. */
  definedBy(defines: string[], path: string): number {
    return Math.max(0, ...this.names.map((name) => closeness(name, defines, path)));
  }
}
