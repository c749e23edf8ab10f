// Checks on a tool call: its commands, and the policy.

import { fits } from "../../../core/base/globs.ts";
import { kindOf, realOf } from "../../../core/shell/disk.ts";
import { type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { absolute, asGlob, fixedPart, isUnresolved, isWithin, withStars } from "../../../core/shell/paths.ts";
import { showsNoContent } from "../../../core/shell/programs/index.ts";
import { isAnyOf, quoted } from "../../../core/shell/uses.ts";
import { shown } from "../../../core/shell/wording.ts";
import type { Fault } from "../../../core/worktree/introduced.ts";
import type { OptionsOf } from "../format.ts";
import { isAmongTools, regexOf } from "../matching.ts";
import type { Checker, Guardrail, JudgedCall } from "../model.ts";

const onCall =
  <Options>(judge: (rule: Guardrail<Options>, call: JudgedCall) => string | false | undefined): Checker<Options> =>
  (rule, _, { call }): Fault[] => {
    const detail = call && judge(rule, call);
    return detail ? [{ detail }] : [];
  };

export const banCommands = onCall<OptionsOf<"ban-commands">>(({ options }, { runs, command }) => {
  const run = runs.find((one) => {
    const words = [one.program, ...one.args].join(" ");
    const text = options.as_typed ? command : options.match_heredocs && one.input ? `${words}\n${one.input}` : words;
    return (
      (options.commands.length === 0 || isAnyOf(one, options.commands)) &&
      (options.pattern.length === 0 || options.pattern.some((source) => regexOf(source).test(text)))
    );
  });
  return run && `This runs ${quoted(run.program, run.args)}`;
});

export const repeatedCall = onCall<OptionsOf<"repeated-call">>(
  ({ options }, { repeats }) => repeats >= options.times && `This same call has now been made ${repeats} times running`,
);

export const stepBudget = onCall<{ steps: number }>(
  ({ options }, { steps }) =>
    steps > options.steps && `This session has used its budget of ${options.steps} tool calls`,
);

export const tools = onCall<{ allowed?: string[]; asked?: string[] }>(
  ({ options: { allowed, asked = [] } }, { tools: used }) => {
    const tool = used.find((one) => (allowed ? !isAmongTools(one, allowed) : isAmongTools(one, asked)));
    return tool && (allowed ? `${tool} is not an allowed tool` : `This uses ${tool}`);
  },
);

const GLOB_LIMIT = 2000;

/** What a wildcard stands for now. A search of every folder is left as it is written. */
function matchesOf(path: string): string[] {
  const folder = fixedPart(path);
  if (folder === path || path.includes(UNKNOWN) || path.includes("**") || kindOf(folder) !== "folder") return [];
  const glob = new Bun.Glob(asGlob(path.slice(folder.length).replace(/^\//, "")));
  return Iterator.from(glob.scanSync({ cwd: folder, absolute: true, onlyFiles: false }))
    .take(GLOB_LIMIT)
    .toArray();
}

/** A program that is handed a file is taken to open it, unless it is known not to. */
function handedFiles(runs: Run[]): { path: string; remote: boolean }[] {
  return runs
    .filter((run) => !showsNoContent(run))
    .flatMap(({ args, cwd, remote }) =>
      args
        .filter((arg) => arg.length < 1000 && !/^--(?:exclude|ignore)/.test(arg))
        .map((arg) => ({ path: absolute(arg.replace(/^-[\w-]*=/, ""), cwd), remote }))
        .filter(({ path }) => kindOf(path) !== undefined),
    );
}

export const blockedPaths = onCall<unknown>((rule, { reads, writes, deletes, runs, surroundings }) => {
  const { root } = surroundings;
  const absolutes = rule.on.filter((glob) => !glob.startsWith("**"));
  const holds = (globs: string[], form: string, recursive: boolean): boolean =>
    !fits(form, rule.ignore) && (fits(form, globs) || (recursive && globs.some((glob) => glob.startsWith(`${form}/`))));
  // Inside the project, the names of the folders above it say nothing about a file.
  const isBlocked = (path: string, recursive: boolean): boolean =>
    isWithin(path, root)
      ? holds(rule.on, path.slice(root.length + 1), recursive) ||
        (!isWithin(root, path) &&
          absolutes.some((glob) => isWithin(`/${glob}`, root)) &&
          holds(absolutes, path.slice(1), recursive))
      : holds(rule.on, path.slice(1), recursive);
  for (const effect of [...reads, ...writes, ...deletes, ...handedFiles(runs)]) {
    const { path, remote } = effect;
    if (remote || isUnresolved(path)) continue;
    const recursive = "recursive" in effect && effect.recursive === true;
    const blocked = [path, realOf(path, true), ...matchesOf(path)].find((one) => isBlocked(withStars(one), recursive));
    if (blocked) return `This would reach ${shown(blocked, surroundings)}, which the policy blocks`;
  }
  return undefined;
});

export const domains = onCall<{ domains: string[] }>(({ options }, { urls }) => {
  for (const url of urls) {
    const host = URL.parse(
      withStars(url.includes("://") ? url : `http://${url}`).replaceAll("*", "~"),
    )?.hostname.replace(/\.$/, "");
    if (!host || host.includes("~")) return "This reaches an address that is known only when it runs";
    const isListed = options.domains.some((domain) =>
      domain.startsWith("*.") ? host.endsWith(domain.slice(1)) : host === domain || host.endsWith(`.${domain}`),
    );
    if (!isListed && !/^(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(host))
      return `This reaches ${host}, which is not an allowed domain`;
  }
  return undefined;
});
