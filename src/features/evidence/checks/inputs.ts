// What a subproject's checks rest on: its folder, the folders that it depends on, and the settings above it.

import { readlinkSync } from "node:fs";
import { posix } from "node:path";
import type { Scope } from "../../../core/base/globs.ts";
import { globsOf, scopeOf } from "../../../core/base/globs.ts";
import { nameOf } from "../../../core/shell/paths.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import type { Tree } from "../../../core/worktree/tree.ts";
import type { CheckSettings } from "../settings.ts";
import { dataAt } from "./manifest.ts";

/** Rutter's own files change what is checked, which each run records in another way. */
const NEVER_INPUTS = [".rutter/config.toml", ".rutter/config.schema.json", ".rutter/memories/**", "PR_EVIDENCE.md"];
const SHARED_SETTINGS =
  /\.(?:json|jsonc|toml|ya?ml|lock|lockb|cfg|ini|mod|sum|work|config\.\w+)$|^\.\w+rc\b|^(?:conftest\.py|requirements.*\.txt|Makefile|justfile)$/;

export const WHOLE_TREE: Scope = { on: [], ignore: NEVER_INPUTS };

const literal = (path: string): string => path.replace(/[*?[\]{}\\!]/g, "\\$&");

export const folderScope = (dir: string): Scope =>
  dir === "." ? WHOLE_TREE : { on: [`${literal(dir)}/**`], ignore: NEVER_INPUTS };

export const scopeOfPaths = (paths: string[]): Scope => {
  const { on, ignore } = scopeOf({ on: paths.map((path) => (/^[!*/]/.test(path) ? path : `/${path}`)), ignore: [] });
  return { on, ignore: [...ignore, ...NEVER_INPUTS] };
};

/** A path that leads out of the folder, as a dependency, a search path or a script does. */
const OUTWARD_PATH = /(?<![\w./])\.\.(?:\/[^\s"',;*]*|(?=[\s"']))/g;

const outwardIn = (text: string, dir: string): string[] =>
  (text.match(OUTWARD_PATH) ?? [])
    .map((path) => posix.join(dir, path).replace(/\/$/, ""))
    .filter((path) => !path.startsWith(".."));

export class Layout {
  private packages: Map<unknown, string> | undefined;

  private readonly root: string;

  constructor(private readonly tree: Tree) {
    this.root = tree.root;
  }

  inputsOf({ run = "", dir: given, inputs, outputs, junit, lcov }: CheckSettings): Scope {
    const dir = posix.normalize(given).replace(/\/$/, "");
    const written = [junit, lcov].flatMap((path) => (path ? `/${posix.join(dir, path)}` : []));
    const own = scopeOf({ on: inputs, ignore: [...outputs, ...written] });
    const ignore = [...own.ignore, ...NEVER_INPUTS];
    if (own.on.length > 0 || dir === ".") return { on: own.on, ignore };
    const folders = new Set([dir, ...outwardIn(run, dir)]);
    for (const folder of folders) for (const other of this.dependenciesOf(folder)) folders.add(other);
    if (folders.has(".")) return { on: [], ignore };
    const isAbove = (path: string): boolean =>
      `${dir}/`.startsWith(path.slice(0, path.lastIndexOf("/") + 1)) && !path.startsWith(`${dir}/`);
    const shared = this.tree.select("settings", (path) => SHARED_SETTINGS.test(nameOf(path))).filter(isAbove);
    return {
      on: [
        ...[...folders].flatMap((folder) => [literal(folder), `${literal(folder)}/**`]),
        ...shared.map(literal),
      ].sort(),
      ignore,
    };
  }

  private dependenciesOf(dir: string): string[] {
    const text = (name: string): string => textAt(`${this.root}/${dir}/${name}`) ?? "";
    const manifests = [
      "package.json",
      "tsconfig.json",
      "Cargo.toml",
      "go.mod",
      "pyproject.toml",
      "pytest.ini",
      "requirements.txt",
    ]
      .map(text)
      .join("\n");
    const links = this.tree
      .select("links", (_, version) => version.startsWith("120000"))
      .filter((path) => path.startsWith(`${dir}/`));
    const linked = links.flatMap((path) => outwardIn(`${readlinkSync(`${this.root}/${path}`)} `, posix.dirname(path)));
    const byPath = [...outwardIn(manifests, dir), ...linked];
    // A sibling that a workspace supplies is named as any other package is.
    const words = new Set(manifests.match(/[@\w][\w./-]*/g));
    const byName = [...this.packagesByName()].flatMap(([name, folder]) =>
      folder !== "." && words.has(String(name)) ? folder : [],
    );
    return [...byPath, ...byName];
  }

  private packagesByName(): Map<unknown, string> {
    this.packages ??= new Map(
      this.tree
        .select("packages", (path) => /(?:^|\/)(?:package\.json|Cargo\.toml|pyproject\.toml|go\.mod)$/.test(path))
        .map((path) => {
          const data = path.endsWith(".mod") ? {} : dataAt(`${this.root}/${path}`);
          const name =
            data.name ??
            data.package?.name ??
            data.project?.name ??
            /^module\s+(\S+)/m.exec(textAt(`${this.root}/${path}`) ?? "")?.[1];
          return [name, posix.dirname(path)] as const;
        })
        .filter(([name]) => name),
    );
    return this.packages;
  }
}

export const outputGlobs = (all: CheckSettings[]): string[] =>
  globsOf(
    all.flatMap(({ outputs, dir, junit, lcov }) => [
      ...outputs,
      ...[junit, lcov].flatMap((path) => (path ? `/${posix.join(dir, path)}` : [])),
    ]),
  );

/** A check rests on what the checks that it needs rest on. */
export function joined(scopes: Scope[]): Scope {
  const [own, ...others] = scopes as [Scope, ...Scope[]];
  if (others.length === 0) return own;
  const on = scopes.some((scope) => scope.on.length === 0) ? [] : [...new Set(scopes.flatMap((scope) => scope.on))];
  return { on, ignore: [...new Set(scopes.flatMap(({ ignore }) => ignore))] };
}
