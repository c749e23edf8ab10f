// Makes a new worktree ready to run its checks.

import { join } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import { plainEnvironment, runToEnd, Tail } from "../../../core/base/process.ts";
import { listed } from "../../../core/base/words.ts";
import type { Surface } from "../../../core/operation/context.ts";
import type { Project } from "../../../core/project/project.ts";
import { secretsInEnvFiles } from "../../../core/secrets/env-files.ts";
import { redactWith } from "../../../core/secrets/redaction.ts";
import { isolate } from "../../../core/worktree/lending/isolation.ts";
import { lendTo } from "../../../core/worktree/lending/lend.ts";
import { installedIn } from "../../../core/worktree/packages.ts";
import { sharedConfig, WORKTREE_SECTION } from "../settings.ts";
import { type Outdated, outdatedIn } from "./requirements.ts";

const TIMEOUT_MS = 20 * 60 * 1000;
const LINES_SHOWN = 15;

export interface Prepared {
  /** Why it is not as its commit asks. */
  lacks: string[];
  emptySubmodules: string[];
}

/** Throws unless it succeeds. */
export async function runIn(project: Project, dir: string, command: string): Promise<void> {
  const { root, mainRoot } = project;
  using isolation = isolate(project, { ...plainEnvironment(), RUTTER_MAIN_CHECKOUT: mainRoot });
  const tail = new Tail(16 * 1024);
  const { exitCode, timedOut, wasInterrupted } = await runToEnd(["sh", "-c", command], {
    cwd: join(root, dir),
    env: isolation.env,
    timeoutMs: TIMEOUT_MS,
    onOutput: (bytes) => tail.add(bytes),
  });
  if (wasInterrupted) throw new Failure("interrupted", "It was interrupted.");
  if (exitCode === 0) return;
  const end = tail.text.trim().split("\n").slice(-LINES_SHOWN).join("\n");
  const how = timedOut ? "took over 20 minutes" : `exited ${exitCode}`;
  const message = `\`${command}\` ${how} in a new worktree.\n${end.replace(/^(?=.)/gm, "    ")}`.trim();
  throw new Failure("setup_failed", redactWith(message, secretsInEnvFiles(root, mainRoot)));
}

function lackOf({ dir, changed, install }: Outdated): string {
  const what =
    changed.length > 0
      ? `The main checkout's packages are not those that ${listed(changed)} asks for.`
      : "The main checkout's packages were installed before its dependencies last changed.";
  const where = dir === "." ? "the worktree" : `the worktree's ${dir}`;
  const how = install ? `Run \`${install}\` in ${where}, as Rutter does only from a shell. Or make` : "Make";
  return `${what} ${how} \`[worktree] setup\` install them.`;
}

/**
 * A manager's own install needs no more trust than typing it, so it is run from a shell, and never by a tool.
 * One that `isForWork` has a worker, who can install, and so is told also of packages that only may be out of date.
 */
export async function prepareWorktree(project: Project, surface: Surface, isForWork = false): Promise<Prepared> {
  const { root, mainRoot } = project;
  const emptySubmodules = lendTo(project, [mainRoot]);
  const signatureOf = ({ packages }: Outdated): string | undefined => installedIn(join(root, packages))?.signature;
  const waiting = new Map<Outdated, string | undefined>();
  for (const outdated of outdatedIn(root, mainRoot)) {
    const { dir, install, changed } = outdated;
    if (install && surface === "cli")
      await runIn(project, dir, install).catch((error) => {
        // Where it was only a precaution, the checks will tell.
        if (changed.length > 0 || error.code !== "setup_failed") throw error;
      });
    else if (changed.length > 0 || (install && isForWork)) waiting.set(outdated, signatureOf(outdated));
  }
  const config = sharedConfig(project);
  const { setup } = config.read(WORKTREE_SECTION);
  if (setup) await runIn(project, ".", setup);
  const { problems, untrusted } = config.review([WORKTREE_SECTION]);
  const lacks = [
    ...problems,
    ...untrusted.map(({ name }) => `${name} was not run. It waits for a person to read it and run \`rutter trust\`.`),
    ...[...waiting].flatMap(([outdated, before]) => (signatureOf(outdated) === before ? lackOf(outdated) : [])),
  ];
  return { lacks, emptySubmodules };
}
