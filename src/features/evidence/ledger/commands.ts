import * as v from "valibot";
import { Failure, usageFailure } from "../../../core/base/failure.ts";
import { wholeNumber } from "../../../core/base/issues.ts";
import { ageOf, columns, counted, listed } from "../../../core/base/words.ts";
import { storeHolds } from "../../../core/erase/durable.ts";
import type { Context } from "../../../core/operation/context.ts";
import { defineOperation } from "../../../core/operation/operation.ts";
import { withPersonal } from "../../../core/operation/personal.ts";
import { switchedOff } from "../../../core/operation/schemas.ts";
import type { FailedTest } from "../../../core/runners/runner.ts";
import { damagedWarning, reachText, summed } from "../../../core/store/backups/erasing.ts";
import { Phrases, SHORTEST_IN_NAMES } from "../../../core/store/phrases.ts";
import { failureLinesOf } from "../checks/wording.ts";
import { digestsOf, erasable, eraseTexts, renamed } from "./erase.ts";
import { type Entry, KINDS, LEDGER_STORE, ledgerOf } from "./ledger.ts";
import { type Group, RUNS_FOR_A_RATE, statsOf } from "./stats.ts";
import { allDamage } from "./verify.ts";

const verify = defineOperation({
  name: "ledger_verify",
  summary: "Follow the ledger's chain from end to end, and name any edit, gap or truncation.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run(_, context) {
    const ledger = ledgerOf(context);
    // Before anything is added, which would settle where the ledger ends.
    const damage = allDamage(ledger);
    return {
      sound: damage.length === 0,
      head: (damage.length === 0 ? ledger.catchUp() : ledger).last() ?? null,
      damage,
    };
  },
  render: ({ sound, head, damage }) =>
    sound
      ? `The ledger is sound: ${counted(head?.seq ?? 0, "entry", "entries")}${head ? `, ending in ${head.hash}` : ""}.`
      : [
          ...damage.slice(0, 20).map(({ detail }) => detail),
          `The ledger is damaged in ${counted(damage.length, "place")}. No pass from before a break in the chain counts; run the checks again.`,
        ].join("\n"),
  fellShort: ({ sound }) => !sound,
});

function gistOf({ kind, subject, facts }: Entry, text: Record<string, unknown> | null): string {
  const parts = {
    run: [facts.outcome, text?.command ?? facts.check],
    imported: [facts.kind, Object(facts.facts).outcome, text?.command],
    claim: [subject, !facts.from_prompt && text?.intent],
    settlement: [subject, facts.status],
    session: [facts.phase, text?.label],
    call: [facts.tool],
    decision: [facts.decision, facts.rules],
    event: [facts.kind, facts.tool, facts.decision],
    integration: [subject, facts.outcome, facts.merged],
    erasure: [facts.seqs],
  };
  return (parts[kind] ?? []).filter(Boolean).join(" ").replace(/\s+/g, " ").slice(0, 120);
}

const log = defineOperation({
  name: "ledger_log",
  summary: "List the ledger's entries, newest first. With --json, their facts and text too.",
  tier: "shell",
  input: v.strictObject({
    limit: v.optional(wholeNumber(1, 1_000_000), 20),
    kind: v.optional(v.picklist(KINDS)),
    session: v.optional(v.string()),
  }),
  cli: {
    help: { limit: "How many", kind: "Only this kind; by default, all but tool calls", session: "Only this session's" },
  },
  ignoresConfig: true,
  run({ limit, kind, session }, context) {
    const ledger = ledgerOf(context).catchUp();
    const where = `kind ${kind ? "=" : "!="} ? ${session ? "AND instr(session, ?)" : ""}`;
    const entries = ledger.entries<Entry["facts"]>(where, [kind ?? "call", ...(session ? [session] : [])], limit);
    return {
      entries: entries.map((entry) => ({ ...entry, text: ledger.textOf<Record<string, unknown>>(entry) ?? null })),
    };
  },
  render: ({ entries }) =>
    columns(
      entries.map((entry) => [
        `${entry.seq}`,
        ageOf(new Date(entry.at).toISOString()),
        entry.kind,
        gistOf(entry, entry.text),
      ]),
    ).join("\n") || "The ledger has no such entry.",
});

export const showEntry = defineOperation({
  name: "ledger_show",
  summary: "Show one entry with its text, such as the output of a run.",
  tier: "shell",
  input: v.strictObject({ entry: wholeNumber(1, Number.MAX_SAFE_INTEGER) }),
  cli: { positionals: ["entry"], help: { entry: "Its number" } },
  ignoresConfig: true,
  run({ entry: seq }, context) {
    const ledger = ledgerOf(context);
    const [entry] = ledger.entries<Entry["facts"]>("seq = ?", [seq]);
    if (!entry) throw new Failure("not_found", `The ledger has no entry ${seq}. \`rutter ledger log\` lists them.`);
    return { ...entry, text: ledger.textOf<Record<string, unknown>>(entry) ?? null };
  },
  render: (entry) =>
    [
      `${entry.seq}: ${entry.kind} ${gistOf(entry, entry.text)}`,
      `By ${entry.actor}, ${ageOf(new Date(entry.at).toISOString())}.`,
      entry.text?.reason,
      ...failureLinesOf(entry.text?.failures as FailedTest[] | undefined, Number.POSITIVE_INFINITY),
      entry.text?.output,
    ]
      .filter(Boolean)
      .join("\n"),
});

