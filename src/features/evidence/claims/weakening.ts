// Whether tests ask less than they did. It reads their text by shape, so it is a reason to look, not a proof.
import { dirname } from "node:path";
import { without } from "../../../core/base/lists.ts";
import { shortHash } from "../../../core/base/short-hash.ts";
import { counted } from "../../../core/base/words.ts";
import { endingOf, nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { FileChange } from "../../../core/worktree/change.ts";

export interface Shape {
  tests: number;
  skips: number;
  /** A hash of each assertion, or for a runner's settings of each setting. */
  parts: string[];
  /** A hash of each test's name, and of each skip with the name of its test. Older claims have neither. */
  titles?: string[];
  skipped?: string[];
  /** Those skips that may be no more than a way out. */
  waysOut?: string[];
}

export interface Weakening {
  kind: "test_deleted" | "test_skipped" | "test_weakened" | "runner_changed";
  path: string;
  detail: string;
}

const TEST_FILE =
  /(?:^|\/)(?:tests?|__tests__|spec)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test[_.][^/]*$|Tests?\.\w+$|\.rs$/;
const CODE = "js jsx ts tsx mjs cjs mts cts py go rs rb java kt cs php sh";
const RUNNER_FILE =
  /^(?:package\.json|pyproject\.toml|pytest\.ini|tox\.ini|setup\.cfg|conftest\.py|bunfig\.toml|(?:vitest|jest|playwright)\.(?:config|workspace|setup)\.\w+|\.mocharc\.\w+|(?:GNU)?[Mm]akefile|[Jj]ustfile|\.rspec|phpunit\.xml(?:\.dist)?|gates\.toml|chimera-memory\.checks\.toml)$/;
const LINTER_FILE =
  /^(?:tsconfig\.json|\.?(?:ruff\.toml|mypy\.ini)|pyrightconfig\.json|biome\.jsonc?|eslint\.config\.\w+|\.eslint(?:ignore|rc.*)|\.golangci\.\w+)$/;
const MANIFEST = /^(?:package\.json|pyproject\.toml|go\.mod|Cargo\.toml)$/;
const CHOOSES = /ignore|exclude|include|deselect|skip|testpaths|testMatch|\s-[km]\s|\b(?:root|command)\s*=/i;

const TEST =
  /(?<![.\w])(?:x?it|x?test|fit)(?:\.\w+)*[(`]|^\s*(?:async )?def test|^func (?:Test|Fuzz|Example)|#\[(?:\w+::)?test\b|@Test\b/g;
const SKIP =
  /\b(?:it|test|describe|suite|t|ctx|context|this)(?:\.\w+)*\.(?:skip|only|todo|skipIf|failing|fails|Skip\w*)\b|(?<![.\w])(?:xit|xtest|xdescribe|fit|fdescribe)\(|\b(?:skip|todo|only)\s*:\s*(?:true|["'])|\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)|\bunittest\.(?:skip|expectedFailure)|\.skipTest\(|#\[ignore|@(?:Disabled|Ignore)\b|\/\/go:build |^\s*return;?$|^\s*if (?:False:|\(false\))|\bexcept AssertionError/g;
/** New tests and helpers are full of these, so they count only in a test that was there before. */
const WAY_OUT = /\breturn\b|\.Skip|skip[iI]f|pytest\.(?:skip|importorskip)|skipTest|go:build/;
const ASSERTION = /\bassert|\bexpect\(|\.should\b|\bt\.(?:Error|Fatal|Fail)|\brequire\.\w+\(|\bpytest\.raises/;
const COMMENT = /^\s*(?:\/\/(?!go:build)|#(?!\[)|\/\*|\* )/;
const DECLARED = /\b(?:def|func|fn|fun|void|class) (\w+)/;
const QUOTED_TITLE = /\b(?:[xf]?(?:it|test|describe)|suite|context)(?:\.\w+)*\(\s*(["'`])(.+?)\1/;
const NO_TITLE = shortHash("");
const LONGEST_ASSERTION = 60;

const runnerFile = (path: string, scripts: string[]): boolean =>
  RUNNER_FILE.test(nameOf(path)) ||
  LINTER_FILE.test(nameOf(path)) ||
  path === ".rutter/config.toml" ||
  (scripts.includes(path) && !isTestFile(path));
/** Tests, and the data beside them. */
export const isForTests = (path: string): boolean =>
  !path.endsWith(".rs") && (TEST_FILE.test(path) || /\.snap$|(?:^|\/)(?:testdata|fixtures?)\//.test(path));

export const isTestFile = (path: string): boolean =>
  TEST_FILE.test(path) && isAmong(endingOf(path), CODE) && nameOf(path) !== "conftest.py";

/** `scripts` are files that a claim's commands name. */
export const isWatched = (path: string, scripts: string[] = []): boolean =>
  isTestFile(path) || runnerFile(path, scripts);

/** What a formatter would change is left out. */
const hashOfCode = (code: string): string =>
  shortHash(
    code
      .replace(/["'`]/g, "'")
      .replace(/[\s;()]|,(?=\s*[)\]}])/g, "")
      .replace(/^(assert.+),f?'[^']*'$/, (all, test) => (/^assert[A-Z._]/.test(all) ? all : test)),
  );

function assertionsIn(lines: string[]): string[] {
  const depthOf = (line: string): number => (line.match(/[([{]/g)?.length ?? 0) - (line.match(/[)\]}]/g)?.length ?? 0);
  return lines.flatMap((line, at) => {
    const start = line.search(ASSERTION);
    if (start < 0 || /^\s*(?:import|from|use)\b|require\(/.test(line)) return [];
    // Go states the condition on the line before.
    let code = (/\bt\.(?:Error|Fatal|Fail)/.test(line) ? lines[at - 1] : "") + line.slice(start);
    for (
      let end = at, depth = depthOf(line.slice(start));
      end < at + LONGEST_ASSERTION && (depth > 0 || /^\s*\./.test(lines[end + 1] ?? ""));
    ) {
      code += lines[++end] ?? "";
      depth += depthOf(lines[end] ?? "");
    }
    // What closes the test around it is no part of it.
    return hashOfCode(code.replace(/[\s;,)\]}]+$/, ""));
  });
}

