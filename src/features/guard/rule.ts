import type { ToolCall } from "../../core/call/event.ts";
import type { Level } from "../../core/decision/decision.ts";
import { LEVELS } from "../../core/decision/decision.ts";
import type { Project } from "../../core/project/project.ts";
import type { Effects, Run, Surroundings } from "../../core/shell/effects.ts";
import { type Uses, useOf } from "../../core/shell/uses.ts";

export const isLooser = (level: Level, than: Level): boolean => LEVELS.indexOf(level) < LEVELS.indexOf(than);

export interface Unkept {
  path: string;
  /** A program wrote it, and may write it again. */
  isOutput: boolean;
}

/** One tool call, as rules see it. */
export interface Subject extends Effects {
  call: ToolCall;
  /** The shell command's text. Only what a process list would show is a reason to read it. */
  command: string;
  surroundings: Surroundings;
  project: Project;
  /** Whether this agent's own file tool created the file. */
  isAgentsOwn(path: string): boolean;
  /** The uncommitted files that no checkpoint holds, by their whole paths. */
  unkept(): Unkept[];
}

export interface Finding {
  /** What would have happened. */
  what: string;
  /** The safe way. A command in it must itself pass the guard. */
  advice: string;
  paths?: string[];
}

export interface Rule {
  name: string;
  summary: string;
  level: Level;

  /** May throw when a look at the repository fails, and the call is then asked about. */
  judge(subject: Subject): Finding | undefined;
}

export interface Pack {
  name: string;
  rules: Rule[];
}

/** `shadow`, and a level for any pack or rule by its name. */
export type GuardSettings = Record<string, Level | boolean | undefined>;

/** A pack's level does not switch on the rules in it that are off by default. */
export function levelOf(pack: Pack, rule: Rule, settings: GuardSettings): Level {
  return (settings[rule.name] ?? (rule.level === "off" ? "off" : (settings[pack.name] ?? rule.level))) as Level;
}

export const ASK_THE_USER = "If that is wanted, say so to the user and let them approve it or run it themselves.";

export const NEVER = "No coding task needs that. If this one does, the user must run it themselves.";

/** The first run that `describe` has something to say about. */
export function firstRun(
  subject: Subject,
  describe: (run: Run) => string | false | undefined,
  advice = ASK_THE_USER,
): Finding | undefined {
  for (const run of subject.runs) {
    const what = describe(run);
    if (what) return { what, advice };
  }
  return undefined;
}

/** The part of a rule that fires on a table of uses, and on any other run that `also` describes. */
export function onUses(
  uses: Uses,
  harm: string,
  advice?: string,
  also?: (run: Run, subject: Subject) => string | false | undefined,
): Pick<Rule, "judge"> {
  return {
    judge: (subject) =>
      firstRun(subject, (run) => useOf(run, uses)?.concat(` would ${harm}.`) ?? also?.(run, subject), advice),
  };
}
