import { covers } from "../../core/base/globs.ts";
import type { Context } from "../../core/operation/context.ts";
import type { EventOf, ToolAction } from "../../core/operation/events.ts";
import { isTracked } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { kindOf } from "../../core/shell/disk.ts";
import type { Effects } from "../../core/shell/effects.ts";
import { gitRuns } from "../../core/shell/git-runs.ts";
import { onlyLooks } from "../../core/shell/looking.ts";
import {
  absolute,
  fixedPart,
  hasWildcard,
  isDevice,
  isUnresolved,
  isWithin,
  withStars,
} from "../../core/shell/paths.ts";
import { isAmong } from "../../core/shell/table.ts";
import { isAnyOf } from "../../core/shell/uses.ts";
import type { Change } from "../../core/worktree/change.ts";
import type { Subject } from "../guard/rule.ts";
import { judge } from "./engine.ts";
import { namesOf, recordCall, recorded } from "./history.ts";
import { isFor } from "./matching.ts";
import type { Breach, Breadcrumb, Guardrail, Lookout, Rulebook, ToolCall } from "./model.ts";
import { problemsId, snapshotDir } from "./places.ts";
import { ownPath, plannedChanges } from "./planned.ts";
import { loadRules } from "./rulebook.ts";
import { countsOf, Notes } from "./trail.ts";
import { worldOf } from "./world.ts";

const PLACING =
  "checkout switch restore reset pull merge rebase cherry-pick revert stash am clean bisect worktree submodule sparse-checkout lfs";
const TOUCH_LIMIT = 500;

async function breachesBy(
  call: ToolCall,
  changes: Change[],
  agent: string,
  rules: Guardrail[],
  project: Project,
): Promise<Breach[]> {
  const world = worldOf(project, { planned: changes });
  return [
    ...(await judge({ moment: "command", agent, changes: [], world, call }, rules, project)),
    ...(changes.length > 0 ? await judge({ moment: "change", agent, changes, world }, rules, project) : []),
  ];
}

/** A word among a program's arguments is a path only if there is such a thing, which is asked last. */
function touchedBy({ reads, writes, deletes, runs }: Effects, project: Project): { path: string; isSure: boolean }[] {
  const named = runs
    .filter(({ remote, program }) => !remote && !isAmong(program, "echo printf"))
    .flatMap(({ args, cwd }) =>
      args
        .filter((arg) => arg.length < 300 && !arg.startsWith("-"))
        .map((arg) => absolute(arg.split("::")[0] as string, cwd)),
    );
  const used = new Set([...reads, ...writes, ...deletes].filter(({ remote }) => !remote).map(({ path }) => path));
  return [...new Set([...used, ...named])].slice(0, TOUCH_LIMIT).flatMap((path) => {
    const own = isWithin(path, project.root) ? path.slice(project.root.length + 1) : ownPath(path, project, true);
    return own ? { path: withStars(own), isSure: used.has(path) } : [];
  });
}

function breadcrumbsFor(subject: Subject, crumbs: Breadcrumb[], project: Project): Breadcrumb[] {
  const touched = crumbs.some(({ on }) => on.length > 0) ? touchedBy(subject, project) : [];
  const isTouched = (crumb: Breadcrumb): boolean =>
    touched.some(
      ({ path, isSure }) =>
        (covers(crumb, path) || covers(crumb, `${path}/`)) && (isSure || kindOf(fixedPart(`${project.root}/${path}`))),
    );
  return crumbs.filter(
    (crumb) =>
      (crumb.on.length > 0 && isTouched(crumb)) ||
      (crumb.commands.length > 0 && subject.runs.some((run) => isAnyOf(run, crumb.commands))),
  );
}

const onFiles = ({ at }: Guardrail): boolean => at.some((moment) => moment !== "command" && moment !== "commit");

/** One call, before it runs, against the project's rules. */
export class CallReview {
  breaches: Breach[] = [];
  private changes: Change[] = [];

  private constructor(
    private readonly event: EventOf<"before-tool">,
    private readonly subject: Subject,
    private readonly context: Context,
    private readonly book: Rulebook,
    private readonly lookout: Lookout,
  ) {}

  static async of(event: EventOf<"before-tool">, subject: Subject, context: Context): Promise<CallReview> {
    const { project, actor } = context;
    const { lookout, book } = await loadRules(project);
    const review = new CallReview(event, subject, context, book(), lookout);
    const counts =
      (lookout.steps ?? lookout.repeats) === undefined ? { steps: 0, repeats: 0 } : await countsOf(project, actor);
    const call = {
      ...subject,
      ...counts,
      tool: event.tool,
      surroundings: { ...subject.surroundings, root: project.root },
    };
    if ([...subject.writes, ...subject.deletes].some(({ path }) => !isDevice(path)))
      review.changes = plannedChanges(event.action, subject, project);
    const breaches = await breachesBy(call, review.changes, review.agent, review.book.guardrails, project);
    // An agent may go on with a file that it has just made, until git tracks it.
    const isDraft = ({ rule, path }: Breach): boolean =>
      rule.check === "protected-path" &&
      Object(rule.options).existing_only &&
      event.action?.kind === "write" &&
      subject.isAgentsOwn(`${project.root}/${path}`) &&
      !(project.commonDir && isTracked(project.root, path ?? ""));
    review.breaches = breaches.filter((breach) => !isDraft(breach));
    return review;
  }

