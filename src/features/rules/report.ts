import { EXIT, Failure } from "../../core/base/failure.ts";
import { counted } from "../../core/base/words.ts";
import type { Project } from "../../core/project/project.ts";
import { redact } from "../../core/secrets/redaction.ts";
import type { Breach, Guardrail, Rulebook } from "./model.ts";
import { rulebookFor } from "./rulebook.ts";
import { sentenceOf } from "./wording.ts";

export const EXIT_CODES = {
  passed: EXIT.done,
  refused: EXIT.failed,
  unobserved: EXIT.unobserved,
  needs_person: EXIT.needsPerson,
};

const SHOWN = 20;

export interface Report {
  outcome: keyof typeof EXIT_CODES;
  files: number;
  rules: number;
  findings: {
    rule: string;
    level: Guardrail["level"];
    unchecked: boolean;
    path?: string;
    line?: number;
    detail: string;
    message: string;
  }[];
}

export async function soundRulebook(project: Project, isLooking = false): Promise<Rulebook> {
  const book = rulebookFor({ project, isLooking });
  if (book.problems.length === 0) return book;
  throw new Failure("bad_config", `${book.problems.join("\n")}\nCorrect the config, then try again.`, EXIT.unobserved);
}

export function reportOn(breaches: Breach[], files: number, rules: Guardrail[]): Report {
  const findings = breaches.map(({ rule, unchecked = false, path, line, detail }) => ({
    rule: rule.name,
    level: rule.level,
    unchecked,
    path,
    line,
    detail: redact(detail),
    message: rule.message.trim(),
  }));
  const has = (level: Guardrail["level"], unchecked: boolean): boolean =>
    findings.some((one) => one.level === level && one.unchecked === unchecked);
  const outcome = has("deny", false)
    ? "refused"
    : has("deny", true) || has("ask", true)
      ? "unobserved"
      : has("ask", false)
        ? "needs_person"
        : "passed";
  return {
    outcome,
    files,
    rules: new Set(rules.filter(({ at }) => at.includes("commit")).map(({ name }) => name)).size,
    findings,
  };
}

export function renderFindings({ findings }: Report): string[] {
  return [...Map.groupBy(findings, ({ rule, message }) => `${rule} ${message}`).values()].flatMap((own) => {
    const [{ rule, level, message }] = own as [Report["findings"][number]];
    const isUnchecked = own.every(({ unchecked }) => unchecked);
    return [
      `${isUnchecked ? "unchecked" : level} ${rule}${isUnchecked ? "" : `: ${message}`}`,
      ...own.slice(0, SHOWN).map((finding) => sentenceOf(finding).trimEnd().replace(/^/gm, "    ")),
      ...(own.length > SHOWN ? [`    And ${counted(own.length - SHOWN, "more", "more")}, which --json lists.`] : []),
    ];
  });
}
