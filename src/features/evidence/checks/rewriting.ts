// Whether a command would rewrite source, which a check that nobody chose must never do.

import { isAmong, rowFor, type Table } from "../../../core/shell/table.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { foldersUp } from "../task-runners/task-runner.ts";
import type { Step } from "./steps.ts";

/** These mean the same to any program. */
const FIXES =
  /(?:^|\s)--(?:fix(?:-only|-unsafely|-suggestions|-dangerously)?|write(?:-changes)?|apply(?:-unsafe)?|auto-?correct(?:-all)?|in-place|update-?[sS]napshots?|snapshot-update|bless)(?:\s|$|=(?!false))/;
const ONLY_TELLS =
  /\s(?:--?(?:check(?:-only|-formatted)?|diff)|--(?:dry-run|verify-no-changes|list-different|test))(?:[\s=]|$)/;
/** A formatter, or a verb or task of such a name. */
const FORMATS =
  /^(?:\S+ (?:\+\S+ |run |task )?)?(?:(?:\S+[:-])?(?:fix|fmt|format)|\w*[sS]potlessApply|spotless:apply)(?:\s|$)/;
const ALWAYS = /^/;
const REWRITERS: Table<RegExp> = {
  "black isort rustfmt oxfmt stylua pint phpcbf pyupgrade swiftformat pre-commit prek lint-staged": ALWAYS,
  "prettier gofmt gofumpt goimports golines shfmt codespell typos": /\s-[a-z]?w(?:\s|$)/,
  "sed perl clang-format autopep8 autoflake yapf swift-format": /\s-[a-z]*i/,
  "rubocop standardrb": /\s-[aAx](?:\s|$)/,
  "jest vitest bun playwright": /\s(?:-u|--update)(?:\s|$)/,
  go: /^go (?:generate|get|mod (?:tidy|vendor))\b|\s-update\b/,
};

/** By the nearest of its settings files. */
export function ruffFixesIn(dir: string): boolean {
  const settings = foldersUp(dir, "")
    .values()
    .flatMap((folder) => [".ruff.toml", "ruff.toml", "pyproject.toml"].map((name) => `${folder}/${name}`))
    .map((path) => (path.endsWith("ruff.toml") ? textAt(path) : /^\[tool\.ruff[\].].*/ms.exec(textAt(path) ?? "")?.[0]))
    .find(Boolean);
  return /^fix(?:-only)? *= *true/m.test(settings ?? "");
}

/** By its own words, since a test runner's have lost some flags. */
export function rewrites({ runs }: Step): boolean {
  const { program = "", args = [], cwd = "/" } = runs.at(-1) ?? {};
  const words = args[0] === "-m" && program.startsWith("python") ? args.slice(1) : [program, ...args];
  const [name = "", line] = [words[0], words.join(" ")];
  if (FIXES.test(line)) return true;
  if (ONLY_TELLS.test(line)) return false;
  if (name === "ruff" && !FORMATS.test(line)) return !words.includes("--no-fix") && ruffFixesIn(cwd);
  // These format only with a flag.
  const isFormatter = FORMATS.test(line) && !isAmong(name, "biome clang-format swift-format");
  return isFormatter || (rowFor(REWRITERS, name)?.test(line) ?? false);
}
