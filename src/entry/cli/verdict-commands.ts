// Commands that put a call through the hook's own pipeline, as far as the verdict.

import * as v from "valibot";
import { DECISION_EXITS, EXIT, messageOf, usageFailure } from "../../core/base/failure.ts";
import { readJsonInput } from "../../core/base/json-input.ts";
import { shellEvent } from "../../core/call/event.ts";
import { Facts } from "../../core/call/facts.ts";
import type { Decider } from "../../core/decision/decision.ts";
import { decideAll, explained } from "../../core/decision/verdict.ts";
import type { Context } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { DOWNLOADED, UNKNOWN } from "../../core/shell/effects.ts";
import { isWithin } from "../../core/shell/paths.ts";
import type { PolicyVerdict } from "../../features/rules/index.ts";
import { HARNESSES, harnessNamed, senderOf } from "../../harness/index.ts";
import { decidersOf, REFUSING } from "../registry/components.ts";

const refusing = (): Promise<Decider[]> => decidersOf(REFUSING);

const rules = async () => (await import("../../features/rules/index.ts")).loadPolicy();

async function judgeEvent(
  file: string | undefined,
  hook: string | undefined,
  context: Context,
): Promise<PolicyVerdict> {
  const raw = Object(await readJsonInput(file));
  const harness = hook ? harnessNamed(hook) : "hook_event_name" in raw && senderOf(raw);
  if (!harness) return (await rules()).outsideVerdict(raw, context, await refusing());
  const event = (await harness.hooks()).read(raw);
  if (event?.kind !== "before-tool") throw new Error("it is not from before a tool call");
  return (await rules()).policyVerdict(event, context, await refusing());
}

export const policyCheck = defineOperation({
  name: "policy_check",
  summary: "Judge a tool call, given as JSON. Exits 0 allow, 1 deny, 2 unobserved, 3 ask.",
  tier: "shell",
  input: v.strictObject({
    file: v.optional(v.string()),
    stdin: switchedOff,
    hook: v.optional(v.picklist(HARNESSES.map(({ name }) => name))),
    shadow: switchedOff,
  }),
  cli: {
    help: {
      file: "The event's file",
      stdin: "Read it from standard input, which is the default",
      hook: "It is this agent's own hook payload",
      shadow: "Give the decision, and exit 0 whatever it is",
    },
  },
  ignoresConfig: true,
  async run({ file, stdin, hook, shadow }, context) {
    if (file && stdin) throw usageFailure("Give only one of --file and --stdin.");
    const verdict = await judgeEvent(file, hook, context).catch(
      (error): PolicyVerdict => ({
        decision: "unobserved",
        rules: [],
        reason: `The event cannot be read: ${messageOf(error).slice(0, 300).replace(/\.$/, "")}.`,
      }),
    );
    return { ...verdict, shadow };
  },
  render: ({ decision, reason, shadow }) =>
    [decision.toUpperCase() + (shadow ? " (shadow)" : ""), reason].filter(Boolean).join("\n"),
  exitCode: ({ decision, shadow }) => (shadow ? EXIT.done : DECISION_EXITS[decision]),
});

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
  unstored: ["command"],
  input: v.strictObject({ command: v.string() }),
  cli: { positionals: ["command"], stdin: "command", help: { command: "The command, in quotes" } },
  async run({ command }, context) {
    const { project, actor, agent } = context;
    const cwd = isWithin(process.cwd(), project.root) ? process.cwd() : project.root;
    using facts = new Facts(shellEvent(command, { actor, agent, cwd }), context);
    const { decision, isShadow, rulings, message } = explained(await decideAll(await refusing(), facts));
    const { runs, reads, writes, deletes } = facts.effects();
    const files = <T extends { path: string }>(effects: T[]): T[] =>
      effects.map((effect) => ({ ...effect, path: legible(effect.path) }));
    return {
      decision,
      shadow: isShadow,
      rules: rulings.map(({ pack, rule, level }) => ({ pack, rule, level })),
      message,
      runs: runs.map(({ program, args, remote }) => ({ program: legible(program), args: args.map(legible), remote })),
      reads: files(reads.map(({ from: _, ...read }) => read)),
      writes: files(writes),
      deletes: files(deletes),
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
