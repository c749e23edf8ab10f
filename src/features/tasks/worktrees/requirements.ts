// Where borrowed packages are not those that a worktree asks for, and the command that installs its own.

import { basename, dirname, join } from "node:path";
import { readOwn } from "../../../core/base/files.ts";
import { dataAt } from "../../../core/runners/manifest.ts";
import { kindOf, statOf } from "../../../core/shell/disk.ts";
import { isWithin } from "../../../core/shell/paths.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { ENVIRONMENTS, trackedNamed } from "../../../core/worktree/lending/lend.ts";
import { sitePackagesIn } from "../../../core/worktree/lending/python.ts";

export interface Outdated {
  /** These are from the worktree's root. */
  dir: string;
  packages: string;
  /** The files that ask for something else than the lender's do. With none, the lender may not have installed since its own changed. */
  changed: string[];
  /** Undefined where no command is known. */
  install: string | undefined;
}

interface Ecosystem {
  manifests: string[];
  folders: string[];
  /** By the lockfile's name, in order of preference. */
  installs: Record<string, string>;
  /** In a lockfile, the sign that some of the project's own folders are installed as copies, which are the lender's code. */
  ownCopies?: RegExp;
  withoutLockfile?(place: { own: string; lent: string; folder: string; names: string[] }): string | undefined;
}

const NODE_FIELDS =
  "name bin workspaces dependencies devDependencies optionalDependencies peerDependencies overrides resolutions pnpm";
const NODE_RECORDS = [".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"];
/** A manager writes its lockfile a moment after the packages. */
const INSTALL_SLACK_MS = 2000;

