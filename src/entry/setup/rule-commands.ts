// The commands on rules that must also know the harnesses, or every section of the config.

import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { stableExecutable } from "../../core/base/executable.ts";
import { EXIT, Failure } from "../../core/base/failure.ts";
import { readText, writeAtomically } from "../../core/base/files.ts";
import { columns } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { PROJECT_CONFIG } from "../../core/project/config-files.ts";
import { appendToConfig } from "../../core/project/config-writing.ts";
import type { Project } from "../../core/project/project.ts";
import type { Gap } from "../../features/rules/index.ts";
import { loadSetup } from "../../features/rules/index.ts";
import { COMPONENTS } from "../registry/components.ts";
import { allSections, reviewProject } from "../registry/settings.ts";
import { componentsOf, wiringsOf } from "./installed.ts";

async function configSchema(): Promise<string> {
  const sections = Object.fromEntries((await allSections()).map(({ name, schema }) => [name, v.optional(schema)]));
  const schema = toJsonSchema(v.strictObject(sections), { errorMode: "ignore" });
  return `${JSON.stringify({ ...schema, title: "Rutter's config.toml" })}\n`;
}

async function hookGaps(project: Project): Promise<Gap[]> {
  const fix = "Run `rutter install --components guards`.";
  const inspections = await Promise.all(
    (await wiringsOf(project)).map(async ([harness, site]) => {
      const installer = await harness.installer();
      return { harness, events: installer.events, installed: installer.inspect(site) };
    }),
  );
  const guarded = inspections.filter(({ installed }) => componentsOf(installed).includes("guards"));
  if (guarded.length === 0)
    return [{ problem: "No agent has the guard's hooks, so the rules meet only commits.", fix }];
  return guarded.flatMap(({ harness, events, installed: { hooks, findings } }) => {
    const missing = COMPONENTS.guards.events.filter(
      (event) => events?.includes(event) !== false && !hooks.some((hook) => hook.event === event),
    );
    return [
      ...(missing.length > 0 ? [{ problem: `${harness.title} has no hook for ${missing.join(", ")}.`, fix }] : []),
      ...findings.filter(({ level }) => level === "fail").map(({ problem, fix: own }) => ({ problem, fix: own })),
    ];
  });
}

const renderGaps = (gaps: Gap[]): string[] => gaps.flatMap(({ problem, fix }) => [problem, `    Fix: ${fix}`]);

const init = defineOperation({
  name: "rules_init",
  summary:
    "Wire the commit gate in this clone, beside any hooks that it has, and write starter rules if there are none.",
  tier: "shell",
  input: v.strictObject({ empty: switchedOff }),
  cli: { help: { empty: "Only wire the gate" } },
  async run({ empty }, { project }) {
    if (!project.commonDir)
      throw new Failure(
        "no_repository",
        `${project.root} is not in a git repository. Run \`git init\` first.`,
        EXIT.usage,
      );
    const { wireGate, gateGap, SCHEMA_FILE, STARTER_RULES } = await loadSetup();
    const changed = wireGate(project, stableExecutable());
    const { guardrails, breadcrumbs, packs, policy } = Object(
      Bun.TOML.parse(readText(`${project.root}/${PROJECT_CONFIG}`) ?? ""),
    );
    if (!empty && !(guardrails ?? breadcrumbs ?? packs ?? policy))
      changed.push(appendToConfig(project, STARTER_RULES, `#:schema ./${SCHEMA_FILE}\n`));
    const [schemaPath, schema] = [`${project.root}/.rutter/${SCHEMA_FILE}`, await configSchema()];
    if (!empty && readText(schemaPath) !== schema) {
      writeAtomically(schemaPath, schema);
      changed.push(schemaPath);
    }
    const gap = gateGap(project);
    if (gap) throw new Failure("gate_not_wired", `${gap.problem} ${gap.fix}`);
    return { changed, gaps: await hookGaps(project) };
  },
  render: ({ changed, gaps }) =>
    [
      ...changed.map((path) => `Changed ${path}`),
      `The commit gate is wired${changed.length > 0 ? "" : "; nothing changed"}. \`rutter rules status\` lists the rules.`,
      ...renderGaps(gaps),
    ].join("\n"),
});

const status = defineOperation({
  name: "rules_status",
  summary: "List the project's rules, and whatever keeps them from taking effect, each with its fix.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  async run(_, context) {
    const own = await (await loadSetup()).rulesStatus(context.project);
    const waiting = (await reviewProject(context)).untrusted.filter(({ name }) =>
      /^(?:guard|guardrails|breadcrumbs|packs|policy|scan)\./.test(name),
    );
    const ignored = waiting.map(({ name }) => ({
      problem: `${name} is ignored, since it loosens a guard.`,
      fix: "Read it, then run `rutter trust`.",
    }));
    return {
      ...own,
      gaps: [...own.gaps, ...ignored, ...(own.rules.length > 0 ? await hookGaps(context.project) : [])],
    };
  },
  render({ rules, disabled, gaps }) {
    const rows = rules.map(({ name, kind, level = "note", at, on, for: agents, overridden }) => [
      name,
      level,
      kind,
      [
        at.join(", "),
        on.length > 0 && `on ${on.slice(0, 3).join(" ")}${on.length > 3 ? " …" : ""}`,
        agents.length > 0 && `for ${agents.join(", ")}`,
        overridden && `(overridden: ${overridden})`,
      ]
        .filter(Boolean)
        .join(" "),
    ]);
    const listed = columns([...rows, ...disabled.map(({ name, reason }) => [name, "off", "", reason])]);
    if (listed.length + gaps.length === 0)
      return "This project has no rules of its own. `rutter rules init` writes some.";
    return [
      ...listed,
      ...(listed.length > 0 ? [""] : []),
      ...(gaps.length > 0 ? renderGaps(gaps) : ["Everything is wired."]),
    ].join("\n");
  },
  fellShort: ({ gaps }) => gaps.length > 0,
});

const schema = defineOperation({
  name: "rules_schema",
  summary: "Print the JSON Schema of config.toml, for editors.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: configSchema,
  verbatim: (text) => text,
  render: (text) => text,
});

export const RULE_SETUP_COMMANDS = [init, status, schema];
