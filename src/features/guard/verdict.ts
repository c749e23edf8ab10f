import { inert } from "../../core/operation/frame.ts";
import { redact } from "../../core/secrets/credentials.ts";
import { commentsIn } from "../../core/shell/syntax.ts";
import { listed } from "../../core/shell/wording.ts";
import type { Breach } from "../rules/model.ts";
import { rulingsOf } from "../rules/wording.ts";
import type { Hit } from "./judge.ts";
import { type GuardSettings, isLooser, levelOf, type Ruling, type Subject } from "./rule.ts";

export interface Verdict {
  /** `pass` leaves the call to the harness's own permissions. */
  decision: Ruling["level"] | "pass";
  shadow: boolean;
  /** Strictest first. */
  rulings: Ruling[];
  /** For whoever is stopped. */
  reason: string;
  /** For the agent, when the call goes ahead. */
  note: string;
}

const MARKER = "RUTTER-FORCE";
const STRICTEST_FIRST: Ruling["level"][] = ["deny", "ask", "overridden", "warn"];

/** Only a real comment counts: not one in quotes or in a heredoc, and not the `<…>` of the instructions. */
function overrideIn(command: string): "valid" | "malformed" | undefined {
  const comments = command.toUpperCase().includes(MARKER)
    ? commentsIn(command).filter((text) => text.toUpperCase().includes(MARKER))
    : [];
  const wordsOf = (comment: string): number =>
    /#RUTTER-FORCE[ \t]+#Reason:(.*)/
      .exec(comment)?.[1]
      ?.replace(/<[^>]*>/g, " ")
      .match(/\S*[\p{L}\p{N}]\S*/gu)?.length ?? 0;
  return comments.length === 0 ? undefined : comments.some((comment) => wordsOf(comment) >= 2) ? "valid" : "malformed";
}

export function verdictOn(subject: Subject, hits: Hit[], breaches: Breach[], settings: GuardSettings): Verdict {
  const override = subject.incomplete ? undefined : overrideIn(subject.command);
  const rulings = hits
    .flatMap(({ pack, rule, unchecked, what, advice, paths = [] }): Ruling[] => {
      const set = levelOf(pack, rule, settings);
      if (set === "off") return [];
      const level = unchecked && isLooser("ask", set) ? "ask" : set;
      const ruling: Ruling = { pack: pack.name, rule: rule.name, level, what, advice, paths };
      if (pack.name !== "edits" || !override) return [ruling];
      return [
        override === "valid"
          ? { ...ruling, level: "overridden" }
          : { ...ruling, what: `${what} Its override comment is not in the form below.` },
      ];
    })
    .concat(rulingsOf(breaches))
    .sort((a, b) => STRICTEST_FIRST.indexOf(a.level) - STRICTEST_FIRST.indexOf(b.level));

  const lineOf = ({ level, rule, what, advice, paths }: Ruling): string =>
    level === "overridden"
      ? `Rutter: override noted. When the command has run, read ${listed(paths, subject.surroundings) || "the files that it wrote"} again, and check every change.`
      : `Rutter (${rule}): ${what} ${advice}`;
  const linesAt = (...levels: Ruling["level"][]): string =>
    inert(
      rulings
        .filter(({ level }) => levels.includes(level))
        .map(lineOf)
        .join("\n"),
    );
  return {
    decision: rulings[0]?.level ?? "pass",
    shadow: settings.shadow === true,
    rulings,
    // A command that a message quotes may hold a credential.
    reason: redact(linesAt("deny", "ask")),
    note: redact(linesAt("overridden", "warn")),
  };
}
