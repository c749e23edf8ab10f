import { CREDENTIAL_LITERALS, RISK_LITERALS } from "#literals";
import { Lines } from "../../core/base/lines.ts";
import { LiteralFinder } from "../../core/base/literal-finder.ts";
import { type Literals, mayMatch } from "../../core/base/literals.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { type Spot, spotIn } from "../../core/worktree/introduced.ts";
import { secretRule } from "./exceptions.ts";
import { RISKS } from "./risky-text.ts";
import { secretsIn } from "./secrets.ts";

export interface Sighting extends Spot {
  /** `category/label`. */
  rule: string;
  severity: "high" | "medium";
  title: string;
}

const finder = new LiteralFinder([...CREDENTIAL_LITERALS, ...RISK_LITERALS]);

/** A secret is named by its kind and never quoted. */
export function sightingsIn(text: string): Sighting[] {
  const lowerText = finder.findIn(text.toLowerCase());
  const lines = new Lines(text);
  const found: Sighting[] = [];
  for (const { kind, start, end } of secretsIn(text, lowerText)) {
    const title = `A credential (${kind})`;
    found.push({
      rule: secretRule(kind),
      severity: "high",
      title,
      line: lines.numberAt(start),
      key: text.slice(start, end),
      detail: "",
    });
  }
  const taken = new Set(found.map(({ line }) => line));
  for (const [at, { rule, title, pattern }] of RISKS.entries()) {
    if (!mayMatch(RISK_LITERALS[at] as Literals, lowerText) || text.search(pattern) < 0) continue;
    for (const { 0: match, index } of text.matchAll(pattern)) {
      const line = lines.numberAt(index);
      const [start, end] = lines.spanAt(index);
      const spot = spotIn(text.slice(start, end), index - start, index - start + match.length);
      const severity = rule.startsWith("dangerous") ? "high" : "medium";
      found.push({ rule, severity, title, line, ...spot, detail: taken.has(line) ? "" : redact(match).slice(0, 120) });
    }
  }
  return found.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
