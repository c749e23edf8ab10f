// Judges a commit, a range of commits or the worktree by the rules of the commit moment.

import { relative } from "node:path";
import { EXIT, Failure } from "../../core/base/failure.ts";
import { readBytes, readText } from "../../core/base/files.ts";
import type { ToolAction } from "../../core/call/event.ts";
import type { NewLine } from "../../core/journal/journal.ts";
import { journalOf } from "../../core/journal/journal.ts";
import { sessionOf, TERMINAL_ACTOR } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { PROJECT_CONFIG } from "../../core/project/config-files.ts";
import { git } from "../../core/project/git.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { commitOf, forkPoint } from "../../core/project/revisions.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { isWithin } from "../../core/shell/paths.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import {
  changesBetween,
  changesIn,
  commitsSince,
  filesUnder,
  newFile,
  stagedChanges,
  treeOf,
  workingChanges,
} from "../../core/worktree/from-git.ts";
import { CHECKS } from "./checks/index.ts";
import { compile } from "./compile.ts";
import { declarationsOf } from "./declarations.ts";
import { changesFor, judge } from "./engine.ts";
import { leftFaults } from "./faults.ts";
import { recorded } from "./history.ts";
import { isFor } from "./matching.ts";
import { type Breach, type Guardrail, PERSON, type Rulebook, type Scene } from "./model.ts";
import { type Report, reportOn, soundRulebook } from "./report.ts";
import { stagedWorld } from "./staged-world.ts";
import { tallyHits } from "./tally.ts";
import { waitingItem } from "./trusted.ts";
import { namesOf } from "./wording.ts";
import { worldOf } from "./world.ts";

/** With `--verbose`, git puts the whole diff under the message. */
const MESSAGE_FILE_LIMIT = 128 * 1024 * 1024;
const CALLER_KNOWN_MS = 30 * 60 * 1000;

const isRuleFile = ({ path }: FileChange): boolean => path === PROJECT_CONFIG || path.startsWith(".rutter/packs/");

/** With the project's own files as a commit or the index has them. */
function rulebookAt(project: Project, commit: string): Rulebook {
  const { root } = project;
  const tree = treeOf(root, commit);
  return compile(
    declarationsOf(project, (path) =>
      isWithin(path, `${root}/.rutter`) ? tree.read(relative(root, path)) : readText(path),
    ),
  );
}

/** The rules that have been changed or dropped since a commit still hold, so that a change cannot approve itself. */
function formerRules(project: Project, commit: string | undefined, book: Rulebook, changes: FileChange[]): Guardrail[] {
  const substance = ({ message: _, ...rest }: Guardrail): string => JSON.stringify(rest);
  const present = new Set(book.guardrails.map(substance));
  const isRulesAlone = changes.every(isRuleFile);
  return (commit ? rulebookAt(project, commit).guardrails : [])
    .filter(
      (rule) =>
        !present.has(substance(rule)) &&
        !rule.runs &&
        rule.check !== "exec-passes" &&
        !(isRulesAlone && CHECKS[rule.check].perCommit),
    )
    .map((rule) => ({
      ...rule,
      message: `${rule.message.trim()} (This is the rule as it was. Land the change to it by itself first.)`,
    }));
}

async function breachesOf(
  scene: Scene,
  present: Guardrail[],
  former: Guardrail[],
  project: Project,
): Promise<Breach[]> {
  const waiting = present.filter(
    (rule) =>
      rule.at.includes("commit") &&
      isFor(rule.for, scene.agent) &&
      changesFor(rule, scene).length > 0 &&
      waitingItem(rule, project),
  );
  const found = await judge(scene, present, project);
  const isNew = (old: Breach): boolean =>
    !found.some(({ rule, path }) => rule.name === old.rule.name && path === old.path);
  return [
    ...found,
    ...(await judge(scene, former, project)).filter(isNew),
    ...waiting.map((rule) => ({
      rule,
      unchecked: true,
      detail: "It runs a command, which waits for `rutter trust` (in CI, RUTTER_TRUST=1)",
    })),
  ];
}

function requireGit({ commonDir, root }: Project): void {
  if (!commonDir)
    throw new Failure("no_repository", `${root} is not in a git repository. Run \`git init\` first.`, EXIT.usage);
}

/** As git will store it. Git sets the editor to a colon when it opens none, and then keeps lines that start with a hash. */
function messageIn(file: string, root: string): string {
  const bytes = readBytes(file, MESSAGE_FILE_LIMIT);
  if (!bytes) throw new Failure("not_found", `${file} does not exist.`, EXIT.usage);
  const text = new TextDecoder().decode(bytes);
  const [typed = ""] = text.split(/^\S+ -{24} >8 -{24}$/m);
  return git(root, ["stripspace", ...(process.env.GIT_EDITOR === ":" ? [] : ["--strip-comments"])], { input: typed })
    .stdout;
}

/** A commit's process knows its session but not its subagent, which the hook before the command has logged. */
function committer(context: Context): string {
  if (context.actor === TERMINAL_ACTOR) return PERSON;
  const journal = journalOf(context);
  const calls = journal.since(Date.now() - CALLER_KNOWN_MS, "session = ? AND kind = 'before-tool'", [
    sessionOf(context.actor),
  ]);
  const commits = (action: ToolAction): boolean => action.kind === "shell" && /\bcommit\b/.test(action.command);
  return calls.find((line) => journal.textOf(line)?.actions?.some(commits))?.agent ?? "main";
}

