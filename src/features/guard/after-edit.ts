import type { Context } from "../../core/operation/context.ts";
import { surroundingsOf } from "../../core/operation/effects.ts";
import type { HookEvent, Outcome } from "../../core/operation/events.ts";
import { frame, inert } from "../../core/operation/frame.ts";
import { bestEffort } from "../../core/project/log.ts";
import { ensureState } from "../../core/project/state.ts";
import { realOf } from "../../core/shell/disk.ts";
import { absolute, isScratch } from "../../core/shell/paths.ts";
import { shown } from "../../core/shell/wording.ts";
import { openMarks } from "../../core/store/marks.ts";
import { edits } from "./packs/edits.ts";
import { type GuardSettings, levelOf } from "./rule.ts";

const CREATED = "created";
const REMINDED = "reminded";

function areEditsGuarded(settings: GuardSettings): boolean {
  return !settings.shadow && edits.rules.some((rule) => levelOf(edits, rule, settings) !== "off");
}

export function wasCreatedBy({ project, resources, actor }: Context, path: string): boolean {
  return bestEffort(project, "guard marks", () => resources.use(openMarks).get(actor, CREATED, path)) !== undefined;
}

/** States the rule but not the override, which is for when the rule has been met and does not fit. */
export function openingNote(settings: GuardSettings): Outcome | undefined {
  if (!areEditsGuarded(settings)) return undefined;
  const note =
    "Change this project's files with your own file tools. Shell edits (sed -i, redirections, heredocs, " +
    "inline scripts) are refused, except on scratch files under /tmp and on git-ignored output.";
  return { context: frame("guard", note) };
}

export function afterEdit(
  event: Extract<HookEvent, { kind: "after-edit" }>,
  settings: GuardSettings,
  context: Context,
): Outcome | undefined {
  const { project, resources, actor } = context;
  const surroundings = surroundingsOf(event, project);
  const path = realOf(absolute(event.path, surroundings.cwd), true);
  if (isScratch(path, surroundings)) return undefined;
  const mark = (kind: string, key: string): boolean =>
    bestEffort(project, "guard marks", () => {
      if (project.commonDir) ensureState(project);
      return resources.use(openMarks).add(actor, kind, [key]).length > 0;
    }) ?? true;

  if (event.created) return void mark(CREATED, path);
  if (!areEditsGuarded(settings) || !mark(REMINDED, `${event.turn} ${path}`)) return undefined;
  const ranges = event.lines.slice(0, 8).map(([first, last]) => (last > first ? `${first}-${last}` : first));
  const where = ranges.length > 0 ? ` (lines ${ranges.join(", ")})` : "";
  return {
    context: inert(
      `Rutter: ${shown(path, surroundings)} changed${where}. When you have finished editing it, read it once more.`,
    ),
  };
}
