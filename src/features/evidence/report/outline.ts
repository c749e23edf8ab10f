// What a report says, whatever it is printed as.
import { counted, listed, startOf } from "../../../core/base/words.ts";
import { PROJECT_CONFIG } from "../../../core/project/config-files.ts";
import { countsOf } from "../checks/wording.ts";
import { CHECK_MEANINGS, FILE_MEANINGS } from "../meanings.ts";
import type { ReportedFile, Xray } from "./xray.ts";

export type Cell = string | { code: string };

export interface Outline {
  title: string;
  summary: string[];
  /** Each table's first row is its heading. One that is folded is there for whoever opens it. */
  tables: { title: string; rows: Cell[][]; isFolded?: boolean }[];
  closing: string;
}

const FILES_SHOWN = 500;
const FAILURES_SHOWN = 10;
/** More files than this with the same thing to say are one row. */
const ALIKE_SHOWN = 5;

export const CAVEAT =
  "This is evidence, not proof: it says which checks passed on which files, not that the checks are good.";

export function untestedNote({ untested }: ReportedFile): string | false {
  if (untested === "all") return "no test loads it";
  const ranges = untested.slice(0, 12).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return (
    untested.length > 0 &&
    `no test ran line${untested.length === 1 && typeof ranges[0] === "number" ? "" : "s"} ${ranges.join(", ")}${untested.length > 12 ? ", …" : ""}`
  );
}

export function whyNotVerified({ state, checks }: ReportedFile, report: Xray): string | false {
  if (state === "verified") return false;
  if (checks.length === 0) return "no check is known to read it";
  const own = report.checks.filter(
    ({ name, command, outcome }) =>
      (state === "failed" ? outcome === "failed" : outcome !== "passed") && checks.includes(name ?? command),
  );
  const phrases = [...Map.groupBy(own, ({ outcome }) => outcome)].map(([outcome, alike]) => {
    const [one, many] = outcome === "failed" ? ["fails", "fail"] : [`is ${outcome}`, `are ${outcome}`];
    return `${listed(alike.map(({ name, command }) => name ?? command))} ${alike.length > 1 ? many : one}`;
  });
  return phrases.join("; ") || false;
}

const notesOn = (file: ReportedFile, report: Xray): string =>
  [
    ...file.weakened.map(({ detail }) => detail),
    file.drift && "outside its claim's scope",
    file.path !== PROJECT_CONFIG && whyNotVerified(file, report),
    untestedNote(file),
  ]
    .filter(Boolean)
    .join("; ");

const fileCell = ({ path }: ReportedFile): Cell => ({ code: path });

const stateCell = ({ state, weakened }: ReportedFile): string =>
  state !== "failed" && weakened.length > 0 ? "weakened" : state;

const noteOnChange = ({ change }: ReportedFile): string => (change === "modified" ? "" : change);

function verdictOf({ files, prose, counts, checks, claims, ledger_damage }: Xray): string {
  const failing = checks.flatMap(({ outcome, name, command }) => (outcome === "failed" ? (name ?? command) : []));
  const having = (test: (file: ReportedFile) => boolean, one: string, many: string): string | false =>
    files.some(test) && counted(files.filter(test).length, one, many);
  const open = claims.filter(({ status }) => status !== "validated").length;
  const concerns = [
    ledger_damage && "the ledger is damaged",
    failing.length > 0 && `${listed(failing)} ${failing.length > 1 ? "fail" : "fails"}`,
    having(({ weakened }) => weakened.length > 0, "file weakens the checks", "files weaken the checks"),
    counts.verified < files.length &&
      `${files.length - counts.verified} of ${counted(files.length, "changed file")} not verified`,
    having(
      ({ untested }) => untested !== "all" && untested.length > 0,
      "file has untested lines",
      "files have untested lines",
    ),
    open > 0 && `${counted(open, "claim")} not validated`,
  ].filter(Boolean);
  if (concerns.length > 0) return `${failing.length > 0 ? "Failing" : "Needs a look"}: ${concerns.join("; ")}`;
  if (files.length === 0) return prose.length > 0 ? "Nothing to verify: only prose has changed" : "No file has changed";
  return `Verified: ${files.length > 1 ? `all ${files.length} changed files` : "the one changed file"}${prose.length > 0 ? ", prose aside" : ""}`;
}

function failureRows({ checks }: Xray): Cell[][] {
  return checks.flatMap(({ name, command, failures = [] }): Cell[][] => [
    ...failures
      .slice(0, FAILURES_SHOWN)
      .map((test) => [name ?? command, { code: test.name }, startOf(test.message, 300)]),
    ...(failures.length > FAILURES_SHOWN
      ? [[name ?? command, `and ${failures.length - FAILURES_SHOWN} more`, ""]]
      : []),
  ]);
}

