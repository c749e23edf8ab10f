import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import * as v from "valibot";
import { EXIT, usageFailure } from "../../../core/base/failure.ts";
import { writeAtomically } from "../../../core/base/files.ts";
import { sizeOf } from "../../../core/base/stat.ts";
import type { Context } from "../../../core/operation/context.ts";
import { defineOperation } from "../../../core/operation/operation.ts";
import { oneLine } from "../../../core/operation/schemas.ts";
import { redactedData, refuseSecrets } from "../../../core/secrets/redaction.ts";
import { impactOn } from "../../knowledge/index.ts";
import { Evidence } from "../checks/standing.ts";
import { noteWritten, Workspace } from "../checks/workspace.ts";
import { asHtml, asMarkdown, asText } from "./formats.ts";
import { outlineOf } from "./outline.ts";
import { asSarif } from "./sarif.ts";
import { type Xray, xray } from "./xray.ts";

const FORMATS = {
  text: (report: Xray) => `${asText(outlineOf(report))}\n`,
  markdown: (report: Xray) => asMarkdown(outlineOf(report)),
  "github-summary": (report: Xray) => asMarkdown(outlineOf(report)),
  json: (report: Xray) => `${JSON.stringify(report)}\n`,
  sarif: asSarif,
  html: (report: Xray) => asHtml(outlineOf(report)),
};
type Format = keyof typeof FORMATS;

const BY_ENDING: Record<string, Format> = { md: "markdown", json: "json", sarif: "sarif", html: "html" };

const GATES = {
  // A change can break a check that is not known to read it.
  failed: ({ files, checks }: Xray) => files.length > 0 && checks.some(({ outcome }) => outcome === "failed"),
  stale: ({ counts }: Xray) => counts.stale > 0,
  dark: ({ counts }: Xray) => counts.dark > 0,
  drift: ({ files }: Xray) => files.some(({ drift }) => drift),
  weakened: ({ files }: Xray) => files.some(({ weakened }) => weakened.length > 0),
  untested: ({ files }: Xray) => files.some(({ untested }) => untested.length > 0),
  claims: ({ claims }: Xray) => claims.some(({ status }) => status !== "validated"),
};
type Gate = keyof typeof GATES;

/** A failure is worse than either of these, so whoever gates on one means that too. */
const GATE_SETS: Record<string, Gate[]> = {
  stale: ["failed", "stale"],
  dark: ["failed", "dark"],
  unverified: ["failed", "stale", "dark"],
  any: Object.keys(GATES) as Gate[],
};

function gatesIn(lists: string[]): Gate[] {
  const names = lists.flatMap((list) => list.toLowerCase().split(/[\s,]+/));
  const known = [...new Set([...Object.keys(GATES), ...Object.keys(GATE_SETS)])];
  if (names.some((name) => !known.includes(name))) throw usageFailure(`--fail-on takes: ${known.join(", ")}.`);
  return [...new Set(names.flatMap((name) => GATE_SETS[name] ?? (name as Gate)))];
}

/** What a reviewer reads later. Only these say what depends on the change, since parsing takes longer than all the rest. */
const DOCUMENTS: (Format | undefined)[] = ["markdown", "github-summary", "html"];
const IMPACT_SHOWN = 30;

async function withImpact(base: string | undefined, context: Context): Promise<Xray> {
  if (!context.project.commonDir) return xray(base, context);
  const workspace = await Workspace.of(context);
  const result = await xray(base, context, new Evidence(workspace, context));
  const changes = workspace.tree.changedSince({ head: result.base.commit, dirty: {} });
  return { ...result, impact: await impactOn(context, workspace.tree.files, { changes }, IMPACT_SHOWN, "thorough") };
}

export const report = defineOperation({
  name: "report",
  summary:
    "Say of each file changed since the merge base whether a check has passed on it as it is now, in the order to review them.",
  tier: "read",
  input: v.strictObject({
    base: v.optional(oneLine(500)),
    format: v.optional(v.picklist(Object.keys(FORMATS) as Format[])),
    output: v.optional(v.string()),
    fail_on: v.optional(v.array(v.string()), []),
  }),
  cli: {
    only: ["format", "output", "fail_on"],
    help: {
      base: "The branch that this one will merge into; by default, the default branch",
      format: "By default, as the output's name ends. github-summary adds it to $GITHUB_STEP_SUMMARY",
      output: "A file to write it to, such as PR_EVIDENCE.md",
      fail_on:
        "Exit 1 on any of: failed, stale, dark, unverified (those three), drift, weakened, untested, claims, any",
    },
  },
  ignoresConfig: true,
  async run({ base, output, fail_on, format = BY_ENDING[output?.split(".").at(-1)?.toLowerCase() ?? ""] }, context) {
    const gates = gatesIn(fail_on);
    refuseSecrets({ output });
    const result = redactedData(await (DOCUMENTS.includes(format) ? withImpact : xray)(base, context));
    const isShallow = sizeOf(`${context.project.commonDir}/shallow`) > 0 && result.base.commit === result.head;
    if (gates.length > 0 && !base && (result.base.ref === "HEAD" || isShallow))
      throw usageFailure(
        "There is no default branch to compare with here, so nothing can be gated. Name one with --base, and fetch it.",
      );
    const summaryFile = format === "github-summary" && !output ? process.env.GITHUB_STEP_SUMMARY : undefined;
    if (summaryFile) appendFileSync(summaryFile, FORMATS.markdown(result));
    if (output) {
      writeAtomically(resolve(output), FORMATS[format ?? "text"](result), undefined, false);
      noteWritten(context.project, resolve(output));
    }
    const printed = output || summaryFile ? undefined : format;
    return {
      ...result,
      written: output ?? summaryFile,
      format: printed,
      failed_on: gates.length > 0 ? gates.filter((gate) => GATES[gate](result)) : undefined,
    };
  },
  verbatim: ({ format, ...result }) => (format && format !== "text" ? FORMATS[format](result) : undefined),
  render: (result) =>
    [
      result.written
        ? `${[outlineOf(result).title, ...outlineOf(result).summary].join("\n")}\nWrote ${result.written}.`
        : asText(outlineOf(result)),
      result.failed_on?.length && `Failed on: ${result.failed_on.join(", ")}.`,
    ]
      .filter(Boolean)
      .join("\n"),
  exitCode: ({ failed_on, ledger_damage }) =>
    failed_on?.length ? EXIT.failed : ledger_damage ? EXIT.unobserved : EXIT.done,
});
