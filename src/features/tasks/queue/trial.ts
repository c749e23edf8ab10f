// Tries several items together, and bisects to the first that is at fault.

import { Failure, messageOf } from "../../../core/base/failure.ts";
import { listed } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { Project } from "../../../core/project/project.ts";
import { inTemporaryWorktree } from "../../../core/worktree/temporary.ts";
import type { Checked } from "../../evidence/index.ts";
import { shortRef } from "../git.ts";
import { storeOf } from "../store.ts";
import { checkIn, SETUP } from "./checking.ts";
import type { Item } from "./items.ts";
import { mergeItem } from "./merging.ts";

export interface Verdict {
  item: Item;
  outcome: "passed" | "failed" | "unobserved" | "conflict";
  detail: string;
  /** The commit that the checks ran on. */
  merged?: string;
  runs?: number[];
  conflicts?: string[];
}

/** An item, and the merge of it with all before it. */
interface Step {
  item: Item;
  commit: string;
}

const interrupted = (): Failure => new Failure("interrupted", "It was interrupted.");

/** One that cannot be merged onto those before it gets no verdict, since they may not land. */
async function mergeAll(own: Project, items: Item[], context: Context): Promise<[Step[], Verdict[]]> {
  const [steps, verdicts]: [Step[], Verdict[]] = [[], []];
  for (const item of items) {
    try {
      const merge = await mergeItem(own, item, storeOf(context).task(item.task).title);
      if ("commit" in merge) steps.push({ item, ...merge });
      else if (steps.length === 0) verdicts.push({ item, outcome: "conflict", ...merge });
    } catch (error) {
      if (Object(error).code === "interrupted") throw error;
      if (steps.length === 0) verdicts.push({ item, outcome: "unobserved", detail: messageOf(error) });
    }
  }
  return [steps, verdicts];
}

/** The outcomes of the checks that do not pass, though they do on the base. */
const newFaults = ({ faults }: Checked, base: Checked | undefined): string[] =>
  base?.faults.has(SETUP) ? [] : [...faults].flatMap(([name, outcome]) => (base?.faults.has(name) ? [] : outcome));

/** For steps with no fault of their own. */
function blameless(steps: Step[], checked: Checked, base: Checked | undefined): Verdict[] {
  const about = { merged: steps.at(-1)?.commit, runs: checked.runs };
  return steps.map(({ item }) => {
    if (checked.faults.size === 0) return { item, outcome: "passed", detail: checked.detail, ...about };
    const lead = `${shortRef(item.base_ref)} itself does not pass in a new worktree, so this is no fault of the task.`;
    return { item, outcome: "unobserved", detail: `${lead}\n${base?.detail}`, ...about };
  });
}

function atFault({ item, commit }: Step, before: Step[], checked: Checked, base: Checked | undefined): Verdict {
  const outcome = newFaults(checked, base).includes("failed") ? "failed" : "unobserved";
  const others = before.map((step) => step.item.task);
  const known = [...checked.faults.keys()].filter((name) => base?.faults.has(name));
  const branch = shortRef(item.base_ref);
  // The checks' output is last, since a long message is cut short.
  const detail = [
    known.length > 0 && `Not its fault, since ${branch} does not pass there either: ${listed(known)}.`,
    others.length > 0 && outcome === "failed" && `It was merged after ${listed(others, 8)}.`,
    commit !== item.work_commit &&
      outcome === "failed" &&
      `If it passes by itself, merge ${branch} into it first, and install any packages that brings.`,
    checked.detail,
  ];
  return { item, outcome, detail: detail.filter(Boolean).join("\n"), merged: commit, runs: checked.runs };
}

/**
 * The items share a base and a command. The first always gets a verdict, and those that get none are for another trial.
 * Each run has a new worktree, so that it sees nothing that an earlier one built.
 */
export async function tryTogether(items: Item[], base: string, isSound: boolean, context: Context): Promise<Verdict[]> {
  const command = items[0]?.verify_command ?? null;
  const inWorktree = <Result>(commit: string, work: (own: Project) => Promise<Result>): Promise<Result> =>
    inTemporaryWorktree(context.project, commit, async (own, isStopped) => {
      const result = await work(own);
      if (isStopped()) throw interrupted();
      return result;
    });
  async function check(own: Project, since: string | undefined): Promise<Checked> {
    const checked = await checkIn(own, since, command, context);
    if (checked.wasInterrupted) throw interrupted();
    return checked;
  }

  const { steps, unmerged, all } = await inWorktree(base, async (own) => {
    const [steps, unmerged] = await mergeAll(own, items, context);
    return { steps, unmerged, all: steps.length > 0 ? await check(own, base) : undefined };
  });
  if (!all) return unmerged;
  let onBase: Checked | undefined;
  async function isAtFault(checked: Checked): Promise<boolean> {
    if (checked.faults.size === 0 || checked.isUncheckable) return checked.faults.size > 0;
    if (!isSound) onBase ??= await inWorktree(base, (own) => check(own, undefined));
    return newFaults(checked, onBase).length > 0;
  }
  if (!(await isAtFault(all))) return [...unmerged, ...blameless(steps, all, onBase)];

  let good: { count: number; checked: Checked } | undefined;
  let bad = { count: steps.length, checked: all };
  while (bad.count - (good?.count ?? 0) > 1) {
    const count = (bad.count + (good?.count ?? 0)) >> 1;
    const checked = await inWorktree((steps[count - 1] as Step).commit, (own) => check(own, base));
    if (await isAtFault(checked)) bad = { count, checked };
    else good = { count, checked };
  }
  const before = steps.slice(0, bad.count - 1);
  return [
    ...unmerged,
    ...(good ? blameless(before, good.checked, onBase) : []),
    atFault(steps[bad.count - 1] as Step, before, bad.checked, onBase),
  ];
}
