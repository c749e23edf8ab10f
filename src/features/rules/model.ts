// A project's rules once they are read and checked, and what they are judged on.

import type { Scope } from "../../core/base/globs.ts";
import type { Literals } from "../../core/base/literals.ts";
import type { TrustItem } from "../../core/project/trust.ts";
import type { Effects, Surroundings } from "../../core/shell/effects.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import type { Fault } from "../../core/worktree/introduced.ts";
import type { GuardSettings } from "../guard/index.ts";
import type { KindName } from "./format.ts";

export const MOMENTS = ["command", "write", "delete", "commit", "turn-end"] as const;
export type Moment = (typeof MOMENTS)[number];

/** The agent type of whoever works in a terminal or in CI. */
export const PERSON = "person";

interface Entry extends Scope {
  /** `pack.entry` for one from a pack. */
  name: string;
  for: string[];
}

export interface Guardrail<Options = unknown> extends Entry {
  check: KindName | "tools" | "blocked-paths" | "domains" | "step-budget";
  at: Moment[];
  level: "deny" | "ask" | "warn";
  message: string;
  options: Options;
  /** Whether it judges files that git ignores. */
  ignoredFiles?: boolean;
  /** What a command or a text must hold for it to be concerned. */
  literals?: Literals;
  /** The command that it runs, which waits for `rutter trust`. */
  runs?: TrustItem;
}

export interface Breadcrumb extends Entry {
  at: ("session" | "touch" | "command")[];
  commands: string[];
  text?: string;
  file?: string;
  /** Differs when its text does. */
  id: string;
}

export interface Rulebook {
  guardrails: Guardrail[];
  breadcrumbs: Breadcrumb[];
  levels: GuardSettings;
  /** With any, the rules are those of the last config that had none, where there was one. */
  problems: string[];
  /** Those among them that a look at the config alone would not find. */
  packProblems: string[];
}

/** The files around a change, as they are with it, and what has been done. An example supplies its own. */
export interface World {
  root: string;
  read(path: string): string | undefined;
  exists(path: string): boolean;
  /** `about` covers the files that the command is about. */
  run(
    argv: string[],
    about: Scope,
    timeoutMs: number,
  ): Promise<{ exitCode: number; timedOut: boolean; output: string }>;
  /** Whether the session has run what this rule asks for since any of the paths changed. */
  ranSince(rule: Guardrail, paths: string[]): boolean;
}

export interface JudgedCall extends Effects {
  tools: string[];
  /** Empty unless it is a shell's. */
  command: string;
  surroundings: Surroundings;
  /** This call included. */
  steps: number;
  repeats: number;
}

export interface Scene {
  /** `change` is both `write` and `delete`. */
  moment: "command" | "change" | "commit" | "turn-end";
  agent: string;
  changes: FileChange[];
  world: World;
  call?: JudgedCall;
  message?: string;
}

export interface Breach extends Fault {
  rule: Guardrail;
  /** The rule could not look. */
  unchecked?: boolean;
}

/** `own` are the changes in the rule's scope. */
export type Checker<Options> = (
  rule: Guardrail<Options>,
  own: FileChange[],
  scene: Scene,
) => Fault[] | Promise<Fault[]>;
