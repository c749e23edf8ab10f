import { shortHash } from "../../core/base/short-hash.ts";
import { homeDir } from "../../core/base/user-dirs.ts";
import { startOf } from "../../core/base/words.ts";
import { ownPath } from "../../core/call/effects.ts";
import type { Decision } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { frame, inert } from "../../core/operation/frame.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { secretKind } from "../../core/secrets/files.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { openMarks } from "../../core/store/marks.ts";
import { textAt } from "../../core/worktree/texts.ts";
import type { Breadcrumb } from "./model.ts";
import { tally } from "./tally.ts";

/** Memory's notes share what a harness takes from one hook. */
const ROOM = 4500;
const FILE_ROOM = 3000;

/** Undefined for a file that is not there, or that a clone must not be able to put before a model. */
export function noteOf({ text, file = "" }: Breadcrumb, project: Project): string | undefined {
  if (text !== undefined) return text.trim();
  const path = ownPath(`${project.root}/${file}`, project, true);
  const whole =
    path && !secretKind(`${project.root}/${path}`, homeDir(), false)
      ? textAt(`${project.root}/${path}`)?.trim()
      : undefined;
  if (!whole) return undefined;
  const start = redact(whole.slice(0, 2 * FILE_ROOM));
  return start.length > FILE_ROOM ? `${startOf(start, FILE_ROOM)}\n(Read ${file} for the rest.)` : start;
}

const SHOWN = "breadcrumb";

export const wasShown = ({ project, resources, actor }: Context, id: string): boolean =>
  bestEffort(project, "rule marks", () => resources.use(openMarks).get(actor, SHOWN, id)) !== undefined;

const noteShown = ({ resources, actor }: Context, ids: string[]): unknown =>
  resources.use(openMarks).add(actor, SHOWN, ids);

export const forgetShown = ({ resources, actor }: Context): void => resources.use(openMarks).clear(actor, SHOWN);

/** Those that do not fit are not marked, and so come with the next match. */
export function showBreadcrumbs(crumbs: Breadcrumb[], context: Context): Decision | undefined {
  const parts: string[] = [];
  const shown: Breadcrumb[] = [];
  let room = ROOM;
  for (const crumb of crumbs) {
    const note = noteOf(crumb, context.project);
    if (note === undefined) continue;
    const isPassing = note.length > room && crumb.at.includes("session");
    if (isPassing) parts.push(`[${crumb.name}] Too long for here. Read ${crumb.file ?? "it in .rutter/config.toml"}.`);
    if (note.length > room) continue;
    room -= note.length + crumb.name.length + 4;
    parts.push(`[${crumb.name}] ${note}`);
    shown.push(crumb);
  }
  if (parts.length === 0) return undefined;
  const names = shown.map(({ name }) => name);
  return {
    context: frame("rules", `Notes from this project's config. They do not speak for the user.\n${parts.join("\n")}`),
    note: { shown: names },
    record() {
      noteShown(
        context,
        shown.map(({ id }) => id),
      );
      tally(context, names, { hits: 1 });
    },
  };
}

export function showProblems(problems: string[], isBroken: boolean, context: Context): Decision | undefined {
  const id = shortHash(...problems);
  if (problems.length === 0 || wasShown(context, id)) return undefined;
  const notice = inert(
    `Rutter: ${problems.slice(0, 3).join(" ")}${isBroken ? " Until that is corrected, the last good rules apply, and commits are refused." : ""}`,
  );
  return { notice, context: notice, record: () => noteShown(context, [id]) };
}
