// A shell script of the project's own.
import { resolve } from "node:path";
import { isWithin } from "../../../core/shell/paths.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { inTurn, type Task, type TaskCall } from "./task-runner.ts";

const LONGEST = 16 * 1024;

export function shellScript({ program, path, args, cwd }: TaskCall, root: string): Task | undefined {
  const isGiven = isAmong(program, "sh bash zsh");
  const [name = "-", ...rest] = isGiven ? args : [path ?? "-", ...args];
  const file = resolve(cwd, name);
  const text = !name.startsWith("-") && isWithin(file, root) ? textAt(file) : undefined;
  if (!text || text.length > LONGEST || !(isGiven || /^#!.*\b(?:ba|z)?sh\b/.test(text))) return undefined;
  const body = text.replace(/\$(?:0\b|\{0\}|\{BASH_SOURCE(?:\[0\])?\})/g, () => file);
  const settings = /^#!.* -\w*e/.test(text) && !isGiven ? "set -e; " : "";
  return { stages: inTurn([`${settings}set -- ${commandLine(rest)}\n${body}`], cwd) };
}
