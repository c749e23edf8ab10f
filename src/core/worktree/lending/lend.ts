// A new worktree has no ignored files. It borrows a checkout's packages, with every link to the project's own
// code turned to point at the worktree: otherwise its checks would pass on code that is not its own.

import { dirname, join } from "node:path";
import { variables } from "../../base/environment.ts";
import { fieldsOf, git, SLOW } from "../../project/git.ts";
import type { Project } from "../../project/project.ts";
import { kindOf, statOf } from "../../shell/disk.ts";
import { installedIn } from "../packages.ts";
import { isFreeToWrite, lendIgnored } from "./ignored.ts";
import { lendPackages } from "./packages.ts";
import { lendEnvironment } from "./python.ts";
import { Redirect } from "./redirect.ts";
import { lendSubmodules } from "./submodules.ts";

const MANIFESTS = "package.json pyproject.toml setup.py requirements*.txt composer.json mix.exs Gemfile".split(" ");
const PACKAGE_FOLDERS = ["node_modules", "vendor", "deps"];
export const ENVIRONMENTS = [".venv", "venv", "env"];

export const trackedNamed = (root: string, names: string[]): string[] =>
  fieldsOf(git(root, ["ls-files", "-z", "--", ...names.map((name) => `:(glob)**/${name}`)], SLOW).stdout);

/** The first lender that has a thing decides it. Returns the submodules that stay empty. */
export function lendTo(project: Project, lenders: string[]): string[] {
  const { root } = project;
  const redirect = new Redirect(project);
  const folders = new Set([".", ...trackedNamed(root, MANIFESTS).map(dirname)]);
  const { VIRTUAL_ENV: active } = variables();
  if (active && redirect.path(active) === active) lendEnvironment(active, `${root}/.venv`, redirect);
  for (const lender of lenders) {
    for (const folder of folders) {
      for (const path of PACKAGE_FOLDERS.map((name) => join(folder, name)))
        if (kindOf(join(lender, path)) && isFreeToWrite(join(root, path)) && installedIn(join(lender, path)))
          lendPackages(lender, path, redirect);
      for (const name of ENVIRONMENTS) lendEnvironment(join(lender, folder, name), join(root, folder, name), redirect);
    }
    lendIgnored(lender, redirect);
  }
  return lendSubmodules(root, [...lenders, ...redirect.roots.filter((other) => other !== root && statOf(other))]);
}
