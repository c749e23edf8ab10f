import type { Context } from "../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../core/operation/events.ts";
import { inert } from "../../core/operation/frame.ts";
import { redact } from "../../core/secrets/credentials.ts";
import { aftermathOf, isRefusal, remember } from "./aftermath.ts";
import { judge } from "./engine.ts";
import { namesOf, record } from "./history.ts";
import type { Breach, Rulebook } from "./model.ts";
import { discard, openSnapshots, sweepSnapshots, takeSnapshot } from "./snapshot.ts";
import { tallyHits } from "./tally.ts";
import { Notes } from "./trail.ts";
import { type TurnChange, turnChanges } from "./turn-changes.ts";
import { linesOf } from "./wording.ts";
import { worldOf } from "./world.ts";

/** A call that is still open ran in the background, was cut short, or never ran. */
async function closeCalls(goesOn: boolean, context: Context): Promise<void> {
  const { project, actor } = context;
  for (const { dir, manifest } of openSnapshots(project)) {
    if (manifest?.actor !== actor || manifest.root !== project.root) continue;
    const { root, rules, named, told, inBackground, isCarried } = manifest;
    try {
      await remember(await aftermathOf(dir, manifest, context), manifest, context, inBackground && !isCarried);
    } finally {
      discard(dir);
    }
    if (goesOn && inBackground)
      await takeSnapshot(project, dir, {
        actor,
        root,
        rules,
        named,
        told,
        git: undefined,
        inBackground,
        isCarried: true,
      });
  }
  sweepSnapshots(context.project);
}

/** The faults that a shell call left, and that are there still. */
async function standingFaults(
  changes: TurnChange[],
  book: Rulebook,
  { project, agent = "main" }: Context,
): Promise<Breach[]> {
  const breaches: Breach[] = [];
  for (const rule of book.guardrails) {
    const own = changes.filter(({ broke }) => broke.includes(rule.name));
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
  { kind, wasHeld, hasBackgroundWork }: EventOf<"turn-end" | "subagent-end">,
  book: Rulebook,
  context: Context,
): Promise<Outcome | undefined> {
  const { project, actor, agent = "main" } = context;
  await closeCalls(hasBackgroundWork, context);
  const all = turnChanges(context, actor);
  const changed = all.filter(({ differs }) => differs);
  const fresh = changed.filter(({ hasHeld }) => !hasHeld);
  const standing = await standingFaults(changed, book, context);
  const world = worldOf(project, { notes: await Notes.of(project, actor) });
  const found =
    fresh.length > 0 ? await judge({ moment: "turn-end", agent, changes: fresh, world }, book.guardrails, project) : [];
  const breaches = [...standing.filter(({ path }) => fresh.some((change) => change.path === path)), ...found];
  const holding = wasHeld || book.levels.shadow ? [] : breaches.filter(({ rule }) => rule.level === "deny");

  // A turn that is held is judged once more, and a subagent's changes are its parent's too.
  if (holding.length === 0 && kind === "turn-end") {
    for (const change of all)
      change.settle(namesOf(standing.filter((breach) => breach.path === change.path && isRefusal(breach))));
  }
  if (breaches.length === 0) return undefined;
  if (!wasHeld) tallyHits(context, breaches);
  record(context, { fired: namesOf(breaches) });
  if (book.levels.shadow) return undefined;
  const text = (own: Breach[]): string => redact(inert(linesOf(own).join("\n")));
  if (holding.length === 0) return { notice: text(breaches) };
  return {
    stop: {
      decision: "deny",
      reason: `${text(breaches)}\nSee to that before you finish. If the change is not yours, or you cannot, tell the user.`,
    },
  };
}
