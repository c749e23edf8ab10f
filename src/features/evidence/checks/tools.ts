// What linters, compilers and task runners read. A test runner says that of itself.
import type { Table } from "../../../core/shell/table.ts";

const TYPESCRIPT = "ts tsx mts cts";
const SCRIPT = `js jsx mjs cjs ${TYPESCRIPT}`;
const C = "c h cc cpp cxx hh hpp";

/** By endings, or by globs from the tool's folder. */
export const TOOLS: Table<string> = {
  "tsc tsgo": TYPESCRIPT,
  "vue-tsc": `${TYPESCRIPT} vue`,
  "svelte-check": `${TYPESCRIPT} svelte`,
  "eslint oxlint xo standard next vite tsup deno": SCRIPT,
  biome: `${SCRIPT} json jsonc css`,
  "prettier oxfmt": `${SCRIPT} json jsonc css scss less html vue yaml yml md mdx graphql`,
  stylelint: "css scss less",
  "ruff mypy pyright basedpyright ty pylint flake8 black isort bandit compileall": "py pyi",
  "go gofmt gofumpt golangci-lint staticcheck gosec revive": "go",
  "cargo rustfmt": "rs",
  "rubocop standardrb": "rb rake gemspec",
  "phpstan psalm phpcs php-cs-fixer pint": "php",
  "mvn mvnw gradle gradlew": "java kt scala groovy",
  "ktlint detekt": "kt kts",
  dotnet: "cs fs vb",
  "swift swiftlint": "swift",
  mix: "ex exs",
  "cmake clang-tidy clang-format cppcheck": C,
  "shellcheck shfmt": "sh bash",
  "actionlint zizmor": ".github/workflows/*.{yml,yaml}",
  yamllint: "yaml yml",
  hadolint: "**/{Dockerfile,Containerfile}*",
  "terraform tofu tflint": "tf tfvars",
  "markdownlint markdownlint-cli2": "md markdown",
  taplo: "toml",
  buf: "proto",
  sqlfluff: "sql",
};

/** The manifests, lockfiles and shared settings that go with a language, by one of its endings. */
export const MANIFESTS: Table<RegExp> = {
  ts: /^(?:package(?:-lock)?\.json|[jt]sconfig.*\.json|bun\.lockb?|bunfig\.toml|yarn\.lock|pnpm-(?:lock|workspace)\.yaml|\.babelrc)$/,
  py: /^(?:pyproject\.toml|setup\.cfg|tox\.ini|(?:uv|poetry|pdm)\.lock|requirements.*\.txt|\.coveragerc)$/,
  go: /^go\.(?:mod|sum|work|work\.sum)$/,
  rs: /^(?:Cargo\.(?:toml|lock)|rust-toolchain(?:\.toml)?|\.?(?:clippy|rustfmt)\.toml)$/,
  rb: /^(?:Gemfile(?:\.lock)?|Rakefile|.+\.gemspec)$/,
  php: /^composer\.(?:json|lock)$/,
  java: /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|gradle\.(?:properties|lockfile)|libs\.versions\.toml)$/,
  cs: /\.(?:[cf]sproj|slnx?|props|targets)$|^(?:global|packages\.lock)\.json$/,
  swift: /^Package\.resolved$/,
  ex: /^mix\.lock$/,
  c: /^CMake(?:Lists\.txt|Presets\.json)$|\.cmake$/,
};

/** The files that say what a task runner runs. */
export const RECIPES: Table<RegExp> = {
  "npm pnpm yarn bun": /^package\.json$/,
  make: /^(?:GNU)?[Mm]akefile$/,
  just: /^\.?[Jj]ustfile$/,
  mise: /^\.?mise\.toml$/,
  turbo: /^turbo\.jsonc?$/,
  nx: /^(?:nx|project)\.json$/,
  tox: /^tox\.(?:ini|toml)$/,
};

export const SOURCE = `${SCRIPT} ${C} vue svelte py pyi go rs rb php java kt scala groovy cs fs vb swift ex exs sh bash lua dart zig hs pl`;
