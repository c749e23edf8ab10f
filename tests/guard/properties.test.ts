// Every command here is a string. None is ever run.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { effectsOf, surroundingsOf } from "../../src/core/call/effects.ts";
import { shellEvent } from "../../src/core/call/event.ts";
import { hitsOn } from "../../src/features/guard/judge.ts";
import { casesIn } from "../support/guarded-project.ts";
import { anyText, holds } from "../support/property.ts";

const project = { root: "/nonexistent/app", mainRoot: "/nonexistent/app", stateDir: "/nonexistent/app/.git/rutter" };
const place = { cwd: project.root, scratchDirs: [] };
const surroundings = surroundingsOf(place, project);
const effects = (command) => effectsOf({ kind: "shell", command }, surroundings);
const rulesOn = (command) =>
  hitsOn({
    ...effects(command),
    call: shellEvent(command, surroundings).call,
    command,
    surroundings,
    project,
    unkept: () => [],
    isAgentsOwn: () => false,
  }).map(({ rule }) => rule.name);

const cases = [...(await casesIn("sample")), ...(await casesIn("more"))].map(({ command }) => command);
const vocabulary = [...new Set(cases.flatMap((command) => command.split(/\s+/)))];
const PLAIN_PROGRAMS = "cat grep sed awk sort find git gh docker npm python3 xargs cd echo head rg uv kubectl".split(
  " ",
);
const simple = fc.tuple(
  fc.constantFrom(...PLAIN_PROGRAMS),
  fc.array(fc.constantFrom(...vocabulary, ".env", "-i", "-exec", "{}", "\\;", "push"), { maxLength: 4 }),
);
const salad = fc
  .array(fc.tuple(simple, fc.constantFrom(" | ", " && ", "; ")), { minLength: 1, maxLength: 3 })
  .map((parts) => `${parts.map(([[program, args], joiner]) => [program, ...args].join(" ") + joiner).join("")}ls`);

test("no text breaks the analysis", () => {
  const spliced = fc
    .tuple(fc.constantFrom(...cases), fc.constantFrom(...cases), fc.nat(80))
    .map(([a, b, at]) => a.slice(0, at) + b.slice(at));
  holds(
    fc.property(fc.oneof(anyText, spliced, salad), (command) => {
      expect(effects(command).incomplete).toBeUndefined();
    }),
    3000,
  );
});

test("quoted text, comments and data heredocs are inert", () => {
  holds(
    fc.property(fc.constantFrom(...cases), (command) => {
      const forms = [
        `echo '${command.replaceAll("'", "'\\''")}'`,
        `true # ${command.replaceAll("\n", " ")}`,
        `wc -l <<'END_OF_DATA'\n${command}\nEND_OF_DATA`,
      ];
      for (const form of forms) expect([form, rulesOn(form)]).toEqual([form, []]);
    }),
  );
});

test("a wrapper or a shell in between changes no effect", () => {
  const files = ({ reads, writes, deletes }) =>
    [reads, writes, deletes].map((list) => list.map(({ path }) => path).filter((path) => !/^\/(tmp|dev)/.test(path)));
  holds(
    fc.property(
      fc.constantFrom(...cases),
      fc.constantFrom("bash -c", "eval", "timeout 5 env A=1 sh -ec", "uv run nice -n 5 zsh -lc"),
      (command, wrapper) => {
        expect(files(effects(`${wrapper} '${command.replaceAll("'", "'\\''")}'`))).toEqual(files(effects(command)));
      },
    ),
  );
});

test("substitutions that never close are refused unparsed, and many that do close are read", () => {
  for (const opener of ["<(", ">(", "$("])
    expect(effects(`${opener.repeat(3000)}ls${" case ".repeat(100_000)}`).incomplete).toBe("it is nested too deeply");
  expect(effects(`echo ${"$(date) ".repeat(500)}`).incomplete).toBeUndefined();
});
