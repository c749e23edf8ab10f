// The linters and type checkers that a folder's settings call for.

import type { Folder, Found } from "../../../core/runners/folder.ts";
import {
  cargoScopeOf,
  dependsOn,
  inNode,
  inPhp,
  inPython,
  inRuby,
  usesInPython,
} from "../../../core/runners/toolchains.ts";
import { ruffFixesIn } from "./rewriting.ts";

function typeScriptIn(folder: Folder): string | false {
  // At the top of a workspace it is the packages' common part, and some frameworks' files are beyond tsc.
  const isUnfit =
    folder.data("package.json").workspaces ||
    folder.has("pnpm-workspace.yaml") ||
    dependsOn(folder, "astro", "svelte", "vue", "nuxt");
  if (!folder.has("tsconfig.json") || isUnfit) return false;
  const { files, references } = folder.data("tsconfig.json");
  // A config that only refers to others checks nothing by itself.
  if (!Array.isArray(files) || files.length > 0) return inNode(folder, "tsc --noEmit");
  return references !== undefined && inNode(folder, "tsc --build");
}

export function lintersIn(folder: Folder): Found {
  const python = (command: string, ...files: string[]): Found[string] =>
    usesInPython(folder, command.replace(/ .*/, ""), ...files) && inPython(folder, command);
  const mypyFiles = Object(folder.data("pyproject.toml").tool?.mypy).files;
  const crates = cargoScopeOf(folder);
  return {
    typecheck: typeScriptIn(folder),
    ruff:
      usesInPython(folder, "ruff", "ruff.toml", ".ruff.toml") &&
      inPython(folder, ruffFixesIn(folder.path) ? "ruff check --no-fix" : "ruff check"),
    mypy: python(mypyFiles ? "mypy" : "mypy .", "mypy.ini", ".mypy.ini"),
    pyright: python("pyright", "pyrightconfig.json"),
    "go-vet": folder.has("go.mod") && "go vet ./...",
    "cargo-check": crates !== undefined && `cargo check -q${crates}`,
    rubocop: folder.isTopOf(".rubocop.yml") && /\brubocop\b/.test(folder.text("Gemfile")) && inRuby(folder, "rubocop"),
    phpstan: folder.has("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon") && inPhp(folder, "phpstan analyse"),
  };
}
