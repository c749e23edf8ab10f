import type { Turn } from "../../core/call/ended-call.ts";
import type { EventOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision } from "../../core/decision/decision.ts";
import type { Want } from "../../core/decision/wants.ts";
import type { Context } from "../../core/operation/context.ts";
import { inert } from "../../core/operation/frame.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { haveSameBytes } from "../../core/worktree/copies.ts";
import type { ObservedChange } from "../../core/worktree/originals.ts";
import { Originals } from "../../core/worktree/originals.ts";
import { findingsOf } from "./after-call.ts";
import { changesFor, judge } from "./engine.ts";
import type { LeftFault } from "./faults.ts";
import { dropFaults, faultsAmong, isRefusal, leftFaults, noteFaults } from "./faults.ts";
import type { OptionsOf } from "./format.ts";
import type { Breach, Rulebook } from "./model.ts";
import { rulebookOf } from "./rulebook.ts";
import { ranAt, ranOnTheseFiles } from "./runs.ts";
import { tallyHits } from "./tally.ts";
import { linesOf, namesOf } from "./wording.ts";
import { worldOf } from "./world.ts";

/** Where no copy was kept, all of a file's text counts as new. */
const lenient = (change: ObservedChange): ObservedChange => ({
  ...change,
  before() {
    try {
      return change.before();
    } catch {
      return undefined;
    }
  },
});

/** Those of the faults that are there still. */
async function standingAmong(faults: LeftFault[], book: Rulebook, context: Context, facts: Facts): Promise<Breach[]> {
  const { project, agent = "main" } = context;
  const changes = facts.held.use(new Originals(project)).changesOf(faults).map(lenient);
  const breaches: Breach[] = [];
  for (const rule of book.guardrails) {
    const own = changes.filter(
      (change, at) =>
        faults[at]?.broke.includes(rule.name) &&
        (change.existed !== change.exists ||
          (change.exists && !haveSameBytes(change.original() ?? "", `${project.root}/${change.path}`))),
    );
    // Whom the rule is for was settled when it was broken.
    if (own.length > 0)
      breaches.push(
        ...(await judge(
          { moment: "change", agent, changes: own, world: worldOf(project) },
          [{ ...rule, for: [] }],
          project,
        )),
      );
  }
  return breaches;
}

interface Judged {
  breaches: Breach[];
  /** For each that a run would mend. The ledger may show that there was one. */
  wants: Map<Breach, Want>;
  keepFaults(isOver: boolean): void;
}

async function inWorktree(turn: Turn, mayHold: boolean, facts: Facts): Promise<Judged> {
  const { context } = turn;
  const { project, actor, agent = "main" } = context;
  const book = rulebookOf(project);
  // A call that is still open ran in the background, was cut short, or never ran.
  const found: LeftFault[] = [];
  for (const call of (await facts.endedCalls()).filter(({ root }) => root === project.root)) {
    const { changes, breaches } = await findingsOf(call);
    found.push(...faultsAmong(changes, breaches, actor));
  }
  const faults = [...leftFaults(context, actor), ...found];
  const isJudged = faults.length > 0 || book.guardrails.some(({ at }) => at.includes("turn-end"));
  const changes = isJudged ? (await turn.changes()).map(lenient) : [];
  const standing = await standingAmong(faults, book, context, facts);
  const world = worldOf(project, { ranAt: (rule) => ranAt(context, rule) });
  const breaches = standing.filter(({ path }) => [...changes, ...found].some((one) => one.path === path));
  const wants = new Map<Breach, Want>();
  const scene = { moment: "turn-end", agent, changes, world } as const;
  for (const breach of changes.length > 0 ? await judge(scene, book.guardrails, project) : []) {
    const { rule } = breach;
    if (rule.check === "ran-since-edit") {
      if (await ranOnTheseFiles(rule, context, facts)) continue;
      const { must_run, any_exit } = rule.options as OptionsOf<"ran-since-edit">;
      const of = { commands: must_run, mayFail: any_exit, edits: changesFor(rule, scene).map(({ path }) => path) };
      wants.set(breach, { project, of, why: linesOf([breach]).join(), holds: mayHold && rule.level === "deny" });
    }
    breaches.push(breach);
  }
  function keepFaults(isOver: boolean): void {
    noteFaults(context, found);
    const isMended = ({ path }: LeftFault): boolean =>
      !standing.some((breach) => breach.path === path && isRefusal(breach));
    if (isOver) dropFaults(context, faults.filter(isMended));
  }
  return { breaches, wants, keepFaults };
}

export async function atTurnEnd(
  { kind, wasHeld }: EventOf<"turn-end" | "subagent-end">,
  facts: Facts,
): Promise<Decision | undefined> {
  const context = facts.here();
  const { guardrails, levels } = rulebookOf(context.project);
  if (guardrails.length === 0) return undefined;
  const mayHold = !wasHeld && !levels.shadow;
  const judged = await Promise.all((await facts.turns()).map((turn) => inWorktree(turn, mayHold, facts)));
  const wants = new Map(judged.flatMap((one) => [...one.wants]));

  function conclude(unmet: Want[]): Decision {
    const breaches = judged
      .flatMap((one) => one.breaches)
      .filter((breach) => !wants.has(breach) || unmet.includes(wants.get(breach) as Want));
    const untold = levels.shadow ? [] : breaches.filter((breach) => !wants.get(breach)?.holds);
    const text = redact(inert(linesOf(untold).join("\n")));
    const reason = `${text}\nIf the change is yours, see to that before you finish. If it is not, or you cannot, leave it as it is and tell the user.`;
    return {
      ...(mayHold && untold.some(({ rule }) => rule.level === "deny")
        ? { stop: { decision: "deny", reason } }
        : { notice: text }),
      note: breaches.length > 0 ? { fired: namesOf(breaches) } : undefined,
      record({ stop }) {
        // A turn that is held is judged once more, and a subagent's changes are its parent's too.
        for (const { keepFaults } of judged) keepFaults(!stop && kind === "turn-end");
        if (!wasHeld) tallyHits(context, breaches);
      },
    };
  }
  return wants.size > 0 ? { wants: [...wants.values()], conclude } : conclude([]);
}
