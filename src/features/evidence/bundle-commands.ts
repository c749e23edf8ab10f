import * as v from "valibot";
import { columns, counted } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { oneLine, switchedOff } from "../../core/operation/schemas.ts";
import type { LastRun } from "./bundles.ts";
import { countsOf } from "./checks/wording.ts";

const bundles = () => import("./bundles.ts");
const described = (run: LastRun | null): string =>
  run ? `${run.outcome}${run.tests ? ` (${countsOf(run.tests)})` : ""}` : "not run";

const create = defineOperation({
  name: "bundle_create",
  summary: "Write a session's entries, its receipt and the report into a folder.",
  tier: "shell",
  input: v.strictObject({ output_dir: v.string(), session: v.optional(v.string()), base: v.optional(oneLine(500)) }),
  cli: {
    positionals: ["output_dir"],
    help: { output_dir: "The folder", session: "By default, the latest", base: "For the report" },
  },
  ignoresConfig: true,
  run: async ({ output_dir, session, base }, context) =>
    (await bundles()).createBundle(output_dir, session, base, context),
  render: ({ path, session, entries }) => `Wrote ${counted(entries, "entry", "entries")} of ${session} to ${path}.`,
});

const inspect = defineOperation({
  name: "bundle_inspect",
  summary: "Check that a bundle is whole and leaks nothing, and list its checks. It cannot show who made it.",
  tier: "shell",
  input: v.strictObject({ dir: v.string() }),
  cli: { positionals: ["dir"], help: { dir: "The bundle" } },
  ignoresConfig: true,
  async run({ dir }) {
    const { readBundle, lastRunsIn } = await bundles();
    const bundle = readBundle(dir);
    const { session, problems, leaks, lines } = bundle;
    return {
      session,
      entries: lines.length,
      problems,
      leaks,
      checks: [...lastRunsIn(bundle)].map(([check, run]) => ({ check, ...run })),
    };
  },
  render: ({ session, entries, problems, leaks, checks }) =>
    [
      `${counted(entries, "entry", "entries")} of ${session}.`,
      ...columns(checks.map((run) => [run.check, described(run)])),
      ...(problems.length + leaks.length > 0
        ? [...problems, ...leaks]
        : ["The bundle is whole, and no secret was found in it."]),
    ].join("\n"),
  fellShort: ({ problems, leaks }) => problems.length + leaks.length > 0,
});

const diff = defineOperation({
  name: "bundle_diff",
  summary: "Compare two bundles, check by check.",
  tier: "shell",
  input: v.strictObject({ old: v.string(), new: v.string() }),
  cli: { positionals: ["old", "new"], help: { old: "The earlier bundle", new: "The later one" } },
  ignoresConfig: true,
  run: async (input) => ({ checks: (await bundles()).diffBundles(input.old, input.new) }),
  render: ({ checks }) =>
    columns(
      checks.map(({ check, before, after }) => [
        check,
        described(before),
        "->",
        described(after),
        before && before.digest === after?.digest ? "on the same files" : "",
      ]),
    ).join("\n") || "Neither has a run.",
});

const take = defineOperation({
  name: "bundle_import",
  summary: "Add a bundle's entries to the ledger. They never count as evidence for the files here.",
  tier: "shell",
  input: v.strictObject({ dir: v.string(), dry_run: switchedOff }),
  cli: { positionals: ["dir"], help: { dir: "The bundle", dry_run: "Count them, and add none" } },
  ignoresConfig: true,
  run: async ({ dir, dry_run }, context) => (await bundles()).importBundle(dir, dry_run, context),
  render: ({ added, known, dry_run }) =>
    `${dry_run ? "Would import" : "Imported"} ${counted(added, "entry", "entries")}; ${known} already here.`,
});

export const BUNDLE_COMMANDS = [create, inspect, diff, take];