/** What a Python manifest lists, a requirement each. */
function requirementsIn(path: string): string[] {
  if (!path.endsWith(".toml")) return readOwn(path)?.match(/^[^#\s].*?(?=\s*(?:#|$))/gm) ?? [];
  const { project, "dependency-groups": groups } = dataAt(path);
  const lists = [project?.dependencies, ...Object.values({ ...Object(project?.["optional-dependencies"]), ...groups })];
  return lists.flat().filter((one) => typeof one === "string");
}

/** pip adds to what is borrowed, and so cannot take a package away. */
const pipInstall: Ecosystem["withoutLockfile"] = ({ own, lent, folder, names }) => {
  const all = (dir: string): string[] => names.flatMap((name) => requirementsIn(join(dir, name)));
  const nameOf = (requirement: string): string => /^[\w.-]*/.exec(requirement)?.[0].toLowerCase() ?? "";
  const [now, before] = [all(own), all(lent)];
  const settings = readOwn(join(own, folder, "pyvenv.cfg"));
  if (!settings || !new Set(before.map(nameOf)).isSubsetOf(new Set(now.map(nameOf)))) return undefined;
  const manifest = join(own, "pyproject.toml");
  const wanted = [
    ...names.filter((name) => name.endsWith(".txt")).flatMap((name) => ["-r", name]),
    ...[dataAt(manifest).project?.dependencies ?? []].flat().map(String),
    ...requirementsIn(manifest).filter((one) => !before.includes(one)),
  ];
  const python = `${folder}/bin/python`;
  const pip = /^uv =/m.test(settings) ? ["uv", "pip", "install", "--python", python] : [python, "-m", "pip", "install"];
  return wanted.length > 0 ? commandLine([...pip, "--quiet", ...wanted]) : "true";
};

const NPM_FLAGS = "--prefer-offline --no-audit --no-fund";

const ECOSYSTEMS: Ecosystem[] = [
  {
    manifests: ["package.json", "pnpm-workspace.yaml"],
    folders: ["node_modules"],
    installs: {
      "pnpm-lock.yaml": "pnpm install --frozen-lockfile --prefer-offline --config.confirmModulesPurge=false",
      "bun.lock": "bun install --frozen-lockfile",
      "bun.lockb": "bun install --frozen-lockfile",
      "yarn.lock": "yarn install --frozen-lockfile",
      "package-lock.json": `npm ci ${NPM_FLAGS}`,
    },
    ownCopies: /\btype: directory\b|@file:(?![^"\s]*\.(?:tgz|tar\b))/,
    withoutLockfile: () => `npm install --no-package-lock ${NPM_FLAGS}`,
  },
  {
    manifests: ["pyproject.toml", "requirements*.txt"],
    folders: ENVIRONMENTS,
    installs: {
      // Extras often hold the test runner, and may exclude each other.
      "uv.lock": "uv venv --clear && { uv sync --locked --all-extras || uv sync --locked; }",
      "poetry.lock": "poetry install",
    },
    withoutLockfile: pipInstall,
  },
  { manifests: [], folders: ["vendor"], installs: { "composer.lock": "composer install --no-interaction" } },
  { manifests: [], folders: ["deps"], installs: { "mix.lock": "mix deps.get --check-locked" } },
];

/** Only what bears on packages, so that a new script or a linter's setting installs nothing. */
function askedBy(path: string): string {
  const name = basename(path);
  if (name === "package.json") return JSON.stringify(NODE_FIELDS.split(" ").map((field) => dataAt(path)[field]));
  if (name === "pyproject.toml") return JSON.stringify([requirementsIn(path), dataAt(path).tool?.uv]);
  return name.endsWith(".txt") ? requirementsIn(path).join("\n") : (readOwn(path) ?? "");
}

function installedAt(folder: string): number {
  const timeOf = (name: string): number => statOf(join(folder, name))?.mtimeMs ?? 0;
  // The folder's own time is the last resort, since a test runner's cache moves it too.
  return Math.max(...[sitePackagesIn(folder) ?? NODE_RECORDS].flat().map(timeOf)) || timeOf(".");
}

function outdatedOf(ecosystem: Ecosystem, own: string, lender: string): Outdated[] {
  const { manifests, folders, installs, ownCopies, withoutLockfile } = ecosystem;
  const files = trackedNamed(own, [...manifests, ...Object.keys(installs)]);
  const folderIn = (dir: string): string | undefined => folders.find((name) => kindOf(join(own, dir, name)));
  const lockfileIn = (dir: string): string | undefined =>
    Object.keys(installs).find((name) => files.includes(join(dir, name)));
  // A workspace's members are installed from the nearest lockfile above them.
  const locked = [...new Set(files.map(dirname))].filter(lockfileIn).sort((a, b) => b.length - a.length);
  const homeOf = (path: string): string =>
    locked.find((dir) => dir === "." || isWithin(path, dir)) ?? (folderIn(dirname(path)) ? dirname(path) : ".");
  return [...Map.groupBy(files, homeOf)].flatMap(([dir, paths]) => {
    const [folder, lockfile] = [folderIn(dir), lockfileIn(dir)];
    const names = paths.filter((path) => dirname(path) === dir).map((path) => basename(path));
    // Elsewhere, one with nothing installed is a sample or a fixture.
    if (names.length === 0 || (!folder && dir !== ".")) return [];
    const changed = paths.filter((path) => askedBy(join(own, path)) !== askedBy(join(lender, path)));
    const packages = join(dir, folder ?? (folders[0] as string));
    if (lockfile && folder && ownCopies?.test(askedBy(join(own, dir, lockfile))))
      return { dir, packages, changed: [join(dir, lockfile)], install: `rm -rf ${folder} && ${installs[lockfile]}` };
    const since = installedAt(join(lender, packages)) + INSTALL_SLACK_MS;
    const isNewer = (name: string): boolean => (statOf(join(lender, dir, name))?.mtimeMs ?? 0) > since;
    const mayBeStale = kindOf(join(lender, packages)) && (lockfile ? [lockfile] : names).some(isNewer);
    if (changed.length === 0 && !mayBeStale) return [];
    const place = { own: join(own, dir), lent: join(lender, dir), folder: basename(packages), names };
    return { dir, packages, changed, install: lockfile ? installs[lockfile] : withoutLockfile?.(place) };
  });
}

/** Call it once the packages are lent. */
export const outdatedIn = (own: string, lender: string): Outdated[] =>
  ECOSYSTEMS.flatMap((ecosystem) => outdatedOf(ecosystem, own, lender));
