// What a decision record's status means.
import { paragraphsOf } from "./gist.ts";

export type Standing = "current" | "partly superseded" | "superseded" | "not in force" | "unknown";

const SUPERSEDED =
  "super[sc]ee?ded|replaced|overridden|obsoleted by|ersetzt|abgelöst|remplacé|reemplazad|sustituid|substituíd|замен[её]н|置き?換え|取代";
const PARTLY = /\b(?:part(?:ly|ial|ially|s? of)|in part|only|aspects?|clauses?|sections?)\b|§/i;
const REPLACED_BY =
  /(?<!not |be |if |when )(?:super[sc]ee?ded(?: \w+){0,3}?|^\W*(?:overridden|replaced|obsoleted)) by/i;

/** The starts of words, in the order that they are tried at one place. */
const WORDS: [Standing, string][] = [
  ["superseded", SUPERSEDED],
  [
    "not in force",
    `not (?:yet )?(?:accepted|approved|adopted|decided)|propos|draft|pending|review|rfc|tbd|wip|open|on.hold|deferred|postponed|discussion|undecided|
     reject|declined|withdrawn|abandoned|cancel|deprecated|obsolete|outdated|retired|reverted|revoked|archived|inactive|
     vorgeschlagen|entwurf|abgelehnt|verworfen|veraltet|rejet|déprécié|brouillon|propuest|rechazad|obsolet|rejeitad|предложен|отклон|устарел|черновик|
     提案|却下|廃止|非推奨|提议|草案|拒绝|废弃`,
  ],
  [
    "current",
    `accept|approved|adopted|active|agreed|decided|implemented|final|done|amended|current|
     akzeptiert|angenommen|aceptad|aceit|aprovad|принят|承認|採用|接受|采纳`,
  ],
];
const ANY_WORD = new RegExp(
  `(?<![a-z])(?:${WORDS.map(([, words]) => `(${words.replace(/\n\s*/g, "")})`).join("|")})`,
  "i",
);
/** A status and little else, unlike "Open questions remain". */
const STANDS_ALONE = /^\P{L}*(?:in |under |now )?\p{L}+(?:[ -]hold)?(?:\s*$|\s*[^\p{L}\s]| (?:by|on|in|as of)\b)/iu;

/** Splits a status where its successor's name follows. */
export const SUPERSEDED_BY = new RegExp(`(?:${SUPERSEDED})`, "i");

export const isPartial = (text: string): boolean => PARTLY.test(text);

/** A status may be a history or a list to tick, so the last line that is one counts. That line is returned too. */
export function standingOf(status: string): [Standing, said: string] {
  const lines = paragraphsOf(status.replace(/^\s*[-*] \[ \].*/gm, "").replaceAll("\n", "\n\n"));
  const says = (line: string): Standing | undefined =>
    WORDS[ANY_WORD.exec(line)?.slice(1).findIndex(Boolean) ?? -1]?.[0];
  const replaced = lines.find((line) => REPLACED_BY.test(line));
  const said = replaced ?? lines.findLast((line) => says(STANDS_ALONE.exec(line)?.[0] ?? "")) ?? lines[0];
  if (!said) return ["current", ""];
  const standing = replaced ? "superseded" : (says(said) ?? "unknown");
  // What follows the successor's name is its title, or why.
  return [
    standing === "superseded" && isPartial(said.replace(/ by .*?\d[.:] .*/, "")) ? "partly superseded" : standing,
    said,
  ];
}
