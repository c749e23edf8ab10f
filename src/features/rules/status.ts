import { readText } from "../../core/base/files.ts";
import { counted } from "../../core/base/words.ts";
import { PROJECT_CONFIG } from "../../core/project/config-files.ts";
import { fieldsOf, git } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { noteOf } from "./breadcrumbs.ts";
import { declarationsOf } from "./declarations.ts";
import { gateGap } from "./gate-wiring.ts";
import { rulebookOf } from "./rulebook.ts";
import { waitingItem } from "./trusted.ts";

export interface Gap {
  problem: string;
  fix: string;
}

export interface RulesStatus {
  rules: {
    name: string;
    kind: string;
    level?: string;
    at: string[];
    on: string[];
    for: string[];
    overridden?: string;
  }[];
  disabled: { name: string; reason: string }[];
  gaps: Gap[];
}

/** What is bound, and all that keeps it from taking effect apart from the agent's own hooks. */
export async function rulesStatus(project: Project): Promise<RulesStatus> {
  const { guardrails, breadcrumbs, problems, levels } = rulebookOf(project);
  const declared = declarationsOf(project, readText);
  const entries = [...declared.guardrails, ...declared.breadcrumbs];
  const bare = declared.guardrails.filter(
    ({ settings, original }) => !settings.disabled && original.pass.length * original.block.length === 0,
  );
  const wantsGate = guardrails.some(({ at }) => at.some((moment) => moment !== "command"));
  const outsideGit = {
    problem:
      "This is no git repository, so there is no commit gate, and only the shell writes that a command names are seen.",
    fix: "Run `git init`, then `rutter rules init --empty`.",
  };
  const listNested = [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
    `:(glob)*/**/${PROJECT_CONFIG}`,
  ];
  const nested = project.commonDir ? fieldsOf(git(project.root, listNested).stdout) : [];
  const gaps = [
    ...problems.map((problem) => ({
      problem,
      fix: "Correct it. Until then the last good rules apply, and commits are refused.",
    })),
    wantsGate && (project.commonDir ? gateGap(project) : outsideGit),
    ...nested.map((path) => ({
      problem: `${path} is not read: a repository has one config, at its root.`,
      fix: "Move its rules there, with `on` for that folder.",
    })),
    levels.shadow && { problem: "Shadow mode is on, so nothing is stopped.", fix: "Remove `shadow` from [guard]." },
    ...guardrails
      .filter((rule) => waitingItem(rule, project))
      .map(({ name }) => ({
        problem: `${name} runs a command that is not trusted.`,
        fix: "Read it, then run `rutter trust`.",
      })),
    ...breadcrumbs
      .filter((crumb) => noteOf(crumb, project) === undefined)
      .map(({ name, file }) => ({
        problem: `The breadcrumb ${name} has nothing to show from ${file}.`,
        fix: "Name a text file inside the project that holds no secrets.",
      })),
    bare.length > 0 && {
      problem: `${counted(bare.length, "guardrail")} without a passing and a blocked example: ${bare.map(({ name }) => name).join(", ")}.`,
      fix: "Add `pass` and `block`, then run `rutter rules test`.",
    },
  ];
  return {
    rules: [...guardrails, ...breadcrumbs].map((rule) => {
      const entry = entries.find(({ name, settings }) => name === rule.name && "check" in settings === "check" in rule);
      const about = "check" in rule ? { kind: rule.check, level: rule.level } : { kind: "breadcrumb" };
      return {
        name: rule.name,
        ...about,
        at: rule.at,
        on: entry?.settings.on ?? [],
        for: rule.for,
        overridden: entry?.reason,
      };
    }),
    disabled: entries.flatMap(({ name, settings }) => (settings.disabled ? { name, reason: settings.disabled } : [])),
    gaps: gaps.filter((gap) => typeof gap === "object"),
  };
}
