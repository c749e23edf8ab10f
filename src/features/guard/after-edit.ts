import { addMarks, CREATED, hasMark } from "../../core/call/actor-marks.ts";
import type { EventOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision, Outcome } from "../../core/decision/decision.ts";
import { writableJournal } from "../../core/journal/recording.ts";
import { frame, inert } from "../../core/operation/frame.ts";
import { realOf } from "../../core/shell/disk.ts";
import { absolute, isScratch } from "../../core/shell/paths.ts";
import { shownList } from "../../core/shell/wording.ts";
import { openMarks } from "../../core/store/marks.ts";
import { edits } from "./packs/edits.ts";
import { type GuardSettings, levelOf } from "./rule.ts";

const REMINDED = "reminded";
const UNNAMED_TURN = "this turn";

function areEditsGuarded(settings: GuardSettings): boolean {
  return !settings.shadow && edits.rules.some((rule) => levelOf(edits, rule, settings) !== "off");
}

/** States the rule but not the override, which is for when the rule has been met and does not fit. */
export function openingNote(settings: GuardSettings): Outcome | undefined {
  if (!areEditsGuarded(settings)) return undefined;
  const note =
    "Change this project's files with your own file tools. Shell edits (sed -i, redirections, heredocs, " +
    "inline scripts) are refused, except on scratch files under /tmp and on git-ignored output.";
  return { context: frame("guard", note) };
}

export function afterEdit(event: EventOf<"after-edit">, facts: Facts, settings: GuardSettings): Decision {
  const { context } = facts;
  const surroundings = facts.surroundings();
  const keptAmong = (paths: string[]): string[] =>
    paths
      .map((path) => realOf(absolute(path, surroundings.cwd), true))
      .filter((path) => !isScratch(path, surroundings));
  const created = keptAmong(event.created);
  const turn = event.turn || UNNAMED_TURN;
  const written = keptAmong(event.call.actions.flatMap((action) => (action.kind === "write" ? action.path : [])));
  const edited = written.filter((path) => !created.includes(path));
  const isDue = edited.length > 0 && areEditsGuarded(settings) && !hasMark(context, REMINDED, turn);

  const ranges = (event.lines ?? []).slice(0, 8).map(([first, last]) => (last > first ? `${first}-${last}` : first));
  const where = ranges.length > 0 ? ` (lines ${ranges.join(", ")})` : "";
  const line = `Rutter: ${shownList(edited, surroundings)} changed${where}. When you have finished editing, read each file that you changed once more.`;
  return {
    context: isDue ? inert(line) : undefined,
    record() {
      if (created.length === 0 && !isDue) return;
      if (context.project.commonDir) writableJournal(context);
      addMarks(context, CREATED, created);
      addMarks(context, REMINDED, isDue ? [turn] : []);
    },
  };
}

/** Where turns have no names, one's end is what tells it from the next. */
export function betweenTurns({ context }: Facts): Decision {
  return {
    record(verdict) {
      if (!verdict.stop && hasMark(context, REMINDED, UNNAMED_TURN))
        context.resources.use(openMarks).clear(context.actor, REMINDED);
    },
  };
}
