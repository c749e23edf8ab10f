import { Lines } from "../../base/lines.ts";
import { mayMatch, type Needles } from "../../base/needles.ts";
import { findCredentials, redact } from "../../secrets/credentials.ts";
import { keyOf, type Spot } from "../rules/checks/introduced.ts";
import { riskNeedles } from "./risk-needles.ts" with { type: "macro" };
import { RISKS } from "./risky-text.ts";

export interface Sighting extends Spot {
  /** `category/label`. */
  rule: string;
  severity: "high" | "medium";
  title: string;
}

const NEEDLES = riskNeedles();

/** A secret is named by its kind and never quoted. */
export function sightingsIn(text: string): Sighting[] {
  const lowerText = text.toLowerCase();
  const lines = new Lines(text);
  const found: Sighting[] = [];
  const taken = new Map<number, [number, number][]>();
  for (const { kind, start, end } of findCredentials(text, lowerText)) {
    const line = lines.numberAt(start);
    const spans = taken.getOrInsert(line, []);
    // One secret can be of several kinds, and the first is the most exact.
    if (spans.length > 100 || spans.some(([from, to]) => start < to && from < end)) continue;
    spans.push([start, end]);
    const rule = `secret/${kind.toLowerCase().replaceAll(" ", "_")}`;
    found.push({
      rule,
      severity: "high",
      title: `A credential (${kind})`,
      line,
      key: text.slice(start, end),
      detail: "",
    });
  }
  for (const [at, { rule, title, pattern }] of RISKS.entries()) {
    if (!mayMatch(NEEDLES[at] as Needles, lowerText)) continue;
    for (const { 0: match, index } of text.matchAll(pattern)) {
      const line = lines.numberAt(index);
      const [start, end] = lines.spanAt(index);
      const key = keyOf(text.slice(start, end), index - start, index - start + match.length);
      const severity = rule.startsWith("dangerous") ? "high" : "medium";
      found.push({ rule, severity, title, line, key, detail: taken.has(line) ? "" : redact(match).slice(0, 120) });
    }
  }
  return found.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
