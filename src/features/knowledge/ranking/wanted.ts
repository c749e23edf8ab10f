import { STOP_WORDS } from "../../../core/retrieval/stop-words.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { definitionTerm } from "../wording.ts";
import { type Intent, intentOf } from "./intent.ts";
import { Phrase } from "./phrase.ts";

const NAME_LIMIT = 8;
const ABOUT_NAMES = "defined definition declared declaration implemented implementation def function class method type";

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
  readonly intent: Intent;

  constructor(query: string) {
    this.phrases = phrasesOf(query);
    this.intent = intentOf(query);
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
