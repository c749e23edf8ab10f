import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import { ageOf } from "../../core/base/words.ts";
import type { HookEvent } from "../../core/operation/events.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { DOWNLOADED, UNKNOWN } from "../../core/shell/effects.ts";
import { isWithin } from "../../core/shell/paths.ts";
import { reviewOf, subjectOf, verdictFor } from "./before-tool.ts";
import { hitsOn } from "./judge.ts";
import { entriesOf, LOGGED } from "./log.ts";

const legible = (text: string): string => text.replaceAll(DOWNLOADED, "<download>").replaceAll(UNKNOWN, "<unknown>");

const DECISIONS = {
  pass: "pass: no rule applies, so the harness's own permissions decide",
  warn: "warn: it would run, with a note to the agent",
  overridden: "overridden: it would run, and the agent is asked to read the files again",
  ask: "ask",
  deny: "deny",
};

export const explainCommand = defineOperation({
  name: "guard_explain",
  summary: "Show what a shell command would do, and the guard's verdict. It is never run.",
  tier: "shell",
  input: v.strictObject({ command: v.string() }),
  cli: { positionals: ["command"], stdin: "command", help: { command: "The command, in quotes" } },
  async run({ command }, context) {
    const { root } = context.project;
    const cwd = isWithin(process.cwd(), root) ? process.cwd() : root;
    const action = { kind: "shell", command } as const;
    const event = {
      kind: "before-tool",
      action,
      cwd,
      scratchDirs: [],
      tool: "",
      callId: undefined,
      isRutterTool: false,
      turn: "",
    } satisfies HookEvent;
    const subject = subjectOf(action, event, context);
    const { decision, shadow, rulings, reason, note } = await verdictFor(
      subject,
      hitsOn(subject),
      await reviewOf(event, subject, context),
    );
    const files = <T extends { path: string }>(effects: T[]): T[] =>
      effects.map((effect) => ({ ...effect, path: legible(effect.path) }));
    return {
      decision,
      shadow,
      rules: rulings.map(({ pack, rule, level }) => ({ pack, rule, level })),
      message: [reason, note].filter(Boolean).join("\n"),
      runs: subject.runs.map(({ program, args, remote }) => ({
        program: legible(program),
        args: args.map(legible),
        remote,
      })),
      reads: files(subject.reads),
      writes: files(subject.writes),
      deletes: files(subject.deletes),
    };
  },
  render({ decision, shadow, message, runs, reads, writes, deletes }) {
    const where = (remote: boolean): string => (remote ? " (elsewhere)" : "");
    const word = (arg: string): string =>
      /^[^\s"']+$/.test(arg) ? arg : JSON.stringify(arg.length > 60 ? `${arg.slice(0, 60)}…` : arg);
    const lines = [
      ...runs.map(({ program, args, remote }) => `runs     ${[program, ...args.map(word)].join(" ")}${where(remote)}`),
      ...reads.map(({ path, remote }) => `reads    ${path}${where(remote)}`),
      ...writes.map(({ path, how, remote }) => `writes   ${path} (${how})${where(remote)}`),
      ...deletes.map(({ path, moved, remote }) => `${moved ? "moves  " : "deletes"}  ${path}${where(remote)}`),
    ];
    const verdict = `verdict  ${DECISIONS[decision]}${shadow && decision !== "pass" ? " (shadow mode: only recorded)" : ""}`;
    return [...new Set(lines), verdict, ...(message ? ["", message] : [])].join("\n");
  },
});

export const showLog = defineOperation({
  name: "guard_log",
  summary: "List the guard's recent decisions and overrides, newest first.",
  tier: "shell",
  input: v.strictObject({
    limit: v.optional(wholeNumber(1, 10_000), 20),
    decision: v.optional(v.picklist(LOGGED)),
    match: v.optional(v.string()),
  }),
  cli: { help: { limit: "How many", decision: "Only these", match: "Only those whose call or rule holds this text" } },
  ignoresConfig: true,
  run({ limit, decision, match = "" }, { project }) {
    const wanted = match.toLowerCase();
    const entries = entriesOf(project).filter(
      (entry) =>
        (decision ?? entry.decision) === entry.decision &&
        [entry.call, ...entry.rules].some((text) => text.toLowerCase().includes(wanted)),
    );
    return { entries: entries.slice(0, limit), total: entries.length };
  },
  render: ({ entries }) =>
    entries
      .map(
        ({ at, decision, shadow, rules, call }) =>
          `${ageOf(at)}: ${decision}${shadow ? " (shadow)" : ""} by ${rules.join(", ")}\n${call.replace(/^/gm, "    ")}`,
      )
      .join("\n") || "The guard has stopped nothing yet.",
});
