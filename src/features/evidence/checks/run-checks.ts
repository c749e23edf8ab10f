import { relative } from "node:path";
import { usageFailure } from "../../../core/base/failure.ts";
import type { Context } from "../../../core/operation/context.ts";
import { isWithin } from "../../../core/shell/paths.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { execute } from "./execute.ts";
import { scopeOfPaths } from "./inputs.ts";
import { checksNothing, narrowingOf, wholeRunIn } from "./reading.ts";
import { INTERRUPTED, type RunResult } from "./runs.ts";
import { Evidence, type Standing } from "./standing.ts";
import { type Check, type Target, Workspace } from "./workspace.ts";

/** `skipped` marks one whose evidence still held. */
export type CheckResult = Standing &
  Partial<Pick<RunResult, "exit_code" | "ms" | "output" | "failures">> & { skipped?: boolean };

export interface RunOptions {
  changed?: boolean;
  jobs?: number;
  keep?: boolean;
  onResult?(result: CheckResult): void;
}

export function chosen(workspace: Workspace, names: string[]): Check[] {
  const checks = workspace.checks();
  const unknown = names.find((name) => !checks.some((check) => check.name === name));
  if (unknown === undefined) return checks.filter(({ name }) => names.length === 0 || names.includes(name));
  const known = checks.map(({ name }) => name).join(", ") || "none";
  throw usageFailure(
    `There is no check ${unknown.slice(0, 80)}. The checks are: ${known}. \`rutter check -- COMMAND\` records any other command.`,
  );
}

function limiter(most: number): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const waiting: (() => void)[] = [];
  let free = most;
  return async (work) => {
    if (free-- <= 0) await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      free++;
      waiting.shift()?.();
    }
  };
}

/** Checks run side by side, each once those that it `needs` have passed. */
export async function runChecks(
  workspace: Workspace,
  checks: Check[],
  context: Context,
  { changed, jobs, keep, onResult }: RunOptions = {},
): Promise<CheckResult[]> {
  const inTurn = limiter(jobs ?? Math.max(2, navigator.hardwareConcurrency));
  const started = new Map<string, Promise<CheckResult>>();
  let hasAnyEnded = false;
  let isInterrupted = false;

  async function attempt(check: Check): Promise<CheckResult> {
    const { name, command } = check;
    const notRun = (reason: string): CheckResult => ({ name, command, outcome: "unobserved", reason, seq: null });
    const standing = changed ? new Evidence(workspace, context).of(check) : undefined;
    if (standing?.outcome === "passed") return { ...standing, skipped: true };
    if (!workspace.mayRun(check, context.surface === "cli"))
      return notRun(
        check.origin === "project"
          ? "It waits for a person to read it and run `rutter trust`."
          : "It waits for a person to run `rutter check init`.",
      );
    const needed = await Promise.all(
      check.settings.needs.length > 0 ? chosen(workspace, check.settings.needs).map(start) : [],
    );
    const unmet = needed.find(({ outcome }) => outcome !== "passed");
    if (unmet) return notRun(`It needs ${unmet.name}, which did not pass.`);
    return inTurn(async () => {
      if (isInterrupted) return notRun(INTERRUPTED);
      const result = await execute(
        check,
        workspace,
        context,
        { keep },
        hasAnyEnded ? await workspace.look() : workspace.tree,
      );
      hasAnyEnded = true;
      isInterrupted ||= result.reason === INTERRUPTED;
      return result;
    });
  }

  const start = (check: Check): Promise<CheckResult> =>
    started.getOrInsertComputed(check.name, async () => {
      const result = await attempt(check);
      onResult?.(result);
      return result;
    });

  const refuseCycle = (check: Check, path: string[]): void => {
    if (path.includes(check.name))
      throw usageFailure(`The checks ${[...path, check.name].join(", ")} need each other. Take one out of \`needs\`.`);
    if (check.settings.needs.length > 0)
      for (const other of chosen(workspace, check.settings.needs)) refuseCycle(other, [...path, check.name]);
  };
  for (const check of checks) refuseCycle(check, []);
  await Promise.all(checks.map(start));
  const results = await Promise.all(workspace.checks().flatMap(({ name }) => started.get(name) ?? []));
  if (results.length < 2 || keep === false) return results;
  // A later check, or anyone else, may have changed what an earlier one passed on.
  const now = new Evidence(await Workspace.of({ ...context, project: workspace.project }), context);
  return results.map((result) => {
    const check =
      result.outcome === "passed" &&
      result.seq !== null &&
      now.workspace.checks().find(({ name }) => name === result.name);
    const standing = check && now.of(check);
    if (!standing || standing.outcome === "passed") return result;
    onResult?.(standing);
    return standing;
  });
}

/** A command that is no check stands for one where it is a whole run of tests, or is given a scope and chooses no tests. */
export function verifiesByItself({ name, reading }: Target, hasScope: boolean): boolean {
  const { steps, setsVariables } = reading;
  const isFiltered =
    setsVariables || narrowingOf(steps) !== undefined || steps.some(({ runner, isWhole }) => runner && !isWhole);
  const isIdle =
    checksNothing(reading) || steps.some(({ words }) => words.some((word) => isAmong(word, "--version --help")));
  return !name && !isFiltered && !isIdle && (hasScope || wholeRunIn(reading) !== undefined);
}

/** From the project's root, for paths that were given from a folder in it. */
export function fromRoot(paths: string[], { project: { root }, surface }: Context): string[] {
  const base = surface === "cli" && isWithin(process.cwd(), root) ? process.cwd() : root;
  return paths.map((path) => {
    const own =
      path.startsWith("!") || (path.startsWith("*") && base === root)
        ? path
        : relative(root, path.startsWith("/") ? path : `${base}/${path}`) || ".";
    if (own === ".." || own.startsWith("../")) throw usageFailure(`${path} is outside the project.`);
    return own;
  });
}

export interface Wrapping {
  argv: string[];
  scope_path: string[];
  expected_failure: boolean;
  timeout?: number;
  junit?: string;
  keep: boolean;
}

export async function runCommand(
  { argv, scope_path, expected_failure, timeout, junit, keep }: Wrapping,
  context: Context,
): Promise<RunResult & { verifies: boolean }> {
  const scopePaths = fromRoot(scope_path, context);
  const workspace = await Workspace.of(context);
  // One word with spaces in it is a line for the shell.
  const isLine = argv.length === 1 && /\s/.test(argv[0] as string) && !(await Bun.file(argv[0] as string).exists());
  const [dir = "."] = fromRoot(["."], context);
  const found = workspace.resolveCommand(isLine ? (argv[0] as string) : commandLine(argv), dir);
  const target = found.name || scopePaths.length === 0 ? found : { ...found, scope: scopeOfPaths(scopePaths) };
  const verifies = verifiesByItself(target, scopePaths.length > 0);
  const settings = {
    ...target.settings,
    timeout: timeout ?? (target.name ? target.settings.timeout : 3600),
    junit: junit ?? target.settings.junit,
  };
  const manner = {
    argv: isLine ? ["sh", "-c", ...argv] : argv,
    verifies,
    expectsFailure: expected_failure,
    keep,
    printsAside: context.wantsJson,
  };
  return {
    ...(await execute({ ...target, settings }, workspace, context, manner)),
    verifies: verifies || target.name !== undefined,
  };
}
