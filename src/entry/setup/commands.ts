import * as v from "valibot";
import { columns, counted } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { hasState } from "../../core/project/state.ts";
import { grantTrust, requireKnownTrust, revokeTrust } from "../../core/project/trust.ts";
import { HARNESSES } from "../../harness/index.ts";
import { requireSoundConfig, reviewProject } from "../registry/settings.ts";
import type { Diagnosis } from "./check.ts";
import type { Initialised } from "./init.ts";
import type { Wired } from "./install.ts";
import { learningLines } from "./learn/wording.ts";

const WIRING = {
  harness: v.optional(v.picklist(["auto", ...HARNESSES.map(({ name }) => name)]), "auto"),
  print_only: switchedOff,
  user: switchedOff,
};
const WIRING_HELP = {
  harness: "The agent; auto is all that are in use",
  user: "For all your projects",
  print_only: "Show the changes, and make none",
};

function renderInitialised({ state_dir, model, text_only, backup }: Partial<Initialised>): string[] {
  const modelLine = text_only
    ? `Lessons are matched by their words alone for now. ${text_only}`
    : `Model: ${model}, ready.`;
  return [
    ...(state_dir ? [`Store: ${state_dir}`, modelLine] : []),
    ...(backup
      ? [backup.restored ? "The backup is restored." : `${backup.text} To bring that back, run \`${backup.command}\`.`]
      : []),
  ];
}

function renderPreview({ files, notes }: Wired): string {
  const lines = files.flatMap(({ path, changes }) => [path, ...changes.map((change) => `  ${change}`)]);
  return [...lines, ...notes, files.length > 0 ? "Nothing was changed." : "There is nothing to change."].join("\n");
}

/** A folder's subagents, and its skills, share one line. */
function renderFiles({ files, notes }: Wired): string[] {
  const places = Map.groupBy(
    files,
    ({ path }) => /^.*\/(?:agents|skills)\/(?=rutter-[^/]+(?:\/SKILL\.md)?$)/.exec(path)?.[0] ?? path,
  );
  const lines = [...places].map(([place, { length }]) =>
    place.endsWith("/") ? `Changed ${counted(length, "file")} in ${place}` : `Changed ${place}`,
  );
  return [...lines, ...notes];
}

const init = defineOperation({
  name: "init",
  summary: "Create the project's store and fetch the model. Safe to repeat.",
  tier: "shell",
  input: v.strictObject({}),
  async run(_input, context) {
    const { initialise, offerBackup } = await import("./init.ts");
    return { ...(await initialise(context)), backup: await offerBackup(context) };
  },
  render: (result) => renderInitialised(result).join("\n"),
});

const install = defineOperation({
  name: "install",
  summary: "Wire Rutter into your agents, for this project or for all. With memory, runs init too.",
  tier: "shell",
  input: v.strictObject({
    ...WIRING,
    components: v.optional(v.string(), "memory"),
    model: v.optional(v.pipe(v.string(), v.regex(/^\w[\w.:@/[\]-]{0,199}$/, "must be a model's name or alias"))),
    agent: v.optional(v.string()),
    format: v.optional(v.picklist(["object", "array"])),
    no_trust_tools: switchedOff,
    force: switchedOff,
    learn: switchedOff,
  }),
  cli: {
    help: {
      ...WIRING_HELP,
      components: "What to add: memory, guards, evidence, tasks, both (the first two), all, or a list with commas",
      model: "The model of the subagent that consolidates memory; in Claude Code, at first sonnet",
      agent: "For Kiro: an agent's name or JSON file, to wire in place of the project",
      format: "For that file, if it has no hooks yet: object (V2, the default) or array (V3)",
      no_trust_tools: "Let the agent ask before it uses each tool",
      learn: "Learn from past sessions, commits, decision records and notes, without asking",
      force: "Replace another install's entries, and write through symbolic links",
    },
  },
  run: async (input, context) => (await import("./install.ts")).install(input, context),
  render(result) {
    if (!result.applied) return renderPreview(result);
    const closing =
      result.files.length > 0
        ? `Installed for ${result.harness}: ${result.components.join(", ")}. It takes effect in the next session; \`rutter doctor\` tests it now.`
        : `Already installed for ${result.harness}; nothing changed.`;
    const learning = result.learning ? ["", ...learningLines(result.learning)] : [];
    const { files = 0, documents = 0 } = result.searchable ?? {};
    const covered = `\`rutter knowledge search\` covers the project's ${counted(files, "file")}, with ${counted(documents, "document")}.`;
    return [
      ...renderFiles(result),
      ...renderInitialised(result),
      ...(files > 0 ? [covered] : []),
      closing,
      ...learning,
    ].join("\n");
  },
});

