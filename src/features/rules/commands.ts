import * as v from "valibot";
import { EXIT, usageFailure } from "../../core/base/failure.ts";
import { ageOf, columns, counted } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { oneLine, switchedOff } from "../../core/operation/schemas.ts";
import { appendToConfig } from "../../core/project/config-writing.ts";
import { readPack } from "./packs.ts";
import { EXIT_CODES, type Report, renderFindings } from "./report.ts";
import { STOCK_PACKS } from "./stock/index.ts";

const CLOSINGS = { passed: "Passed", refused: "Refused", unobserved: "Could not tell", needs_person: "Needs a person" };

const check = defineOperation({
  name: "rules_check",
  summary: "Judge changes by the project's rules. Exits 0 passed, 1 refused, 2 could not tell, 3 needs a person.",
  tier: "shell",
  input: v.strictObject({ base: v.optional(oneLine(500)), staged: switchedOff, all: switchedOff }),
  cli: {
    help: {
      base: "The commits since HEAD left this branch, as in CI. By default, what is not committed yet",
      staged: "What is staged, as the commit gate would",
      all: "Every file, as if it were new",
    },
  },
  ignoresConfig: true,
  async run({ base, staged, all }, context): Promise<Report> {
    if ([base, staged, all].filter(Boolean).length > 1)
      throw usageFailure("Give only one of --base, --staged and --all.");
    const gate = await import("./gate.ts");
    const report = await (base
      ? gate.checkRange(context.project, base)
      : staged
        ? gate.checkStaged(context)
        : gate.checkWorktree(context.project, all));
    return report.rules === 0 && report.outcome === "passed" ? { ...report, outcome: "unobserved" } : report;
  },
  render: (report) =>
    report.rules === 0 && report.findings.length === 0
      ? "Could not tell: no rule here is about commits or files. `rutter rules init` writes some."
      : [
          ...renderFindings(report),
          `${CLOSINGS[report.outcome]}: ${counted(report.files, "file")} against ${counted(report.rules, "rule")}.`,
        ].join("\n"),
  exitCode: ({ outcome }) => EXIT_CODES[outcome],
});

const GATE_CLOSINGS = {
  passed: "Rutter let the commit through.",
  refused: "Rutter refused the commit.",
  unobserved: "Rutter refused the commit, since it could not check it.",
  needs_person: "Rutter refused the commit: the user must make this one.",
};

const gate = defineOperation({
  name: "rules_gate",
  summary: "Judge the commit that is being made. Git's commit-msg hook calls this.",
  tier: "shell",
  input: v.strictObject({ message_file: v.string() }),
  cli: { positionals: ["message_file"], help: { message_file: "The file that holds the commit's message" } },
  ignoresConfig: true,
  run: async ({ message_file }, context) => ({
    ...(await (await import("./gate.ts")).checkStaged(context, message_file)),
    message_file,
  }),
  verbatim: ({ findings }) => (findings.length === 0 ? "" : undefined),
  render: (report) =>
    [
      ...renderFindings(report),
      GATE_CLOSINGS[report.outcome] +
        (report.outcome === "passed" ? "" : ` Its message is kept in ${report.message_file}.`),
    ].join("\n"),
  exitCode: ({ outcome }) => EXIT_CODES[outcome],
});

const test = defineOperation({
  name: "rules_test",
  summary: "Try every guardrail on its own passing and blocked examples.",
  tier: "shell",
  input: v.strictObject({ names: v.optional(v.array(v.string()), []) }),
  cli: { positionals: ["names"], help: { names: "Only these guardrails or packs" } },
  ignoresConfig: true,
  run: async ({ names }, { project }) => ({ results: await (await import("./examples.ts")).testRules(project, names) }),
  render({ results }) {
    if (results.length === 0) return "There is no such guardrail to test. `rutter rules status` lists them.";
    const lines = results.flatMap(({ rule, failures, unobserved }) => [
      ...(unobserved ? [`not run ${rule}: its script waits for \`rutter trust\`.`] : []),
      ...(failures.length > 0 ? [`FAIL ${rule}`, ...failures.map((failure) => `    ${failure}`)] : []),
    ]);
    const good = results.filter(({ failures, unobserved }) => failures.length === 0 && !unobserved);
    const examples = good.reduce((sum, one) => sum + one.examples, 0);
    return [
      ...lines,
      `${good.length} of ${counted(results.length, "guardrail")} passed, on ${counted(examples, "example")}.`,
    ].join("\n");
  },
  exitCode: ({ results }) =>
    results.some(({ failures }) => failures.length > 0)
      ? EXIT.failed
      : results.length === 0 || results.some(({ unobserved }) => unobserved)
        ? EXIT.unobserved
        : EXIT.done,
});

