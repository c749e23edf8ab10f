import type { EventOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision } from "../../core/decision/decision.ts";
import { inert } from "../../core/operation/frame.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { haveSameBytes } from "../../core/worktree/copies.ts";
import type { ObservedChange } from "../../core/worktree/originals.ts";
import { Originals } from "../../core/worktree/originals.ts";
import { findingsOf } from "./after-call.ts";
import { judge } from "./engine.ts";
import type { LeftFault } from "./faults.ts";
import { dropFaults, faultsAmong, isRefusal, leftFaults, noteFaults } from "./faults.ts";
import type { Breach, Rulebook } from "./model.ts";
import { rulebookOf } from "./rulebook.ts";
import { ranAt } from "./runs.ts";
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
async function standingAmong(faults: LeftFault[], book: Rulebook, facts: Facts): Promise<Breach[]> {
  const { project, agent = "main" } = facts.here();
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

export async function atTurnEnd(
  { kind, wasHeld }: EventOf<"turn-end" | "subagent-end">,
  facts: Facts,
): Promise<Decision | undefined> {
  const context = facts.here();
  const { project, actor, agent = "main" } = context;
  const book = rulebookOf(project);
  if (book.guardrails.length === 0) return undefined;
  // A call that is still open ran in the background, was cut short, or never ran.
  const found: LeftFault[] = [];
  for (const call of (await facts.endedCalls()).filter(({ root }) => root === project.root)) {
    const { changes, breaches } = await findingsOf(call);
    found.push(...faultsAmong(changes, breaches, actor));
  }
  const faults = [...leftFaults(context, actor), ...found];
  const isJudged = faults.length > 0 || book.guardrails.some(({ at }) => at.includes("turn-end"));
  const changes = isJudged ? (await (await facts.turn()).changes()).map(lenient) : [];
  const standing = await standingAmong(faults, book, facts);
  const world = worldOf(project, { ranAt: (rule) => ranAt(context, rule) });
  const breaches = [
    ...standing.filter(({ path }) => [...changes, ...found].some((one) => one.path === path)),
    ...(changes.length > 0 ? await judge({ moment: "turn-end", agent, changes, world }, book.guardrails, project) : []),
  ];
  const isHeld = !wasHeld && !book.levels.shadow && breaches.some(({ rule }) => rule.level === "deny");
  const text = breaches.length > 0 && !book.levels.shadow ? redact(inert(linesOf(breaches).join("\n"))) : undefined;
  const reason = `${text}\nSee to that before you finish. If the change is not yours, or you cannot, tell the user.`;
  return {
    ...(isHeld ? { stop: { decision: "deny", reason } } : { notice: text }),
    note: breaches.length > 0 ? { fired: namesOf(breaches) } : undefined,
    record({ stop }) {
      noteFaults(context, found);
      // A turn that is held is judged once more, and a subagent's changes are its parent's too.
      if (!stop && kind === "turn-end")
        dropFaults(
          context,
          faults.filter(({ path }) => !standing.some((breach) => breach.path === path && isRefusal(breach))),
        );
      if (!wasHeld) tallyHits(context, breaches);
    },
  };
}
