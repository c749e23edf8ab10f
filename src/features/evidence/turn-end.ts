import { readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { writeAtomically } from "../../core/base/files.ts";
import { covers } from "../../core/base/globs.ts";
import { listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../core/operation/events.ts";
import { inert } from "../../core/operation/frame.ts";
import { logFailure } from "../../core/project/log.ts";
import { type Project, worktreeAt } from "../../core/project/project.ts";
import { changedAt, realOf, statOf } from "../../core/shell/disk.ts";
import type { Tree } from "../../core/worktree/tree.ts";
import { Evidence } from "./checks/standing.ts";
import { lineOf } from "./checks/wording.ts";
import { Workspace } from "./checks/workspace.ts";
import { assess, recordSettlement } from "./claims/assess.ts";
import { ownClaim, statusOf } from "./claims/claims.ts";
import { commandsFor, renderAssessment } from "./claims/wording.ts";
import { evidenceDir, turnPath } from "./places.ts";
import { asMarkdown } from "./report/formats.ts";
import { outlineOf } from "./report/outline.ts";
import { xray } from "./report/xray.ts";
import type { TurnNote } from "./turns.ts";

/** What HEAD was at a time, by git's own log of it. */
function headAt({ gitDir }: Project, time: number, { head }: Tree): string | null {
  const log = statOf(`${gitDir}/logs/HEAD`);
  const moves =
    log && log.mtimeMs >= time
      ? readFileSync(`${gitDir}/logs/HEAD`, "latin1").matchAll(/^(\w+) \w+ .*> (\d+) [+-]\d+\tcommit/gm)
      : [];
  const [, before] = [...moves].find(([, , seconds]) => Number(seconds) >= Math.floor(time / 1000)) ?? [];
  return before === undefined ? head : /^0+$/.test(before) ? null : before;
}

/** Those that a file tool named, and those that changed while one of the session's commands ran. */
function editsIn(notes: TurnNote[], project: Project, tree: Tree): string[] {
  const { root } = project;
  const named = notes.flatMap(({ path, cwd = root }) => (path ? realOf(resolve(cwd, path), true) : []));
  const spans = notes.flatMap(({ from, to }) => (from && to ? { from, to } : []));
  const wasInACall = (time: number): boolean => spans.some(({ from, to }) => time >= from && time <= to);
  const since = spans[0] ? tree.changedSince({ head: headAt(project, spans[0].from, tree), dirty: {} }) : [];
  const own = named.flatMap((path) => (path.startsWith(`${root}/`) ? path.slice(root.length + 1) : []));
  return [
    ...new Set([
      ...own.filter((path) => tree.files.has(path)),
      ...since.flatMap(({ path }) => (wasInACall(changedAt(`${root}/${path}`)) ? path : [])),
    ]),
  ];
}

export async function atTurnEnd(
  { cwd, wasHeld }: EventOf<"turn-end" | "subagent-end">,
  launched: Context,
): Promise<Outcome | undefined> {
  const context = { ...launched, project: await worktreeAt(launched.project, cwd) };
  const { project, actor } = context;
  const notes = Bun.JSONL.parseChunk(readFileSync(turnPath(project, actor))).values as TurnNote[];
  const workspace = await Workspace.of(project);
  const edits = editsIn(notes, project, workspace.tree);
  const evidence = new Evidence(workspace, context);
  const latest = ownClaim(context);
  const isUntouched = latest?.facts.from_prompt && edits.length === 0;
  const found = latest && !isUntouched ? assess(latest, evidence, context) : undefined;
  // Only a contradiction opens a validated claim again.
  const assessment =
    latest && (found?.status === "contradicted" || statusOf(context, latest) !== "validated") ? found : undefined;
  if (latest && assessment) recordSettlement(latest, assessment, context);

  const touched =
    edits.length > 0
      ? workspace
          .checks()
          .filter((check) => edits.some((path) => covers(check.scope, path)) && workspace.mayRun(check, true))
      : [];
  const standings = touched.map((check) => evidence.of(check));
  // Running it again would not help where Rutter itself has just tried.
  const lacking = standings.filter(
    ({ outcome, by }) => outcome === "stale" || (outcome === "unobserved" && by !== "cli" && by !== "mcp"),
  );
  const isContradicted = assessment?.status === "contradicted";
  if (edits.length > 0 || assessment) {
    try {
      writeAtomically(
        `${evidenceDir(project)}/PR_EVIDENCE.md`,
        asMarkdown(outlineOf(await xray(undefined, context, evidence))),
        0o600,
        false,
      );
    } catch (error) {
      logFailure(project, "hook report", error);
    }
  }

  if (!wasHeld && (isContradicted || lacking.length > 0)) {
    const lines = [
      assessment && isContradicted && `${renderAssessment(assessment)}\nMend that, then run \`rutter claim settle\`.`,
      lacking.length > 0 &&
        `You changed ${listed(edits)}, and these checks have no fresh evidence:\n${lacking.map(lineOf).join("\n")}\nRun ${commandsFor(lacking)}.`,
    ];
    return {
      stop: {
        decision: "deny",
        reason: inert(`Rutter: ${lines.filter(Boolean).join("\n")} If you cannot, tell the user what is unchecked.`),
      },
    };
  }
  rmSync(turnPath(project, actor), { force: true });
  const open = [
    ...standings
      .filter(({ outcome }) => outcome !== "passed")
      .map(({ name, outcome }) => `${name} is ${outcome === "failed" ? "failing" : outcome}`),
    ...(assessment && assessment.status !== "validated"
      ? [`the claim's status is "${assessment.status.replace("_", " ")}"`]
      : []),
  ];
  return open.length > 0 ? { notice: inert(`Rutter: ${open.join(", ")}. See \`rutter report\`.`) } : undefined;
}