export const stats = defineOperation({
  name: "rules_stats",
  summary: "Show how often each rule has fired, which fire again and again, and which look dead.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: async (_, context) => ({ rules: (await import("./stats.ts")).ruleStats(context) }),
  render({ rules }) {
    if (rules.length === 0) return "This project has no rules. `rutter rules init` writes some.";
    const notes = { no_file_in_scope: "dead: no file is in its scope", never_fired: "dead: it has never fired" };
    const rows = rules.map(({ rule, hits, repeats, sessions, dead }) => [
      rule,
      `${hits}`,
      `${repeats}`,
      `${sessions}`,
      dead ? notes[dead] : "",
    ]);
    const closing = "A repeat is one agent meeting the same refusal again, so that rule's message may need work.";
    return [
      ...columns([["rule", "hits", "repeats", "sessions", ""], ...rows]),
      ...(rules.some(({ repeats }) => repeats > 0) ? [closing] : []),
    ].join("\n");
  },
});

const replay = defineOperation({
  name: "rules_replay",
  summary: "Judge the recorded calls and commits by the present rules, and show where the verdict differs.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: async (_, context) => (await import("./replay.ts")).replay(context),
  render({ events, differences, not_replayed, without_text }) {
    if (events === 0) return "Nothing is recorded yet. Calls and commits are, from when a project has any rule.";
    const lines = differences
      .slice(-100)
      .flatMap(({ at, event, now, no_longer }) => [
        `${ageOf(at)}: ${event.replace(/\s+/g, " ")}`,
        ...now.slice(0, 5).map(({ rule, level, detail }) => `    now ${level} by ${rule}: ${detail}`),
        ...no_longer.map((rule) => `    no longer fires ${rule}`),
      ]);
    return [
      ...lines,
      `${differences.length.toLocaleString("en")} of ${counted(events, "recorded event")} would be judged differently${differences.length > 100 ? "; --json lists them all" : ""}.`,
      ...(without_text > 0
        ? [`${counted(without_text, "change")} had no text in the log, and met only the rules on paths.`]
        : []),
      ...(not_replayed.length > 0
        ? [`Not replayed, since they need more than the log holds: ${not_replayed.join(", ")}.`]
        : []),
    ].join("\n");
  },
});

const fromMemory = defineOperation({
  name: "rules_from-memory",
  summary: "Draft a rule from a lesson: a ban on what it warns against, or else a breadcrumb at its anchors.",
  tier: "shell",
  input: v.strictObject({ id: v.string(), write: switchedOff }),
  cli: { positionals: ["id"], help: { id: "The memory", write: "Add it to .rutter/config.toml" } },
  async run({ id, write }, context) {
    const [{ lessonOf }, { draftFrom }] = await Promise.all([
      import("../memory/index.ts").then(({ load }) => load()),
      import("./drafting.ts"),
    ]);
    const toml = draftFrom(lessonOf(id, context));
    return { toml, written: write ? appendToConfig(context.project, toml) : null };
  },
  render: ({ toml, written }) =>
    written ? `${toml}\n# Added to ${written}. Read it over, then run \`rutter rules test\`.` : toml.trimEnd(),
});

const packs = defineOperation({
  name: "rules_packs",
  summary: "List the packs that come with Rutter, or print one.",
  tier: "shell",
  input: v.strictObject({ name: v.optional(v.picklist(Object.keys(STOCK_PACKS))) }),
  cli: { positionals: ["name"], help: { name: "The pack to print, with its parameters and entries" } },
  ignoresConfig: true,
  run: ({ name }) => ({
    packs: Object.entries(STOCK_PACKS)
      .filter(([own]) => own === (name ?? own))
      .map(([own, text]) => ({ name: own, summary: readPack({ path: own, text }).summary, text: name && text })),
  }),
  render: ({ packs }) =>
    packs[0]?.text?.trimEnd() ??
    [
      ...columns(packs.map(({ name, summary }) => [name, summary])),
      "Bind one with a line such as [packs.git] in .rutter/config.toml.",
    ].join("\n"),
});

export const RULE_COMMANDS = [check, test, stats, replay, fromMemory, packs, gate];