  private get agent(): string {
    return this.context.agent ?? "main";
  }

  /** Logs the call, and unless it is refused, prepares to judge what it does. */
  async follow(isRefused: boolean): Promise<void> {
    const { event, context, breaches, changes } = this;
    const { action } = event;
    if (breaches.length > 0) (await import("./tally.ts")).tallyHits(context, breaches);
    recordCall(context, event, action, { changes: recorded(changes, () => true), fired: namesOf(breaches) });
    const hasTurnEnd = action?.kind === "write" && this.book.guardrails.some(({ at }) => at.includes("turn-end"));
    if (isRefused || !(hasTurnEnd || (action?.kind === "shell" && this.mayChangeFiles()))) return;
    const rules = (this.lookout.judgesFiles ? this.book.guardrails : []).filter(
      (rule) => onFiles(rule) && (isFor(rule.for, this.agent) || rule.at.includes("turn-end")),
    );
    if (rules.length > 0 && action?.kind === "shell") await this.snapshot(action, rules);
    const atTurnEnd = action?.kind === "write" ? rules.filter(({ at }) => at.includes("turn-end")) : [];
    if (atTurnEnd.length === 0) return;
    const { isSeenBy } = await import("./snapshot.ts");
    const watched = changes.filter(({ path }) => isSeenBy(atTurnEnd, path));
    if (watched.length > 0) (await import("./turn-changes.ts")).noteChanges(context, watched);
  }

  /** The breadcrumbs that this call is the first to meet, and word of a broken config. */
  async notes(): Promise<{ context?: string; notice?: string }> {
    const { project, actor } = this.context;
    const { breadcrumbs, guardrails } = this.book;
    const scripts = guardrails.filter(({ check }) => check === "custom");
    const lapsed = scripts.length > 0 ? (await import("./trusted.ts")).lapsedAmong(scripts, project) : [];
    const problems = this.book.problems.length > 0 ? this.book.problems : lapsed;
    if (breadcrumbs.length + problems.length === 0) return {};
    const notes = await Notes.of(project, actor);
    const fresh = breadcrumbsFor(this.subject, breadcrumbs, project).filter(
      (crumb) => isFor(crumb.for, this.agent) && !notes.wasShown(crumb.id),
    );
    const isNewlyBroken = problems.length > 0 && !notes.wasShown(problemsId(problems));
    if (fresh.length === 0 && !isNewlyBroken) return {};
    const { showBreadcrumbs, showProblems } = await import("./breadcrumbs.ts");
    const notice = isNewlyBroken ? showProblems(problems, problems !== lapsed, notes) : undefined;
    return {
      notice,
      context: [notice, showBreadcrumbs(fresh, this.context, notes)].filter(Boolean).join("\n") || undefined,
    };
  }

  private mayChangeFiles(): boolean {
    const { runs, writes, deletes, incomplete } = this.subject;
    const isOwn = ({ path, remote }: { path: string; remote: boolean }): boolean =>
      !remote &&
      !isDevice(path) &&
      (isUnresolved(path) ||
        path === this.context.project.root ||
        ownPath(path, this.context.project, false) !== undefined);
    return (
      incomplete !== undefined ||
      runs.some(({ program, args }) => !onlyLooks(program, args)) ||
      writes.some(isOwn) ||
      deletes.some(isOwn)
    );
  }

  private async snapshot(
    { command, inBackground = false }: ToolAction & { kind: "shell" },
    rules: Guardrail[],
  ): Promise<void> {
    const { project, actor } = this.context;
    const { runs } = this.subject;
    const effects = [...this.subject.writes, ...this.subject.deletes].filter(
      ({ remote, path }) => !remote && ownPath(path, project, false) !== undefined,
    );
    const acting = runs.filter(({ program, args }) => !onlyLooks(program, args));

    const placing = gitRuns({ runs: acting }).some(
      ({ verb, args }) => isAmong(verb, PLACING) && !isAmong(args[0] ?? "", "list show -b -c"),
    );
    const isGitAlone = acting.every(({ program }) => program === "git") && effects.length === 0;
    const exact = effects.filter(
      (effect) => !hasWildcard(effect.path) && ("recursive" in effect || kindOf(effect.path) !== "folder"),
    );
    await (await import("./snapshot.ts")).takeSnapshot(
      project,
      snapshotDir(project, actor, this.event.callId, command),
      {
        actor,
        root: project.root,
        rules,
        named: [...new Set(exact.flatMap((effect) => ownPath(effect.path, project, "how" in effect) ?? []))],
        told: this.breaches.flatMap(({ rule, path }) => (path && rule.level !== "deny" ? `${rule.name} ${path}` : [])),
        git: placing ? (isGitAlone ? "alone" : "among others") : undefined,
        inBackground: inBackground || this.subject.leavesRunning === true,
      },
    );
  }
}
