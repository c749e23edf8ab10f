// One call, before it runs, against the project's rules.

import type { Scope } from "../../core/base/globs.ts";
import { covers } from "../../core/base/globs.ts";
import { CREATED, hasMark } from "../../core/call/actor-marks.ts";
import { worktreeFor } from "../../core/call/effects.ts";
import type { EventOf, ToolCall } from "../../core/call/event.ts";
import { commandOf, fingerprintOf, shellActionOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { WatchRequest } from "../../core/call/marking.ts";
import type { Decision, Decisions } from "../../core/decision/decision.ts";
import { isTracked } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { kindOf } from "../../core/shell/disk.ts";
import { fixedPart, isDevice, withStars } from "../../core/shell/paths.ts";
import { isAnyOf } from "../../core/shell/uses.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import { withLooks } from "../../core/worktree/repository.ts";
import { judge } from "./engine.ts";
import { isFor } from "./matching.ts";
import type { Breach, Breadcrumb, Guardrail, JudgedCall, Rulebook, Scene } from "./model.ts";
import { hasRules, rulebookOf } from "./rulebook.ts";
import { countsOf } from "./steps.ts";
import { namesOf, rulingsOf } from "./wording.ts";
import { worldOf } from "./world.ts";

/** As long as a harness lets a hook take, less what the rest needs. */
const PATIENCE_MS = 8000;

/** What is kept from before a shell call. */
export interface CallNote {
  /** Rules that had their say before the call, with the path. */
  told: string[];
  /** Where the command began. The event after it gives where it ended. */
  cwd: string;
}

const onFiles = ({ at }: Guardrail): boolean => at.some((moment) => moment !== "command" && moment !== "commit");

/** With the files that a rule wants changed beside its own. */
export const scopesOf = (rules: Guardrail[]): Scope[] =>
  rules.flatMap(({ on, ignore, options }) => {
    const partners: string[] = Object(options).then_any ?? [];
    return [{ on, ignore }, ...(partners.length > 0 ? [{ on: partners, ignore: [] }] : [])];
  });

/** By the worktree that each part of the call would change. */
async function plannedBy(facts: Facts): Promise<Map<Project, FileChange[]>> {
  const [parts, own] = [facts.parts(), facts.atWork().project];
  const projects = new Map([[own.root, own]]);
  const planned = new Map<Project, FileChange[]>();
  for (const { action, effects } of parts) {
    if ([...effects.writes, ...effects.deletes].every(({ path }) => isDevice(path))) continue;
    const found = parts.length > 1 ? worktreeFor(effects, facts.here().project) : own;
    const project = projects.getOrInsert(found.root, found);
    const { plannedChanges } = await import("./planned.ts");
    planned.getOrInsert(project, []).push(...withLooks(() => plannedChanges(action, effects, project)));
  }
  return planned;
}

function watchFor(call: ToolCall, book: Rulebook, breaches: Breach[], facts: Facts): WatchRequest | undefined {
  const { agent = "main" } = facts.context;
  const rules = book.guardrails.filter(
    (rule) => onFiles(rule) && (isFor(rule.for, agent) || rule.at.includes("turn-end")),
  );
  if (!book.guardrails.some(onFiles) || !facts.mayChangeFiles()) return undefined;
  // What a file tool writes has been judged already, but for the end of the turn.
  if (!shellActionOf(call))
    return { patienceMs: PATIENCE_MS, keep: scopesOf(rules.filter(({ at }) => at.includes("turn-end"))) };
  const told = breaches.flatMap(({ rule, path }) => (path && rule.level !== "deny" ? `${rule.name} ${path}` : []));
  const note: CallNote = { told, cwd: facts.surroundings().cwd };
  return { patienceMs: PATIENCE_MS, keep: scopesOf(rules), note, settings: rules };
}

export async function beforeCall({ call }: EventOf<"before-tool">, facts: Facts): Promise<Decision | undefined> {
  const context = facts.atWork();
  const { project, agent = "main" } = context;
  const book = rulebookOf(project);
  const planned = hasRules(book) || call.actions.length > 1 ? await plannedBy(facts) : undefined;
  if (!planned) return undefined;

  const isCounted = book.guardrails.some(({ check }) => check === "step-budget" || check === "repeated-call");
  const step = isCounted ? fingerprintOf(call) : undefined;
  const judged: JudgedCall = {
    ...facts.effects(),
    ...(step ? countsOf(step, book.guardrails, facts) : { steps: 0, repeats: 0 }),
    tools: call.tools,
    command: commandOf(call),
    surroundings: { ...facts.surroundings(), root: project.root },
  };
  const changes = planned.get(project) ?? [];
  const world = worldOf(project, { planned: changes });
  const breaches = await judge(
    { moment: "command", agent, changes: [], world, call: judged },
    book.guardrails,
    project,
  );
  for (const [place, own] of planned) {
    const scene: Scene = { moment: "change", agent, changes: own, world: worldOf(place, { planned: own }) };
    // An agent may go on with a file that it has just made, until git tracks it.
    const isDraft = ({ rule, path }: Breach): boolean =>
      rule.check === "protected-path" &&
      Object(rule.options).existing_only &&
      own.some((change) => change.path === path && change.exists && !judged.command) &&
      hasMark(context, CREATED, `${place.root}/${path}`) &&
      !(place.commonDir && isTracked(place.root, path ?? ""));
    breaches.push(...(await judge(scene, rulebookOf(place).guardrails, place)).filter((breach) => !isDraft(breach)));
  }
  if (!hasRules(book) && breaches.length === 0) return undefined;

  return {
    rulings: rulingsOf(breaches, book.levels.shadow === true),
    watch: watchFor(call, book, breaches, facts),
    note: { step, fired: namesOf(breaches) },
    text: { changes: changes.length > 0 ? (await import("./history.ts")).recorded(changes, () => true) : [] },
    settle: ({ stop }) => (stop ? undefined : notesFor(book, facts)),
    record: breaches[0] && (async () => (await import("./tally.ts")).tallyHits(context, breaches)),
  };
}

/** The breadcrumbs that this call is the first to meet, and word of a broken config. */
async function notesFor({ breadcrumbs, guardrails, problems: broken }: Rulebook, facts: Facts): Promise<Decisions> {
  const context = facts.atWork();
  const { project, agent = "main" } = context;
  const scripts = guardrails.filter(({ check }) => check === "custom");
  const problems =
    broken.length > 0 || scripts.length === 0 ? broken : (await import("./trusted.ts")).lapsedAmong(scripts, project);
  const isTouched = (crumb: Breadcrumb): boolean =>
    facts.touched().some(({ path: own, isSure }) => {
      const path = withStars(own);
      return (
        (covers(crumb, path) || covers(crumb, `${path}/`)) && (isSure || kindOf(fixedPart(`${project.root}/${path}`)))
      );
    });
  const met = breadcrumbs.filter(
    (crumb) =>
      isFor(crumb.for, agent) &&
      ((crumb.on.length > 0 && isTouched(crumb)) ||
        (crumb.commands.length > 0 && facts.effects().runs.some((run) => isAnyOf(run, crumb.commands)))),
  );
  if (met.length + problems.length === 0) return undefined;
  const { showBreadcrumbs, showProblems, wasShown } = await import("./breadcrumbs.ts");
  return [
    showProblems(problems, broken.length > 0, context),
    showBreadcrumbs(
      met.filter(({ id }) => !wasShown(context, id)),
      context,
    ),
  ];
}
