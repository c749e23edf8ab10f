// What a report says, whatever it is printed as.
import { counted } from "../../../core/base/words.ts";
import { countsOf } from "../checks/wording.ts";
import type { ReportedFile, Xray } from "./xray.ts";

export interface Outline {
  title: string;
  summary: string[];
  /** Each table's first row is its heading. */
  tables: { title: string; rows: string[][] }[];
  closing: string;
}

const FILES_SHOWN = 500;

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
  if (checks.length === 0) return "no check covers it";
  const own = report.checks.filter(
    ({ name, command, outcome }) => outcome !== "passed" && checks.includes(name ?? command),
  );
  return own
    .map(({ name, command, outcome }) => `${name ?? command} ${outcome === "failed" ? "fails" : `is ${outcome}`}`)
    .join(", ");
}

const notesOn = (file: ReportedFile, report: Xray): string =>
  [
    whyNotVerified(file, report),
    file.drift && "outside its claim's scope",
    ...file.weakened.map(({ detail }) => detail),
    untestedNote(file),
  ]
    .filter(Boolean)
    .join("; ");

export function outlineOf(report: Xray): Outline {
  const { base, files, counts, checks, claims, denials, ledger_damage } = report;
  const since = `since ${base.ref}${base.commit ? ` (${base.commit.slice(0, 8)})` : ""}`;
  const tally = Object.entries(counts)
    .map(([state, count]) => `${count} ${state}`)
    .join(", ");
  const tables = [
    {
      title:
        files.length > FILES_SHOWN ? `Files, in review order (the first ${FILES_SHOWN})` : "Files, in review order",
      rows: [
        ["State", "File", "Notes"],
        ...files
          .slice(0, FILES_SHOWN)
          .map((file) => [
            file.state,
            file.path + (file.change === "modified" ? "" : ` (${file.change})`),
            notesOn(file, report),
          ]),
      ],
    },
    {
      title: "Checks",
      rows: [
        ["State", "Check", "Command", "Notes"],
        ...checks.map(({ outcome, name = "", command, tests, reason }) => [
          outcome,
          name,
          command,
          [outcome !== "stale" && tests && countsOf(tests), reason].filter(Boolean).join(". "),
        ]),
      ],
    },
    {
      title: "Claims",
      rows: [
        ["State", "Claim", "Intent"],
        ...claims.map(({ status, id, intent }) => [status.replace("_", " "), id, intent ?? "(not shown)"]),
      ],
    },
    {
      title: "Calls that the guard denied",
      rows: [["Rule", "Times"], ...denials.map(({ rule, count }) => [rule, `${count}`])],
    },
  ];
  return {
    title: "Merge X-Ray",
    summary: [
      files.length > 0
        ? `${counted(files.length, "file")} changed ${since}: ${tally}.`
        : `No file has changed ${since}.`,
      ...(ledger_damage ? [ledger_damage] : []),
    ],
    tables: tables.filter(({ rows }) => rows.length > 1),
    closing: CAVEAT,
  };
}
