import { expect, test } from "bun:test";
import fc from "fast-check";
import ignore from "ignore";
import { covers, fitsGlob, listMatcherOf, matcherOf, scopeOf } from "../../src/core/base/globs.ts";
import { isAnchoredAt } from "../../src/features/memory/anchors/lookup.ts";
import { globsOfScope } from "../../src/features/tasks/scopes.ts";

const joined = (...names) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((all) => all.join("/"));
const path = joined("a", "b", "ab", "a.ts", ".a", "é");
const pattern = fc
  .tuple(
    fc.constantFrom("", "", "/", "!", "**/"),
    joined("a", "b", "a.ts", "é", "*", "*.ts", "?", "[a-b]"),
    fc.constantFrom("", "", "/", "/**"),
  )
  .map((parts) => parts.join(""));
const patterns = fc.array(pattern, { maxLength: 4 });
const QUICK = { seed: 1, numRuns: 3000 };

test("the matcher for many paths agrees with the one for a single path", () => {
  fc.assert(
    fc.property(patterns, patterns, path, (on, left, file) => {
      const scope = scopeOf({ on, ignore: left });
      return matcherOf(scope)(file) === covers(scope, file);
    }),
    QUICK,
  );
});

test("a list is read as another implementation reads a .gitignore", () => {
  fc.assert(
    fc.property(
      patterns,
      path,
      fc.constantFrom("", "/"),
      (lines, name, end) =>
        listMatcherOf(lines)(name + end) ===
        ignore()
          .add(lines)
          .ignores(name + end),
    ),
    QUICK,
  );
});

test.each([
  ["*.ts", "a.ts", true, true, true],
  ["*.ts", "src/a.ts", true, false, true],
  ["**/*.ts", "src/.a.ts", true, true, true],
  ["src/*.ts", "web/src/a.ts", false, false, false],
  ["src/*", "src/deep/a.ts", true, true, false],
  ["app/[id]/*.{ts,tsx}", "app/[id]/page.tsx", true, true, true],
  ["app/[id]/*.ts", "app/i/page.ts", false, false, false],
])("%s and %s: for a rule %p, a task %p, an anchor %p", (glob, file, ...expected) => {
  expect([
    covers(scopeOf({ on: [glob], ignore: [] }), file),
    covers({ on: globsOfScope([glob], "/nowhere"), ignore: [] }, file),
    isAnchoredAt("glob", glob, file),
  ]).toEqual(expected);
});

test("matching goes on past the number of globs that are kept compiled", () => {
  for (let at = 0; at < 10_000; at++) if (!fitsGlob(`${at}/a`, `${at}/*`)) throw new Error(`no match at ${at}`);
});
