// What memory did, and why.

import * as v from "valibot";
import { ageOf, counted } from "../../core/base/words.ts";
import { defineOperation, type Operation } from "../../core/operation/operation.ts";
import { QuerySchema, switchedOff } from "../../core/operation/schemas.ts";
import { openTallies } from "../../core/store/tallies.ts";
import { promptQuery } from "./moments/choose.ts";
import type { Explanation } from "./moments/explain.ts";
import { askPersonal } from "./personal.ts";
import { BY_MEMORY, BY_MOMENT, MOMENTS } from "./usage.ts";
import { MemoryView } from "./view.ts";

const LISTED = 5;

const stats = defineOperation({
  name: "memory_stats",
  summary: "Show what was pushed, fetched and never used, and what it cost in tokens.",
  tier: "shell",
  input: v.strictObject({}),
  run(_input, context) {
    const tallies = context.resources.use(openTallies);
    const [byMemory, byMoment] = [tallies.bySubject(BY_MEMORY), tallies.bySubject(BY_MOMENT)];
    const live = new MemoryView(context).gists();
    const memories = live.map(({ id, gist }) => ({ id, gist, pushed: 0, fetched: 0, tokens: 0, ...byMemory.get(id) }));
    const moments = MOMENTS.map((moment) => ({ moment, times: 0, tokens: 0, ...byMoment.get(moment) }));
    const total = (name: string): number => byMemory.values().reduce((sum, counts) => sum + (counts[name] ?? 0), 0);
    return {
      live: live.length,
      pushed: total("pushed"),
      fetched: total("fetched"),
      never_used: memories.filter(({ pushed, fetched }) => pushed + fetched === 0).length,
      tokens: moments.reduce((sum, { tokens }) => sum + tokens, 0),
      moments,
      memories: memories.sort((a, b) => b.tokens - a.tokens),
    };
  },
  render({ live, pushed, fetched, never_used, tokens, moments, memories }) {
    const section = (title: string, own: typeof memories): string[] => {
      const lines = own
        .slice(0, LISTED)
        .map(
          (one) =>
            `  [${one.id}]${one.pushed ? ` (pushed ${one.pushed}, fetched ${one.fetched}, ${one.tokens} tokens)` : ""} ${one.gist}`,
        );
      return own.length > 0 ? ["", `${title} (${own.length})`, ...lines] : [];
    };
    return [
      `${counted(live, "live memory", "live memories")}: pushed ${counted(pushed, "time")}, fetched ${counted(fetched, "time")}; ${never_used} never used.`,
      `About ${counted(tokens, "token")} went to the model unasked, at four characters a token.`,
      ...moments
        .filter(({ times }) => times > 0)
        .map(
          (one) =>
            `  ${one.moment.padEnd(9)}${counted(one.times, "time").padStart(12)}${counted(one.tokens, "token").padStart(18)}`,
        ),
      ...section(
        "Pushed and fetched",
        memories.filter((one) => one.pushed > 0 && one.fetched > 0),
      ),
      ...section(
        "Pushed, never fetched",
        memories.filter((one) => one.pushed > 0 && one.fetched === 0),
      ),
      ...section(
        "Never used, oldest first",
        memories.filter((one) => one.pushed + one.fetched === 0),
      ),
    ].join("\n");
  },
});

export const why = defineOperation({
  name: "memory_why",
  summary: "Show why each memory would or would not be pushed for a prompt. Nothing is marked or counted.",
  tier: "shell",
  unstored: ["text"],
  input: v.strictObject({ text: QuerySchema, failure: switchedOff }),
  cli: {
    positionals: ["text"],
    stdin: "text",
    help: { text: "The prompt", failure: "Take the text for a failed command on its first line, and its output below" },
  },
  prefersService: true,
  async run({ text, failure }, context): Promise<Explanation> {
    const { explainPush, joined } = await import("./moments/explain.ts");
    const own = await explainPush(text, failure, context);
    const personal = await askPersonal(why, { text: failure ? text : promptQuery(text, context), failure }, context);
    return personal ? joined(own, personal) : own;
  },
  render({ results, others, ranked_by }) {
    const shown = results.filter(({ pushed }) => pushed).length;
    const lines = results.flatMap(({ id, gist, pushed, score, reason, evidence }) => [
      "",
      `${pushed ? "Shown" : "Not shown"}: [${id}] ${gist}`,
      `  ${reason}`,
      ...(score === null ? [] : [`  Score ${score.toFixed(1)}${evidence && `, from ${evidence}`}.`]),
    ]);
    const rest = `${counted(others, "other live memory is", "other live memories are")} further off still in ${ranked_by === "text" ? "words" : "words and meaning"}.`;
    return [
      `With this text, an agent would be shown ${shown > 0 ? counted(shown, "memory", "memories") : "no memory"}.`,
      ...lines,
      "",
      ...(others > 0 ? [rest] : []),
      "A session is shown each memory once, or again if the first match was weak and a later one is stronger.",
    ].join("\n");
  },
});

const handoff = defineOperation({
  name: "memory_handoff",
  summary: "Show where the last session on this branch stopped.",
  tier: "shell",
  input: v.strictObject({}),
  async run(_input, context) {
    const { lastHandoff, renderHandoff } = await import("./moments/handoff.ts");
    const last = lastHandoff(context);
    return { handoff: last ?? null, text: last ? renderHandoff(last) : null };
  },
  render: ({ handoff, text }) =>
    handoff
      ? `Kept ${ageOf(handoff.at)}.\n${text}`
      : "No session on this branch has left a handoff in the last 14 days.",
});

export const INSIGHT: Operation[] = [stats, why, handoff];
