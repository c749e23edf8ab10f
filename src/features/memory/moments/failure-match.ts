import { cutsFor } from "../../../core/retrieval/calibration.ts";
import { EVERYDAY_STEMS } from "../../../core/retrieval/stop-words.ts";
import { isIdentifier, termsOf } from "../../../core/retrieval/terms.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { Recalled, Recollection } from "../recall.ts";
import { liveAmong } from "../recall.ts";
import { EVERYDAY } from "./error-lines.ts";

export const SHOWN_AT_MOST = 2;
/** All in log-odds. A lesson's content costs more than a gist, and nobody asked, so the cut is higher than a prompt's. */
const OVER_A_PROMPT = 0.8;
const BEHIND_AT_MOST = 1.5;
/** Over that cut: where two words in a row are echo enough, and where an everyday error may match. */
const LIKELY_FROM = 1;
const SURE_FROM = 2;

const FRAMING = "bash sh zsh error err fatal line make npm";

/** The command on one line, then the lines of its error. */
export function failureQuery(command: string, lines: string[]): string {
  const typed = command
    .slice(0, 1000)
    .replace(/^cd \S+ && /, "")
    .replace(/\s+/g, " ")
    .slice(0, 200);
  return [typed, ...lines].join("\n").toWellFormed();
}

const plainTerms = (text: string): string[] => termsOf(text).filter((term) => !isIdentifier(term));

/** The runs of words that a line of output shares with a lesson. */
function sharedRuns(line: string, lesson: string): string[][] {
  const terms = plainTerms(line);
  return terms.map((_, start) => {
    let end = start;
    while (end < terms.length && lesson.includes(` ${terms.slice(start, end + 1).join(" ")} `)) end++;
    return terms.slice(start, end);
  });
}

interface Match {
  score: number;
  text: string;
}

/**
 * Undefined for a lesson to show. A lesson about the same tool scores well on the command alone, so it must also
 * echo the output. An everyday error is the same everywhere, so there it must echo what is particular to this one.
 */
function whyNotForFailure(query: string, { score, text }: Match, cut: number): string | undefined {
  const [command = "", ...output] = query.split("\n");
  // Output that repeats the command, or says only what all output says, tells nothing.
  const typed = plainTerms(command);
  const isTelling = (run: string[]): boolean => run.some((term) => !typed.includes(term) && !EVERYDAY_STEMS.has(term));
  const lesson = ` ${plainTerms(text).join(" ")} `;
  const runsIn = (lines: string[]): string[][] => lines.flatMap((line) => sharedRuns(line, lesson)).filter(isTelling);
  const longest = Math.max(0, ...runsIn(output).map((run) => run.length));
  const everyday = output.filter((line) => EVERYDAY.test(line));
  if (score < cut) return `It is under the cut of ${cut.toFixed(1)}.`;
  if (everyday.length > 0) {
    const stock = everyday.flatMap((line) => plainTerms(EVERYDAY.exec(line)?.[0] ?? ""));
    const isParticular = (run: string[]): boolean =>
      run.length > 2 && run.some((term) => !stock.includes(term) && !isAmong(term, FRAMING));
    const isQuoted = longest > 4 || runsIn(everyday).some(isParticular);
    return isQuoted && score >= cut + SURE_FROM
      ? undefined
      : "This is an everyday error, and the lesson does not quote it.";
  }
  return longest > 2 || (longest === 2 && score >= cut + LIKELY_FROM)
    ? undefined
    : "It shares too little of its wording with the error.";
}

/** Each live hit that could be shown, with why it is not, if it is not. */
export function judgedForFailure(query: string, recollection: Recollection): Map<Recalled, string | undefined> {
  const live = liveAmong(recollection);
  const cut = cutsFor(live, recollection.calibration, recollection.passages).first + OVER_A_PROMPT;
  const contenders = live
    .slice(0, SHOWN_AT_MOST)
    .filter(({ score }) => score >= (live[0]?.score ?? 0) - BEHIND_AT_MOST);
  return new Map(
    contenders.map((hit) => {
      // A replacement is found by the words of what it replaced.
      const found = recollection.found.filter(({ owner }) => owner === hit.owner);
      const text = found
        .flatMap(({ memory }) => recollection.view.get(memory.id) ?? [])
        .map(({ gist, content }) => `${gist}\n${content}`);
      return [hit, whyNotForFailure(query, { score: hit.score, text: text.join("\n") }, cut)];
    }),
  );
}

export const chosenForFailure = (query: string, recollection: Recollection): Recalled[] =>
  [...judgedForFailure(query, recollection)].flatMap(([hit, whyNot]) => (whyNot ? [] : hit));
