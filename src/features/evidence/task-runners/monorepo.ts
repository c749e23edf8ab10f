// Turborepo and Nx, which run a task in each package. They also build what it needs, so neither is its scripts alone.

import { dataAt } from "../../../core/runners/manifest.ts";
import { Options } from "../../../core/shell/options.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { chosenBy, type Package, workspaceAt } from "./packages.ts";
import type { Script, TaskRunner } from "./task-runner.ts";

const EXECUTORS: [RegExp, string][] = [
  [/:jest$/, "jest"],
  [/vite(?:st)?:test$/, "vitest run"],
  [/:(?:eslint|lint)$/, "eslint ."],
];

const scriptOf = ({ dir, scripts }: Package, name: string): Script[] =>
  typeof scripts[name] === "string" ? [{ text: `npm run ${name}`, cwd: dir }] : [];

export const turboTask: TaskRunner = ({ args, cwd }, root) => {
  const valued = "-F --filter --concurrency --output-logs --log-order --log-prefix --ui --cache-dir";
  const options = new Options(args, { valued });
  if (!options.hasOnly(`${valued} --force --continue --parallel --no-daemon --no-cache --color --no-color`))
    return undefined;
  const { top, packages } = workspaceAt(cwd, root);
  // Inside a package it runs that one's task.
  const filters = options.has("-F --filter") || cwd === top ? options.values("-F --filter") : [cwd];
  const chosen = options.beforeDashes === undefined ? chosenBy(filters, packages, cwd) : undefined;
  const names = options.operands.filter((word, at) => at > 0 || word !== "run");
  return (
    chosen && {
      stages: [chosen.flatMap((one) => names.flatMap((name) => scriptOf(one, name)))],
      isRough: true,
      failure: { pattern: /\brun failed\b|^Failed: /m, sample: " ERROR  run failed: command  exited (1)" },
    }
  );
};

function nxTarget(one: Package, name: string, top: string): Script[] {
  const { executor = "", command, options } = Object(dataAt(`${one.dir}/project.json`).targets?.[name]);
  const known = EXECUTORS.find(([pattern]) => pattern.test(executor))?.[1];
  const own = command ?? options?.command;
  if (typeof own === "string")
    return [{ text: own, cwd: `${top}/${options?.cwd ?? "."}`.replace("{projectRoot}", one.dir.slice(top.length)) }];
  return known ? [{ text: known, cwd: one.dir }] : scriptOf(one, name);
}

export const nxTask: TaskRunner = ({ args, cwd }, root) => {
  const valued = "-t --target --targets -p --projects --output-style";
  const options = new Options(args, { valued });
  const [verb = "", ...operands] = options.operands;
  if (!options.hasOnly(`${valued} --all --parallel --skip-nx-cache --verbose`) || verb === "affected") return undefined;
  const listed = (names: string): string[] => options.values(names).flatMap((value) => value.split(","));
  const [project, target] = verb === "run" ? (operands[0] ?? "").split(":") : [operands[0], verb];
  const isMany = isAmong(verb, "run-many");
  const { top, packages } = workspaceAt(cwd, root);
  const chosen = chosenBy(isMany ? listed("-p --projects") : [project ?? cwd], packages, cwd);
  const names = isMany ? [...listed("-t --target --targets"), ...operands] : [target ?? ""];
  return (
    chosen && {
      stages: [chosen.flatMap((one) => names.flatMap((name) => nxTarget(one, name, top)))],
      isRough: true,
      failure: {
        pattern: /^\W*(?:NX .*\bfailed|Failed tasks:)/m,
        sample: " NX   Running target test for project app failed",
      },
    }
  );
};
