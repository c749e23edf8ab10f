import * as v from "valibot";
import { EXIT, usageFailure } from "../../core/base/failure.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { sarifOf } from "../../core/base/sarif.ts";
import { counted } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { oneLine, switchedOff } from "../../core/operation/schemas.ts";
import type { ScanResult } from "./scan.ts";

const SHOWN = 200;

const hasReadAllText = (coverage: ScanResult["coverage"]): boolean => coverage === "full" || coverage === "text_only";

/** Excepted findings are left out, since GitHub would show them as alerts even if they were marked as suppressed. */
function asSarif({ findings, not_text, unread, coverage }: ScanResult): string {
  return sarifOf(
    findings.map(({ rule, title, severity, path, line, text }) => ({
      rule,
      title,
      path,
      line,
      level: severity === "high" ? "error" : "warning",
      message: text ? `${title}: ${text}` : title,
    })),
    {
      isComplete: hasReadAllText(coverage),
      notes: [
        ...unread.map(({ path, why }) => `${path} was not read: ${why}`),
        ...not_text.map((path) => `${path} was not read: It is not text.`),
      ],
    },
  );
}

function asText({ scope, coverage, scanned, not_text, unread, findings, excepted }: ScanResult): string {
  const high = findings.filter(({ severity }) => severity === "high");
  const ordered = [...high, ...findings.filter(({ severity }) => severity !== "high")];
  const asides = [
    not_text.length > 0 &&
      `${counted(not_text.length, "binary file, link or submodule", "binary files, links or submodules")} not read`,
    unread.length > 0 && `${counted(unread.length, "file")} that could not be read`,
  ].filter(Boolean);
  return [
    ...ordered
      .slice(0, SHOWN)
      .map(({ path, line, severity, rule, text }) => `${path}:${line}: ${severity} ${rule}${text && `: ${text}`}`),
    ...(findings.length > SHOWN
      ? [`And ${counted(findings.length - SHOWN, "more", "more")}, which --json lists.`]
      : []),
    ...unread.slice(0, 10).map(({ path, why }) => `${path}: not read: ${why}`),
    `${high.length} high, ${findings.length - high.length} medium${excepted.length > 0 ? `, ${excepted.length} excepted` : ""}. Scanned ${scope}: ${[counted(scanned, "file"), ...asides].join(", ")}. Coverage: ${coverage.replace("_", " ")}.`,
  ].join("\n");
}

export const scanCommand = defineOperation({
  name: "scan",
  summary: "Look for secrets and risky commands in what is not committed yet, or in a file or folder.",
  tier: "shell",
  input: v.strictObject({
    path: v.optional(v.string()),
    base: v.optional(oneLine(500)),
    staged: switchedOff,
    include_ignored: switchedOff,
    max_files: v.optional(wholeNumber(0, 100_000_000), 0),
    strict: switchedOff,
    format: v.optional(v.picklist(["text", "json", "sarif"]), "text"),
  }),
  cli: {
    positionals: ["path"],
    help: {
      path: "A file or folder, scanned whole",
      base: "What the commits since HEAD left this branch add",
      staged: "What is staged",
      include_ignored: "In a folder, the files that git ignores too",
      max_files: "Stop after this many, which makes the scan partial; 0 is all",
      strict: "Exit 1 on a high finding. A scan that left text unread always exits 2",
      format: "How to print it",
    },
  },
  async run({ strict, format, ...request }, { project }) {
    if (request.base && request.staged) throw usageFailure("Give only one of --base and --staged.");
    return { ...(await (await import("./scan.ts")).scan(request, project)), strict, format };
  },
  verbatim: (result) =>
    result.format === "sarif" ? asSarif(result) : result.format === "json" ? `${JSON.stringify(result)}\n` : undefined,
  render: (result) => asText(result),
  exitCode: ({ strict, findings, coverage }) =>
    strict && findings.some(({ severity }) => severity === "high")
      ? EXIT.failed
      : hasReadAllText(coverage)
        ? EXIT.done
        : EXIT.unobserved,
});