const stats = defineOperation({
  name: "ledger_stats",
  summary: "Give pass rates by check, agent and model, and name flaky checks.",
  tier: "shell",
  input: v.strictObject({}),
  ignoresConfig: true,
  run: (_, context) => statsOf(ledgerOf(context)),
  render(groups) {
    if (groups.checks.length === 0) return "No run is recorded yet.";
    const rowOf = (
      { name, passed, failed, unobserved, pass_rate, flaky, repairs }: Group,
      isCheck: boolean,
    ): string[] => [
      name.replace(/\s+/g, " ").slice(0, 60),
      `${passed}`,
      `${failed}`,
      `${unobserved}`,
      `${repairs}`,
      pass_rate === null ? "too few runs" : `${Math.round(100 * pass_rate)}%`,
      isCheck && flaky > 0 ? `flaky on ${counted(flaky, "state")} of the files` : "",
    ];
    const rows = Object.entries(groups).flatMap(([title, own]) =>
      own.length > 0
        ? [
            [title, "passed", "failed", "unobserved", "repairs", "pass rate"],
            ...own.map((group) => rowOf(group, title === "checks")),
            [],
          ]
        : [],
    );
    return [
      ...columns(rows),
      `A rate needs ${RUNS_FOR_A_RATE} runs. Agents get different work and run checks at different times, so it does not rank them.`,
    ].join("\n");
  },
});

const erase = defineOperation({
  name: "ledger_erase",
  summary: "Erase the text of entries for good, or one text from all that Rutter keeps. The chain still verifies.",
  tier: "shell",
  unstored: ["text"],
  input: v.strictObject({
    entries: v.optional(v.array(v.pipe(v.string(), v.digits("must be numbers"))), []),
    text: v.optional(v.pipe(v.string(), v.trim(), v.minLength(4, "must have at least 4 characters"))),
    yes: switchedOff,
  }),
  cli: {
    positionals: ["entries"],
    stdin: "text",
    help: {
      entries: "Their numbers",
      text: "Erase this from every store, log and backup",
      yes: "Do it; without this they are only listed",
    },
  },
  ignoresConfig: true,
  async run({ entries, text, yes }, context) {
    if (entries.length === 0 && !text) throw usageFailure("Give the entries' numbers, or --text.");
    const phrase = text ? new Phrases([text]) : undefined;
    const { db } = ledgerOf(context).catchUp();
    const digests = digestsOf(entries.map(Number), context);
    const named = phrase ? renamed(db, phrase).map(({ seq }) => seq) : [];
    const others = (await context.inventory()).durable.filter(({ name }) => name !== LEDGER_STORE.name);
    const holding = (owner: Context): string[] =>
      others.flatMap((store) => (phrase && storeHolds(owner, store, phrase) ? store.nouns[1] : []));
    const personal = (await withPersonal(context, holding)) ?? [];
    return {
      entries: [...new Set([...erasable(db, digests, phrase), ...named])].sort((a, b) => a - b),
      stores: [...holding(context), ...personal.map((things) => `personal ${things}`)],
      spares_names: text !== undefined && text.length < SHORTEST_IN_NAMES,
      erased: yes,
      ...(yes ? await eraseTexts(digests, phrase, context) : summed([])),
    };
  },
  render({ entries, stores, spares_names, erased, ...reach }, { project }) {
    const places = [
      ...(entries.length > 0
        ? [`the text of ${entries.length === 1 ? "entry" : "entries"} ${listed(entries.map(String), 50)}`]
        : []),
      ...stores.map((things) => (things === "undone writes" ? `the ${things} that hold it` : `that text in ${things}`)),
    ];
    const names = spares_names
      ? ` Names and ids keep it, since it has fewer than ${SHORTEST_IN_NAMES} characters.`
      : "";
    if (!erased)
      return `With --yes, this would erase ${places.join("; ") || "no entry here, only that text"}, and its copies in logs and backups.${names}${damagedWarning(project)}`;
    if (places.length + reach.backups === 0)
      return `No store has such a text, and now no log or history has${reachText(reach)}${names}`;
    return `Erased ${places.join("; ") || "that text"}${reachText(reach)}${names} Your own files, and reports, bundles and backups that you wrote elsewhere, may still hold it.`;
  },
  fellShort: ({ erased }) => !erased,
});

export const LEDGER_COMMANDS = [verify, log, showEntry, stats, erase];
