import { expect, test } from "bun:test";
import fc from "fast-check";
import { fits, globsOf } from "../../src/core/base/globs.ts";
import { Lines } from "../../src/core/base/lines.ts";
import { LiteralFinder } from "../../src/core/base/literal-finder.ts";
import { mayMatch } from "../../src/core/base/literals.ts";
import { literalsOf, selectiveLiterals } from "../../src/core/base/regex-literals.ts";
import { analyse } from "../../src/core/shell/walk.ts";
import { introduced } from "../../src/core/worktree/introduced.ts";
import { repeatsIn } from "../../src/features/rules/steps.ts";
import { anyText, holds } from "../support/property.ts";

const PIECES = [
  "a",
  "B",
  "ab",
  "\\.",
  ".",
  "\\d",
  "\\b",
  "[ab]",
  "[^\\]]",
  "(",
  "(?:",
  "(?=",
  "(?!",
  "(?<!",
  "(?<n>",
  ")",
  ")",
  "|",
  "?",
  "*",
  "+",
  "{2}",
  "{0,1}",
  "{",
  "\\x61",
  " ",
  "^",
  "\\(",
];
const pattern = fc.array(fc.constantFrom(...PIECES), { maxLength: 9 }).map((pieces) => pieces.join(""));
const shortText = fc.string({ unit: fc.constantFrom(..."aAbB. 1({"), maxLength: 8 });

test("a text that matches a pattern holds its literals", () => {
  let matches = 0;
  const isSound = fc.property(pattern, fc.array(shortText, { minLength: 30, maxLength: 30 }), (source, texts) => {
    let regex: RegExp;
    try {
      regex = new RegExp(source, "i");
    } catch {
      return true;
    }
    const matching = texts.filter((text) => regex.test(text));
    matches += matching.length;
    return matching.every((text) =>
      [literalsOf(source), selectiveLiterals(regex)].every((literals) => mayMatch(literals, text.toLowerCase())),
    );
  });
  holds(isSound, 6000);
  expect(matches).toBeGreaterThan(5000);
  expect(literalsOf("\\b(npm|yarn) add\\s+-D?")).toEqual([
    ["npm", " add", "-"],
    ["yarn", " add", "-"],
  ]);
});

test("an offset's line is one more than the line ends before it", () =>
  holds(
    fc.property(anyText, fc.nat(), (text, at) => {
      const plain = text.replaceAll("\r", "");
      const offset = at % (plain.length + 1);
      return new Lines(plain).numberAt(offset) === plain.slice(0, offset).split("\n").length;
    }),
  ));

test("a change introduces exactly the spots that it has more of", () => {
  const words = fc.array(fc.constantFrom("a", "b", "c"));
  const find = (text) => [...text].map((key) => ({ key, detail: key }));
  holds(
    fc.property(words, words, (before, after) => {
      const found = introduced([{ path: "f", before: () => before.join(""), after: () => after.join("") }], find);
      const count = (list, word) => list.filter((one) => one === word).length;
      return ["a", "b", "c"].every(
        (word) =>
          count(
            found.map(({ key }) => key),
            word,
          ) === Math.max(0, count(after, word) - count(before, word)),
      );
    }),
  );
});

test.each([
  ["*.md", "a/.b/c.md", true],
  ["/README.md", "docs/README.md", false],
  ["./src", "src/a/b.ts", true],
  ["src/*.ts", "src/a/b.ts", false],
  ["migrations/", "db/migrations/1.sql", true],
  ["app/[id]/page.tsx", "app/[id]/page.tsx", true],
  ["src", "srcs/a.ts", false],
])("the glob %s on %s is %p", (glob, path, expected) => expect(fits(path, globsOf([glob]))).toBe(expected));

test.each([
  ["aaa", 3],
  ["aab", 1],
  ["xababab", 3],
  ["abcabc", 2],
  ["axbxcx", 1],
])("the calls %s end in %d repeats", (calls, repeats) => expect(repeatsIn([...calls])).toBe(repeats));

test.each([
  ["t", true],
  ["cd a && t && b", true],
  ["a; t", true],
  ["a || b && t", true],
  ["set -e; t; a", true],
  ["set -eo pipefail; t | a", true],
  ["timeout 5 bash -c 't'", true],
  ["(t) > log", true],
  ["a | t", true],
  ["t | a", false],
  ["t; a", false],
  ["t || true", false],
  ["a || t", false],
  ["t &", false],
  ["! t", false],
  ["echo $(t)", false],
  ["if t; then a; fi", false],
  ["for a in b; do t; done", false],
  ["set -e; t && a; b", false],
  ["set -e; set +e; t; a", false],
  ["sh -c 't | a' && b", false],
])("in `%s`, success shows that t passed: %p", (command, decides) => {
  const { runs } = analyse(command, { cwd: "/p", root: "/p", home: "/h", env: {}, scratchDirs: [] });
  expect(runs.find(({ program }) => program === "t").decides).toBe(decides);
});

test("a finder finds just the pieces that a text includes", () => {
  const piece = fc.string({ unit: fc.constantFrom(..."ab!é_"), maxLength: 5 });
  holds(
    fc.property(fc.array(piece), fc.array(piece), (pieces, parts) => {
      const found = new LiteralFinder([[pieces]]).findIn(parts.join(""));
      return pieces.every((one) => found.includes(one) === parts.join("").includes(one));
    }),
    2000,
  );
});
