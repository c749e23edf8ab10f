import { homeDir } from "../base/user-dirs.ts";
import type { Project } from "../project/project.ts";
import { expandBraces } from "../shell/braces.ts";
import { type Effects, noEffects, type Surroundings } from "../shell/effects.ts";
import { absolute } from "../shell/paths.ts";
import { scratchDirsWith } from "../shell/scratch-dirs.ts";
import { analyse } from "../shell/walk.ts";
import type { ToolAction, ToolPlace } from "./events.ts";

export function surroundingsOf({ cwd, scratchDirs }: ToolPlace, { root }: Project): Surroundings {
  const { env } = process;
  return { cwd: absolute(cwd, process.cwd()), root, home: homeDir(), env, scratchDirs: scratchDirsWith(scratchDirs) };
}

/** A file tool's call has effects just as a command has, so the same code serves both. */
export function effectsOf(action: ToolAction, surroundings: Surroundings): Effects {
  if (action.kind === "shell") return analyse(action.command, surroundings);
  if (action.kind === "fetch") return { ...noEffects(), urls: [action.url] };
  if (action.kind === "delegate") return noEffects();
  if (action.kind === "unreadable") return { ...noEffects(), incomplete: action.why };
  const named = action.path.startsWith("~/") ? surroundings.home + action.path.slice(1) : action.path;
  const file = { path: absolute(named, surroundings.cwd), by: "a file tool", remote: false };
  return action.kind === "read"
    ? { ...noEffects(), reads: expandBraces(file.path).map((path) => ({ ...file, path, recursive: true })) }
    : { ...noEffects(), writes: [{ ...file, how: "tool" }] };
}