function impactRows({ impact, base }: Xray): Cell[][] {
  if (!impact) return [];
  const { removed, dependents, tests, totals, partial } = impact;
  const row = (
    how: string,
    { path, line, by_name }: { path: string; line: number; by_name: boolean },
    on: string,
  ): Cell[] => [by_name ? `${how}, by name alone` : how, { code: `${path}:${line}` }, { code: on }];
  const isCut = partial || totals.dependents > dependents.length || totals.tests > tests.length;
  return [
    ...removed.flatMap(({ name, uses }) => uses.map((use) => row("removed", use, name))),
    ...dependents.map((use) => row("uses", use, use.of)),
    ...tests.map((test) => row("tests", test, test.through.join(" > "))),
    ...(isCut ? [["more", { code: `rutter structure --base ${base.ref}` }, ""]] : []),
  ];
}

/** The rows of those that need a look, and the files that no such row names. */
function sorted(report: Xray): { rows: Cell[][]; rest: ReportedFile[] } {
  const rows: Cell[][] = [];
  const rest: ReportedFile[] = [];
  for (const alike of Map.groupBy(report.files, (file) => `${file.state} ${notesOn(file, report)}`).values()) {
    const first = alike[0] as ReportedFile;
    const notes = notesOn(first, report);
    const isNamed = notes !== "" && (alike.length <= ALIKE_SHOWN || first.weakened.length > 0);
    if (isNamed)
      rows.push(
        ...alike.map((file) => [
          stateCell(file),
          fileCell(file),
          [noteOnChange(file), notes].filter(Boolean).join("; "),
        ]),
      );
    else rest.push(...alike);
    if (notes && !isNamed) rows.push([first.state, `${alike.length} files, listed below`, notes]);
  }
  return { rows, rest };
}

/** The states whose names do not explain themselves. */
const TERMS = { stale: CHECK_MEANINGS.stale, unobserved: CHECK_MEANINGS.unobserved, dark: FILE_MEANINGS.dark };

function termsIn({ files, checks }: Xray): string[] {
  const states: string[] = [...files.map(({ state }) => state), ...checks.map(({ outcome }) => outcome)];
  const terms = Object.entries(TERMS).filter(([state]) => states.includes(state));
  return terms.length > 0 ? [terms.map(([state, meaning]) => `"${state}" means that ${meaning}.`).join(" ")] : [];
}

export function outlineOf(report: Xray): Outline {
  const { base, prose, counts, checks, claims, ledger_damage } = report;
  const tally = Object.entries({ ...counts, prose: prose.length }).flatMap(([state, count]) =>
    count > 0 ? `${count} ${state}` : [],
  );
  const { rows, rest } = sorted(report);
  const table = (title: string, heading: string[], body: Cell[][], isFolded = false): Outline["tables"] =>
    body.length === 0
      ? []
      : [
          {
            title: body.length > FILES_SHOWN ? `${title}, the first ${FILES_SHOWN}` : title,
            rows: [heading, ...body.slice(0, FILES_SHOWN)],
            isFolded,
          },
        ];
  const checkRows = checks.map(({ outcome, name = "", command, tests, reason }) => [
    outcome,
    name,
    { code: command },
    [outcome !== "stale" && tests && countsOf(tests), reason].filter(Boolean).join(". "),
  ]);
  const claimRows = claims.map(({ status, id, intent }) => [status.replace("_", " "), id, intent ?? "(not shown)"]);
  const restRows = rest.map((file) => [file.state, fileCell(file), noteOnChange(file)]);
  const restTitle = counted(
    rest.length,
    rest.every(({ state }) => state === "verified") ? "verified file" : "other file",
  );
  return {
    title: verdictOf(report),
    summary: [
      `Since ${base.ref}${base.commit ? ` (${base.commit.slice(0, 8)})` : ""}: ${tally.join(", ") || "no change"}.`,
      ...termsIn(report),
      ...(ledger_damage ? [ledger_damage] : []),
    ],
    tables: [
      ...table("Failing tests", ["Check", "Test", "Message"], failureRows(report)),
      ...table("What needs a look", ["State", "File", "Why"], rows),
      ...table(
        "Checks",
        ["State", "Check", "Command", "Notes"],
        checkRows,
        checks.length > ALIKE_SHOWN && checks.every(({ outcome }) => outcome === "passed"),
      ),
      ...table("Claims", ["State", "Claim", "Intent"], claimRows),
      ...table("What depends on the change", ["How", "Where", "On"], impactRows(report), true),
      ...table(restTitle, ["State", "File", "Change"], restRows, true),
      ...table(
        `${counted(prose.length, "file")} of prose, which no check reads`,
        ["File"],
        prose.map((path) => [{ code: path }]),
        true,
      ),
    ],
    closing: CAVEAT,
  };
}
