import * as v from "valibot";
import { Failure, usageFailure } from "../../../core/base/failure.ts";
import { wholeNumber } from "../../../core/base/issues.ts";
import { ageOf, counted } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { defineOperation, type Operation } from "../../../core/operation/operation.ts";
import { Backlog } from "../../../core/retrieval/backlog.ts";
import { ContentSchema, GistSchema, IdSchema, ReasonSchema } from "../record.ts";
import { openMemory } from "../store.ts";
import { MemoryView } from "../view.ts";
import type { Resolution } from "./decide.ts";
import { DUE_FROM, journalSize, SKILL_NAME } from "./due.ts";
import { firstPart, nextPart } from "./parts.ts";
import type { Step } from "./undo.ts";

const Id = wholeNumber(1, Number.MAX_SAFE_INTEGER);
const GROUP = { group_id: Id, absorb: v.pipe(v.array(IdSchema), v.minLength(1, "must name a journal entry")) };
const TEXT = { gist: GistSchema, content: ContentSchema };

const VERB = { tier: "write", mode: "consolidator", render: firstPart } as const;

const decide = async (decision: Resolution, context: Context): Promise<object> =>
  (await import("./decide.ts")).decide(decision, context);

const nextGroup = defineOperation({
  ...VERB,
  name: "memory_next_group",
  summary: "Get the next group of journal entries, with the long-term records that they might belong in.",
  input: v.strictObject({}),
  run: async (_input, context) => (await import("./serve.ts")).nextGroup(context),
});

const readOn = defineOperation({
  ...VERB,
  name: "memory_next_part",
  summary: "Get the next part of a result that says it goes on.",
  input: v.strictObject({}),
  run: nextPart,
  render: String,
});

const merge = defineOperation({
  ...VERB,
  name: "memory_merge",
  summary:
    "Rewrite the anchor or a candidate (target) so that it also holds the entries in absorb, which it then replaces.",
  input: v.strictObject({ ...GROUP, target: IdSchema, ...TEXT }),
  run: (input, context) => decide({ verb: "merge", ...input }, context),
});

const promote = defineOperation({
  ...VERB,
  name: "memory_promote",
  summary: "Make one long-term record that replaces the entries in absorb.",
  input: v.strictObject({ ...GROUP, ...TEXT }),
  run: (input, context) => decide({ verb: "promote", ...input }, context),
});

const discard = defineOperation({
  ...VERB,
  name: "memory_discard",
  summary: "Retire the entries in absorb, which hold no lasting lesson.",
  input: v.strictObject({ ...GROUP, reason: ReasonSchema }),
  run: (input, context) => decide({ verb: "discard", ...input }, context),
});

const backlog = defineOperation({
  name: "memory_backlog",
  summary: "How many passages the service has yet to embed. None, if it has no model.",
  tier: "internal",
  input: v.strictObject({}),
  prefersService: true,
  run: (_input, { resources, embedder }) =>
    embedder ? new Backlog(resources.use(openMemory).db).size(embedder.model.id) : 0,
  render: String,
});

const renderStep = ({ id, run, verb, at, changes, is_undone }: Step): string =>
  `Step ${id} of run ${run}, ${ageOf(at)}: ${verb} ${changes.map(([memory]) => `[${memory}]`).join(" ")}${is_undone ? " (undone)" : ""}`;

const overview = defineOperation({
  name: "memory_consolidation",
  summary: "Show the groups that a consolidation would work on, and the steps of the last one. Changes nothing.",
  tier: "shell",
  input: v.strictObject({}),
  async run(_input, context) {
    const [{ planGroups }, { spaceOf, awaitVectors }, { stepsWhere }] = await Promise.all([
      import("./plan.ts"),
      import("./points.ts"),
      import("./undo.ts"),
    ]);
    const view = new MemoryView(context);
    await awaitVectors(context);
    const space = spaceOf(view);
    const journal = journalSize(view);
    const steps = stepsWhere(view, "run = (SELECT max(run) FROM consolidation_step)").reverse();
    return {
      journal,
      due: journal >= DUE_FROM,
      grouped_by: space.byWords ? "words" : "meaning",
      groups: planGroups(space),
      steps,
    };
  },
  render({ journal, due, grouped_by, groups, steps }) {
    const joint = groups.filter(({ anchor, members }) => anchor || members.length > 1);
    const lines = joint
      .slice(0, 20)
      .map(
        ({ anchor, members }) => `  ${members.map((id) => `[${id}]`).join(" ")}${anchor ? ` with [${anchor}]` : ""}`,
      );
    return [
      `${counted(journal, "memory", "memories")} in the journal, in ${counted(groups.length, "group")} by ${grouped_by}; ${joint.length} could merge.`,
      ...lines,
      `Consolidation is ${due ? "due" : `not due until there are ${DUE_FROM}`}. In the agent, /${SKILL_NAME} runs it.`,
      ...steps.map(renderStep),
    ].join("\n");
  },
});

const undo = defineOperation({
  name: "memory_undo",
  summary: "Take back a step of a consolidation, or a whole run.",
  tier: "shell",
  input: v.strictObject({ step: v.optional(Id), run: v.optional(Id) }),
  cli: {
    positionals: ["step"],
    help: { step: "As `rutter memory consolidation` lists it", run: "Every step of this run" },
  },
  async run({ step, run }, context) {
    if ((step === undefined) === (run === undefined)) throw usageFailure("Give a step, or --run with a run's number.");
    const { stepsWhere, undoSteps } = await import("./undo.ts");
    const view = new MemoryView(context);
    const undone = undoSteps(
      view,
      () => stepsWhere(view, `NOT is_undone AND ${step ? "id" : "run"} = ?`, step ?? run ?? 0),
      context.actor,
    );
    if (undone.length === 0)
      throw new Failure("not_found", "There is no such step left to undo. `rutter memory consolidation` lists them.");
    return { undone: undone.map((one) => ({ ...one, is_undone: true })) };
  },
  render: ({ undone }) => undone.map(renderStep).join("\n"),
});

export const CONSOLIDATION: Operation[] = [nextGroup, readOn, merge, promote, discard, backlog, overview, undo];