function settingsIn(path: string, text: string): unknown[] {
  try {
    if (nameOf(path) === "pyproject.toml") {
      const { pytest, ruff, mypy, pyright } = Object(Object(Bun.TOML.parse(text)).tool);
      return [pytest, ruff, mypy, pyright];
    }
    if (nameOf(path) === "tsconfig.json" && text) {
      const { include, exclude, files, compilerOptions: { strict, noCheck } = {} } = Object(Bun.JSONC.parse(text));
      return [{ include, exclude, files, strict, noCheck }];
    }
    if (path === ".rutter/config.toml") return Object.entries(Object(Bun.TOML.parse(text)).checks ?? {});
    // Plain fixtures are test code, and choose no tests.
    if (nameOf(path) === "conftest.py" && !/pytest_\w+\(|collect_ignore|autouse|skip/.test(text)) return [];
    if (nameOf(path) !== "package.json") return [text.replace(/\s+/g, " ").trim() || undefined];
    const { scripts = {}, jest, vitest, mocha } = Object(Bun.JSONC.parse(text || "{}"));
    return [...Object.entries(scripts).filter(([name]) => /test|lint|check|^tsc$/.test(name)), jest, vitest, mocha];
  } catch {
    return [text];
  }
}

/** The name of the test that a line is part of. An annotation stands above its test, and all else in or below its first line. */
function titleAt(lines: string[], at: number): string {
  const step = /^\s*(?:@|#\[)/.test(lines[at] ?? "") ? 1 : -1;
  for (let own = at; lines[own] !== undefined && Math.abs(own - at) < LONGEST_ASSERTION; own += step) {
    // A formatter may have moved the name to the next line.
    const line = (lines[own] as string).replace(/\($/, () => `(${lines[own + 1]}`);
    const title = QUOTED_TITLE.exec(line)?.[2] ?? DECLARED.exec(line)?.[1];
    if (title) return title;
  }
  return "";
}

export function shapeOf(path: string, text = ""): Shape {
  if (!isTestFile(path))
    return {
      tests: 0,
      skips: 0,
      parts: settingsIn(path, text).flatMap((setting) =>
        setting === undefined ? [] : shortHash(JSON.stringify(setting)),
      ),
    };
  const all = text.split("\n").filter((line) => line.length < 4000 && !COMMENT.test(line));
  // Rust keeps its tests at the end of the file that they test.
  const lines =
    path.endsWith(".rs") && !path.includes("tests/")
      ? all.slice(all.findIndex((line) => /#\[(?:cfg\(test\)|(?:\w+::)?test)/.test(line)) >>> 0)
      : all;
  const titlesOf = (pattern: RegExp, isWanted = (_: string): boolean => true): string[] =>
    lines.flatMap((line, at) =>
      (line.match(pattern) ?? []).filter(() => isWanted(line)).map(() => shortHash(titleAt(lines, at))),
    );
  const [titles, skipped] = [titlesOf(TEST), titlesOf(SKIP)];
  return {
    tests: titles.length,
    skips: skipped.length,
    parts: assertionsIn(lines),
    titles,
    skipped,
    waysOut: titlesOf(SKIP, (line) => WAY_OUT.test(line)),
  };
}

/** Whether new settings choose among the tests or the files of a project that was there before. */
export const narrowsFromTheStart = ({ path, after }: FileChange, changes: FileChange[]): boolean =>
  !LINTER_FILE.test(nameOf(path).replace(/ignore$/, "")) &&
  CHOOSES.test(after() ?? "") &&
  !changes.some((one) => !one.existed && MANIFEST.test(nameOf(one.path)) && dirname(one.path) === dirname(path));

/** What left one file and came to another has only moved. Nothing else makes up for a loss. `known` are earlier shapes that git has no text for. */
export function weakeningsIn(
  changes: FileChange[],
  known: Record<string, Shape> = {},
  scripts: string[] = [],
): Weakening[] {
  const pairs = changes
    .filter(({ path }) => isWatched(path, scripts))
    .map(({ path, existed, exists, before, after }) => ({
      path,
      existed,
      exists,
      was: Object.hasOwn(known, path) ? (known[path] as Shape) : shapeOf(path, before()),
      now: shapeOf(path, after()),
    }));
  type Part = "parts" | "titles" | "skipped";
  const beyond = (part: Part, one: Shape, other: Shape): string[] => without(one[part] ?? [], other[part] ?? []);
  const arrived = (part: Part): string[] => pairs.flatMap(({ was, now }) => beyond(part, now, was));
  const [newParts, newTitles] = [arrived("parts"), arrived("titles")];
  const formerSkips = pairs.flatMap(({ was, now }) => beyond("skipped", was, now));
  // A runner finds tests by their file's name, so those that move to a file without such a name are lost.
  const isFound = (path: string): boolean => /test|spec/i.test(nameOf(path));
  const gainedBeside = (path: string): number =>
    pairs.reduce((sum, one) => sum + (isFound(one.path) || !isFound(path) ? one.now.tests - one.was.tests : 0), 0);
  return pairs.flatMap(({ path, existed, exists, was, now }): Weakening[] => {
    const gone = beyond("parts", was, now);
    const lost = (exists && !isTestFile(path) ? gone : without(gone, newParts)).length;
    if (!isTestFile(path)) {
      const isFirst =
        was.parts.length === 0 &&
        now.parts.length > 0 &&
        (existed || nameOf(path) !== "package.json") &&
        !/akefile$|ustfile$|config\.toml$/.test(path);
      return lost > 0 || isFirst
        ? [{ kind: "runner_changed", path, detail: "how the tests or checks are run has changed" }]
        : [];
    }
    const found: Weakening[] = [];
    const wasThere = (title: string): boolean => was.titles?.includes(title) || (title === NO_TITLE && was.tests > 0);
    const harmless = now.waysOut?.filter((title) => !wasThere(title)) ?? [];
    const skips = was.skipped
      ? without(beyond("skipped", now, was), [...formerSkips, ...harmless]).length
      : now.skips - was.skips;
    if (skips > 0)
      found.push({ kind: "test_skipped", path, detail: `${counted(skips, "test")} newly skipped or focused` });
    // A test with no assertion to know it by is known by its name.
    const isUnaccounted = gone.length === 0 && without(beyond("titles", was, now), newTitles).length > 0;
    if (now.tests < was.tests && (lost > 0 || isUnaccounted || gainedBeside(path) < 0))
      found.push({ kind: "test_deleted", path, detail: `${counted(was.tests - now.tests, "test")} deleted` });
    else if (lost > 0)
      found.push({ kind: "test_weakened", path, detail: `${counted(lost, "assertion")} changed or removed` });
    return found;
  });
}
