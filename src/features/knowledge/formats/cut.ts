import { startOf } from "../../../core/base/words.ts";
import { estimatedTokens, packed, splitPassages, TOKEN_BUDGET } from "../../../core/retrieval/passages.ts";
import { isBlank, type Outline } from "./outline.ts";

/** About all that the model reads at once, so that most functions stay whole. Prose ranks better in smaller chunks. */
const CODE_BUDGET = 250;
/** A code block stays whole up to this, though the model then reads only its two ends. */
const FENCE_BUDGET = 650;

/** Every chunk under a heading repeats it. */
const HEADING_LIMIT = 200;
const DEPTH_LIMIT = 8;

const budgetOf = ({ definitions }: Outline): number => (definitions ? CODE_BUDGET : TOKEN_BUDGET);

/** Lines of an outline, or part of one long line. */
interface Run {
  first: number;
  last: number;
  cost: number;
  /** For part of a line: where in the line it starts and ends. */
  columns?: [number, number];
  isHeading?: boolean;
}

export interface Cut {
  first: number;
  last: number;
  text: string;
  /** The headings above it, outermost first. */
  headings: string[];
  defines: string[];
}

function runsOfLine(line: string, at: number, cost: number, budget: number): Run[] {
  if (cost <= budget) return [{ first: at, last: at, cost }];
  // Parts of much the same size, so that the last is no stub.
  const share = Math.min(budget, Math.ceil(cost / Math.ceil(cost / budget)) + 25);
  let column = 0;
  return splitPassages(line, share).map((part) => {
    column += part.length;
    return { first: at, last: at, cost: estimatedTokens(part), columns: [column - part.length, column] };
  });
}

function paragraphEnd({ lines, fences, headings }: Outline, first: number): number {
  let last = first;
  while (!isBlank(lines[last + 1]) && !fences.has(last + 1) && !headings.has(last + 1)) last++;
  return last;
}

/** The pieces that are best not parted: headings, paragraphs and code blocks, or the lines of one that is too long. */
function* runsOf(outline: Outline): Generator<Run> {
  const { lines, fences, headings } = outline;
  for (let first = 0; first < lines.length; first++) {
    if (isBlank(lines[first])) continue;
    const headingLines = headings.get(first)?.lines;
    const last = headingLines ? first + headingLines - 1 : (fences.get(first) ?? paragraphEnd(outline, first));
    const costs = lines.slice(first, last + 1).map(estimatedTokens);
    const cost = costs.reduce((sum, own) => sum + own, 0);
    if (cost <= (fences.has(first) ? FENCE_BUDGET : budgetOf(outline))) {
      yield { first, last, cost, isHeading: Boolean(headingLines) };
    } else {
      for (const [offset, own] of costs.entries()) {
        if (own > 0) yield* runsOfLine(lines[first + offset] as string, first + offset, own, budgetOf(outline));
      }
    }
    first = last;
  }
}

function* sectionsOf(outline: Outline): Generator<{ headings: string[]; runs: Run[] }> {
  let above: { level: number; title: string }[] = [];
  let runs: Run[] = [];
  const section = () => ({ headings: above.flatMap(({ title }) => startOf(title, HEADING_LIMIT) || []), runs });
  for (const run of runsOf(outline)) {
    const heading = run.columns?.[0] ? undefined : outline.headings.get(run.first);
    if (heading) {
      const isOnlyParents = runs.at(-1)?.isHeading && heading.level > (above.at(-1)?.level ?? 0);
      if (!isOnlyParents) {
        yield section();
        runs = [];
      }
      above = [...above.filter(({ level }) => level < heading.level).slice(0, DEPTH_LIMIT), heading];
    }
    runs.push(run);
  }
  yield section();
}

function textOf(lines: string[], from: Run, to: Run): string {
  const own = lines.slice(from.first, to.last + 1);
  if (to.columns) own[own.length - 1] = (own.at(-1) as string).slice(0, to.columns[1]);
  return own.join("\n").slice(from.columns?.[0] ?? 0);
}

/** Cuts at every heading, and between paragraphs where a section is long. A heading stays with what follows it. */
export function cutsOf(outline: Outline): Cut[] {
  return [...sectionsOf(outline)].flatMap(({ headings, runs }) => {
    const lead = Math.max(
      0,
      runs.findIndex((run) => !run.isHeading),
    );
    return packed(runs.slice(lead), (run) => run.cost, budgetOf(outline)).map((group, at) => {
      const [from, to] = [(at === 0 ? runs[0] : group[0]) as Run, group.at(-1) as Run];
      const defines: string[] = [];
      for (let line = from.first; outline.definitions && line <= to.last; line++) {
        defines.push(...(outline.definitions.get(line) ?? []));
      }
      return { first: from.first, last: to.last, text: textOf(outline.lines, from, to), headings, defines };
    });
  });
}