const uninstall = defineOperation({
  name: "uninstall",
  summary: "Take Rutter out of the agent's settings. The store is kept.",
  tier: "shell",
  input: v.strictObject({ ...WIRING, components: v.optional(v.string(), "all") }),
  cli: { help: { ...WIRING_HELP, components: "What to remove" } },
  ignoresConfig: true,
  run: async (input, context) => (await import("./install.ts")).uninstall(input, context),
  render(result, { project }) {
    if (!result.applied) return renderPreview(result);
    const outcome =
      result.files.length > 0
        ? `Uninstalled from ${result.harness}.${result.components.length > 0 ? ` Still installed: ${result.components.join(", ")}.` : ""}`
        : `That was not installed for ${result.harness}.`;
    return [
      ...renderFiles(result),
      outcome + (hasState(project) ? ` The store stays in ${project.stateDir}.` : ""),
    ].join("\n");
  },
});

const trust = defineOperation({
  name: "trust",
  summary:
    "Let the project's own write policy, pins, model settings, outside folders, rules' commands and looser guards take effect, as they now stand.",
  tier: "shell",
  input: v.strictObject({ print_only: switchedOff, revoke: switchedOff }),
  cli: {
    help: { print_only: "Show what waits for trust, and grant none", revoke: "Withdraw all trust in this project" },
  },
  ignoresConfig: true,
  async run({ print_only, revoke }, context) {
    const { project } = context;
    requireKnownTrust(project);
    if (!revoke) await requireSoundConfig(project);
    const items = revoke ? [] : (await reviewProject(context)).untrusted;
    if (print_only) return { items, action: "none" as const };
    if (revoke) revokeTrust(project);
    else if (items.length > 0) grantTrust(project, items);
    return { items, action: revoke ? ("revoked" as const) : ("granted" as const) };
  },
  render({ items, action }) {
    if (action === "revoked") return "Nothing in this project is trusted now.";
    if (items.length === 0) return "Nothing in this project waits for trust.";
    const verb = action === "granted" ? "Trusted" : "Waiting for trust:";
    return items.map(({ name, value }) => `${verb} ${name}\n${value.replace(/^/gm, "  | ")}`).join("\n");
  },
});

const hasFailed = ({ checks }: { checks: Diagnosis[] }): boolean => checks.some(({ level }) => level === "fail");

const doctor = defineOperation({
  name: "doctor",
  summary: "Check the store, the model and the service, and fire the installed hooks and MCP server.",
  tier: "shell",
  input: v.strictObject({ fix: switchedOff }),
  cli: { help: { fix: "First repair the wiring, rebuild the indexes, and recover a damaged database, which is kept" } },
  ignoresConfig: true,
  async run({ fix }, context) {
    const repairs = fix ? await (await import("./repair.ts")).repair(context) : [];
    return { checks: [...repairs, ...(await (await import("./doctor.ts")).diagnose(context))] };
  },
  render({ checks }) {
    const rows = checks.flatMap(({ level, name, detail, fix }) => [
      [level === "fail" ? "FAIL" : level.padEnd(4), name, detail],
      ...(fix ? [["", "", `Fix: ${fix}`]] : []),
    ]);
    return columns(rows).join("\n");
  },
  fellShort: hasFailed,
});

export const SETUP_COMMANDS = [install, uninstall, init, trust, doctor];
