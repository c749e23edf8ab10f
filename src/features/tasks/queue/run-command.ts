import * as v from "valibot";
import { EXIT, usageFailure } from "../../../core/base/failure.ts";
import { counted, printable } from "../../../core/base/words.ts";
import { switchedOff } from "../../../core/operation/schemas.ts";
import { redact } from "../../../core/secrets/redaction.ts";
import { callerOf, workerOf } from "../callers.ts";
import { shortRef } from "../git.ts";
import { defineCommand, ItemId, Name, OWNER_HELP } from "../schemas.ts";
import { itemView } from "../views.ts";
import { itemTitle, tidiedLines } from "../wording.ts";
import type { Tidied } from "../worktrees/tidy.ts";
import { mergeRef } from "./landing.ts";
import type { Integration } from "./run.ts";

const resultView = ({ item, ...rest }: Integration) => ({
  ...rest,
  item: itemView(item),
  ref: item.state === "verified" ? mergeRef(item) : null,
});
type Result = ReturnType<typeof resultView>;

const exitOf = ({ outcome, refusal }: Result): number =>
  outcome === "unobserved" ? EXIT.unobserved : outcome === "passed" && !refusal ? EXIT.done : EXIT.failed;

/** For items that fared alike. */
function nextFor(alike: Result[]): string | undefined {
  const { item, advanced, refusal, ref } = alike[0] as Result;
  const base = shortRef(item.base_ref);
  const tasks = alike.map((one) => one.item.task).join(", ");
  const [are, them] = alike.length > 1 ? ["are", "them"] : ["is", "it"];
  return {
    passed: advanced
      ? `${base} is now at ${item.merged_commit?.slice(0, 8)}, and ${tasks} ${are} integrated.`
      : `${base} has ${them} already, so ${tasks} ${are} integrated.`,
    verified: refusal
      ? `${base} was not moved: ${refusal}`
      : `No branch was moved. \`git merge --ff-only ${ref}\` on ${base}, or this command with --advance, integrates ${them}.`,
    unobserved: `That is neither passed nor failed. Mend the cause, and enqueue ${them} again.`,
    failed: `${tasks} has gone back to its owner.`,
    queued: `${tasks} ${are} queued again.`,
  }[item.state as string];
}

function textOf({ results, tidied }: { results: Result[]; tidied: Tidied[] }): string {
  const groups = Map.groupBy(results, ({ item }) => `${item.state} ${item.merged_commit} ${item.detail}`);
  const blocks = [...groups.values()].map((alike) =>
    [...alike.map(({ item, outcome }) => `${itemTitle(item)}: ${outcome}.`), alike[0]?.item.detail, nextFor(alike)]
      .filter(Boolean)
      .join("\n"),
  );
  return [...blocks, tidiedLines(tidied).join("\n")].filter(Boolean).join("\n\n");
}

export const run = defineCommand({
  name: "task_integrate_run",
  summary:
    "Merge all that is queued in a temporary worktree, run the checks there, and find any item at fault. Exits 0 passed, 1 failed or in conflict, 2 unobserved.",
  tier: "execute",
  input: v.strictObject({
    item: v.optional(ItemId),
    advance: switchedOff,
    watch: switchedOff,
    worker: v.optional(Name),
  }),
  cli: {
    positionals: ["item"],
    only: ["worker", "watch"],
    help: {
      item: "Try this one alone",
      advance: "Fast-forward the base branch to what passes",
      watch: "Go on with whatever is queued next, until interrupted",
      worker: OWNER_HELP,
    },
  },
  async run({ item, advance, watch, worker }, context) {
    if (watch && item) throw usageFailure("Name an item, or watch the queue, not both.");
    const request = { id: item, advances: advance, worker: workerOf(callerOf(context, worker)) };
    if (!watch) {
      const { results: own, tidied } = await (await import("./run.ts")).runQueue(request, context);
      const results = own.map(resultView);
      // The fields of the one that fared worst stand at the top too.
      const worst = [EXIT.failed, EXIT.unobserved].map((code) => results.find((one) => exitOf(one) === code));
      return { ...((worst.find(Boolean) ?? results[0]) as Result), results, tidied };
    }
    const watched = { item: null, results: [] as Result[], tidied: [] as Tidied[] };
    console.warn("Watching the queue. Ctrl-C ends that.");
    await (await import("./watch.ts")).watchQueue(request, context, ({ results: own, tidied }) => {
      const results = own.map(resultView);
      console.warn(`${printable(redact(textOf({ results, tidied })))}\n`);
      watched.results.push(...results);
      watched.tidied.push(...tidied);
    });
    return watched;
  },
  render: (output) => (output.item ? textOf(output) : `Stopped after ${counted(output.results.length, "item")}.`),
  exitCode: (output) => (output.item ? exitOf(output) : EXIT.done),
});
