// Tells from the rulebook's first line that a call concerns none of a project's rules. It may say yes in vain, but
// never no to a call that a rule would fire on.
import { mayMatch, type Needles } from "../../core/base/needles.ts";
import { sizeOf } from "../../core/base/stat.ts";
import type { Glance, ToolAction } from "../../core/operation/events.ts";
import { findProject, type Project, worktreeAt } from "../../core/project/project.ts";
import { UNKNOWN } from "../../core/shell/effects.ts";
import { shortAndPlain, surelyOnlyLooks } from "../../core/shell/looking.ts";
import { nameOf } from "../../core/shell/paths.ts";
import { plainCommands } from "../../core/shell/plain.ts";
import { isQuiet } from "../guard/quiet.ts";
import type { Lookout } from "./model.ts";
import { snapshotDir } from "./places.ts";
import { loadRules } from "./rulebook.ts";

/** In small letters, a text that holds every word of what a quiet call runs and names. Undefined where none can be had cheaply. */
function textOf(action: ToolAction | undefined, cwd: string, root: string, lookout: Lookout): string | undefined {
  if (!action || action.kind === "delegate") return "";
  const folder = cwd === root || cwd.startsWith(`${root}/`) ? cwd.slice(root.length) : cwd;
  if (action.kind === "fetch") return `http ${action.url}`.toLowerCase();
  if (action.kind === "read") {
    if (lookout.blocksPaths && /[*?[{]/.test(action.path)) return undefined;
    return (
      action.path.startsWith(`${root}/`) ? action.path.slice(root.length) : `${folder} ${action.path}`
    ).toLowerCase();
  }
  const commands = action.kind === "shell" ? shortAndPlain(action.command) : undefined;
  if (action.kind !== "shell" || !commands) return undefined;
  const words = commands.flat().join(" ");
  if (
    words.includes(UNKNOWN) ||
    (lookout.judgesFiles && !surelyOnlyLooks(action.command)) ||
    (lookout.blocksPaths && /[*?[]/.test(words))
  )
    return undefined;
  return `${folder} ${words} ${action.command}`.toLowerCase();
}

async function passesCounts(
  { actor, tool, input }: Glance,
  project: Project,
  { steps, repeats }: Lookout,
): Promise<boolean> {
  const { noteCall, countsOf } = await import("./trail.ts");
  noteCall(project, actor, tool, input);
  const counts = await countsOf(project, actor);
  return counts.steps <= (steps ?? counts.steps) && (repeats === undefined || counts.repeats < repeats);
}

async function concernsBefore(glance: Glance, project: Project, lookout: Lookout): Promise<boolean> {
  const { allowedTools, askTools, steps, repeats } = lookout;
  if ((steps ?? repeats) !== undefined && !(await passesCounts(glance, project, lookout))) return true;
  if (allowedTools || askTools.length > 0) {
    const { isAmongTools } = await import("./matching.ts");
    if (isAmongTools(glance.tool, askTools) || (allowedTools && !isAmongTools(glance.tool, allowedTools))) return true;
  }
  const text = textOf(glance.action, glance.cwd, project.root, lookout);
  if (text === undefined) return true;
  let met = lookout.before.filter(({ needles }) => mayMatch(needles, text));
  if (met.some(({ uses }) => uses)) {
    const { isAnyOf } = await import("../../core/shell/uses.ts");
    const commands = (glance.action?.kind === "shell" && plainCommands(glance.action.command)) || [];
    // These two run commands with arguments that the text does not have.
    const mayBe = ([program = "", ...args]: string[], uses: string[]): boolean =>
      isAnyOf({ program: nameOf(program), args }, uses) ||
      program === "xargs" ||
      args.some((arg) => arg.startsWith("-exec") || arg.startsWith("~"));
    met = met.filter(({ uses }) => !uses || commands.some((words) => mayBe(words, uses)));
  }
  if (met.length === 0) return false;
  const notes = await (await import("./trail.ts")).Notes.of(project, glance.actor);
  return met.some(({ id }) => id === undefined || !notes.wasShown(id));
}

export const mayHaveRun = (needles: Needles, command: string): boolean =>
  needles.length > 0 && (/[$`\\]/.test(command) || mayMatch(needles, command.toLowerCase()));

/** It also does the little that every call needs: counting it, and logging a quiet command once it has run. */
export async function concernsRules(glance: Glance, dir: string): Promise<boolean> {
  const { event, action, actor, callId, cwd } = glance;
  try {
    const project = await worktreeAt(await findProject(dir), cwd);
    const command = event !== "before-tool" && action?.kind === "shell" ? action.command : undefined;
    if (command !== undefined && sizeOf(`${snapshotDir(project, actor, callId, command)}/manifest.json`)) return true;
    const { lookout } = await loadRules(project);
    if (!lookout.hasRules) return false;
    if (command === undefined) return event === "before-tool" && (await concernsBefore(glance, project, lookout));
    // Any other command was logged before it ran.
    if (action && isQuiet(action, glance))
      await (await import("./history.ts")).recordQuiet({ project, actor, agent: glance.agent }, glance, action);
    return mayHaveRun(lookout.after, command);
  } catch {
    return true;
  }
}
