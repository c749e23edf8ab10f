import { counted } from "../../../core/base/words.ts";
import { inert } from "../../../core/operation/frame.ts";
import type { AboutFile } from "./about-file.ts";
import type { AboutName } from "./about-name.ts";
import type { Answer } from "./answer.ts";
import type { Impact } from "./impact.ts";
import type { Defined, Used } from "./places.ts";
import type { Way } from "./ways.ts";

const mark = (isByName: boolean): string => (isByName ? "? " : "");
const rangeOf = ({ start_line, end_line }: Partial<Defined>): string =>
  start_line === end_line ? `${start_line}` : `${start_line}-${end_line}`;
const placeOf = (one: Defined): string => `${one.path}:${rangeOf(one)} ${one.kind} ${one.name}`;
const useLine = ({ path, line, in: user, text, by_name }: Used): string =>
  `${mark(by_name)}${path}:${line}${user ? ` ${user}` : ""}: ${text}`;

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function section(title: string, lines: string[], total = lines.length, shown = lines.length): string[] {
  return lines.length === 0 ? [] : [`${title}${total > shown ? ` (${shown} of ${total})` : ""}:`, ...indented(lines)];
}

/** A file is named once for a run of its lines. */
const byFile = (uses: Used[]): string[] =>
  uses.flatMap(({ path, line, in: user, text, by_name }, at) => [
    ...(path === uses[at - 1]?.path ? [] : [path]),
    `  ${mark(by_name)}${line}${user ? ` ${user}` : ""}: ${text}`,
  ]);

function nameLines({ definitions, by_name, uses, calls, totals }: AboutName): string[] {
  const [first, ...others] = definitions as [AboutName["definitions"][number], ...Defined[]];
  const callLine = ({ by_name: isByName, name, path, line }: AboutName["calls"][number]): string =>
    `${mark(isByName)}${name} ${path === first.path ? "" : path}:${line}`;
  return [
    mark(by_name) + placeOf(first),
    `  ${first.text}`,
    ...(uses.length > 0 ? section("Uses", byFile(uses), totals.uses, uses.length) : ["No use was found."]),
    ...section("Calls", calls.map(callLine), totals.calls),
    ...section("Others of that name, which `at` chooses", others.map(placeOf), totals.definitions - 1),
  ];
}

function fileLines({ path, parsed, outline, imports, imported_by, totals }: AboutFile): string[] {
  const lines: string[] = [];
  for (const [at, one] of outline.entries()) {
    const { depth, kind, name, line, exported } = one;
    const own = depth > 0 ? name.slice(name.indexOf(".") + 1) : name;
    const last = outline[at - 1];
    if (kind === "field" && last?.kind === "field" && last.depth === depth) lines[lines.length - 1] += `, ${own}`;
    else if (!kind || kind === "field") lines.push(`${"  ".repeat(depth)}${line} ${kind ? "fields " : ""}${own}`);
    else lines.push(`${"  ".repeat(depth)}${rangeOf(one)} ${exported && depth === 0 ? "exported " : ""}${kind} ${own}`);
  }
  return [
    ...(lines.length > 0
      ? section(parsed ? path : `${path}, by the shape of its lines`, lines)
      : [`${path} defines nothing.`]),
    ...section("Imports", imports, totals.imports),
    ...section("Imported by", imported_by, totals.imported_by),
  ];
}

function wayLines({ from, to, by, steps }: Way): string[] {
  if (!by) return [`No way of uses or imports was found between ${from} and ${to}.`];
  const stops = [by === "uses" ? from : steps[0]?.path, ...steps.map((step) => step.to)];
  return section(`By ${by}, ${stops.join(" > ")}`, steps.map(useLine));
}

const BY_NAME = "? is matched by name alone.";

const reachLines = ({ removed, dependents, tests, totals }: Impact): string[] => [
  ...section(
    "Removed, and still named",
    removed.flatMap(({ name, path, uses }) => section(`${name} of ${path}`, uses.map(useLine))),
  ),
  ...section("Used by", dependents.map(useLine), totals.dependents),
  ...section(
    "Tests that reach them",
    tests.map(({ path, line, through, by_name }) => `${mark(by_name)}${path}:${line} ${through.join(" > ")}`),
    totals.tests,
  ),
];

const withLegend = (lines: string[]): string[] =>
  lines.some((line) => /^ *\? /.test(line)) ? [...lines, BY_NAME] : lines;

/** For `preflight`. */
export const impactLines = (impact: Impact): string[] =>
  withLegend([
    ...reachLines(impact),
    ...(impact.partial ? ["More may depend on them: `structure` searches further."] : []),
  ]);

function diffLines(impact: Impact): string[] {
  const { changed, removed, tests, totals, partial } = impact;
  if (changed.length + removed.length === 0 && !partial) return ["No definition has changed."];
  return [
    ...section(
      "Changed",
      changed.map((one) => `${placeOf(one)}${one.change === "added" ? " (new)" : ""}`),
      totals.changed,
    ),
    ...section(
      "Removed",
      removed.flatMap(({ name, path, uses }) => (uses.length > 0 ? [] : `${path} ${name}`)),
    ),
    ...reachLines(impact),
    ...(partial ? ["More may depend on them: the search stopped at its limit."] : []),
    ...(tests.length === 0 && changed.length > 0 ? ["No test was found that names them, or what uses them."] : []),
  ];
}

function linesOf(answer: Answer): string[] {
  if (answer.kind === "name") return nameLines(answer);
  if (answer.kind === "file") return fileLines(answer);
  return answer.kind === "way" ? wayLines(answer) : diffLines(answer);
}

export function renderStructure(answer: Answer): string {
  const unread = `Not read: ${counted(answer.unread, "file")} that may hold more (too many, too large or broken).`;
  return inert([...withLegend(linesOf(answer)), ...(answer.unread > 0 ? [unread] : [])].join("\n"));
}