const IF_YOURS = " (It changed while an agent's command ran. If the change is your own, commit it with --no-verify.)";

/** A rule that is not for commits still holds one that has a fault which a shell call left. */
async function faultsLeft(scene: Scene, book: Rulebook, context: Context): Promise<Breach[]> {
  const left = leftFaults(context);
  const breaches: Breach[] = [];
  for (const rule of book.guardrails.filter(({ at }) => !at.includes("commit"))) {
    const changes = scene.changes.filter(({ path }) =>
      left.some((one) => one.path === path && one.broke.includes(rule.name)),
    );
    const held = { ...rule, for: [], message: `${rule.message.trim()}${scene.agent === PERSON ? IF_YOURS : ""}` };
    if (changes.length > 0)
      breaches.push(...(await judge({ ...scene, moment: "change", changes }, [held], context.project)));
  }
  return breaches;
}

export async function checkStaged(context: Context, messageFile?: string): Promise<Report> {
  const { project, actor } = context;
  const { root } = project;
  requireGit(project);
  const book = soundRulebook(project);
  const changes = stagedChanges(root);
  const [problem] = changes.some(isRuleFile) ? rulebookAt(project, "").problems : [];
  if (problem)
    throw new Failure(
      "bad_config",
      `As it is staged: ${problem}\nCorrect it and stage it, then try again.`,
      EXIT.unobserved,
    );

  const agent = committer(context);
  const message = messageFile === undefined ? undefined : messageIn(messageFile, root);
  const scene: Scene = {
    moment: "commit",
    agent,
    changes,
    message,
    world: stagedWorld(context),
  };
  const former = formerRules(project, commitOf(root, "HEAD"), book, changes);
  const breaches = [
    ...(await breachesOf(scene, book.guardrails, former, project)),
    ...(await faultsLeft(scene, book, context)),
  ];
  if (message !== undefined && book.guardrails.length > 0) {
    tallyHits(context, breaches);
    const text = { message: redact(message.slice(0, 8000)), changes: recorded(changes, () => changes.length <= 20) };
    const line: NewLine = { kind: "commit", actor, agent, root, notes: { rules: { fired: namesOf(breaches) } } };
    bestEffort(project, "journal", () =>
      journalOf(context).add(crypto.randomUUID(), line, { summary: "", notes: { rules: text } }),
    );
  }
  const report = reportOn(breaches, changes.length, [...book.guardrails, ...former]);
  // Whoever commits by hand is the person that a rule would ask.
  const isLetThrough =
    message !== undefined && (book.levels.shadow || (report.outcome === "needs_person" && agent === PERSON));
  return isLetThrough ? { ...report, outcome: "passed" } : report;
}

/** Files are judged by the sum of the commits, and messages and secrets commit by commit. */
export async function checkRange(project: Project, ref: string): Promise<Report> {
  const { root } = project;
  requireGit(project);
  const book = soundRulebook(project);
  const base = forkPoint(root, ref);
  const changes = changesBetween(root, base, "HEAD");
  const former = formerRules(project, base, book, changes);
  const scene: Scene = {
    moment: "commit",
    agent: PERSON,
    changes,
    world: { ...worldOf(project), ...treeOf(root, "HEAD") },
  };
  const among = (rules: Guardrail[], perCommit: boolean): Guardrail[] =>
    rules.filter(({ check, at }) => at.includes("commit") && Boolean(CHECKS[check].perCommit) === perCommit);
  const breaches = await breachesOf(scene, among(book.guardrails, false), among(former, false), project);

  for (const { commit, message } of among([...book.guardrails, ...former], true).length > 0
    ? commitsSince(root, ref)
    : []) {
    const own = { ...scene, changes: changesIn(root, commit), message };
    const found = await breachesOf(own, among(book.guardrails, true), among(former, true), project);
    breaches.push(...found.map((breach) => ({ ...breach, detail: `${breach.detail} (commit ${commit.slice(0, 8)})` })));
  }
  return reportOn(breaches, changes.length, [...book.guardrails, ...former]);
}

/** With `all`, every file counts as new. Rules on a path alone would then fire on each, and are left out. */
export async function checkWorktree(project: Project, all: boolean): Promise<Report> {
  const { root } = project;
  requireGit(project);
  const book = soundRulebook(project);
  const changes = all ? filesUnder(root).map((path) => newFile(root, path)) : workingChanges(root);
  const rules = book.guardrails
    .filter(
      ({ at, check }) =>
        (at.includes("commit") || at.includes("write") || at.includes("delete")) &&
        !(all && (check === "protected-path" || check === "change-together")),
    )
    .map((rule): Guardrail => ({ ...rule, at: [...rule.at, "commit"] }));
  const breaches = await breachesOf(
    { moment: "commit", agent: PERSON, changes, world: worldOf(project) },
    rules,
    [],
    project,
  );
  return reportOn(breaches, changes.length, rules);
}
