import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import fc from "fast-check";
import { readCommand } from "../../src/features/evidence/checks/reading.ts";
import { follow } from "../../src/features/evidence/checks/steps.ts";
import { Sandbox, until } from "../support/sandbox.ts";

/** A file that is newer is never relied on. */
const SETTLING_MS = 30;
const COMMANDS = ["npm test", "make test", "sh run.sh", "npm test --workspaces"];
const TEXTS = {
  "package.json": (run) => JSON.stringify({ workspaces: ["packages/*"], scripts: { test: run } }),
  "packages/a/package.json": (run) => JSON.stringify({ name: "a", scripts: { test: run } }),
  "packages/b/package.json": (run) => JSON.stringify({ name: "b", scripts: { test: run } }),
  Makefile: (run) => `test:\n\t${run}\n`,
  "run.sh": (run) => `${run}\n`,
};
const change = fc.tuple(
  fc.constantFrom(...Object.keys(TEXTS)),
  fc.constantFrom(undefined, "jest", "deno", "pytest", "make test", "sh run.sh"),
);
const wordsIn = ({ steps }) => steps.map(({ dir, words }) => [dir, ...words]);

test("a command's reading is kept while its files stay, and is never out of date", async () => {
  await using box = new Sandbox({ model: false, git: false });
  const read = (command) => readCommand(command, box.repo, box.repo);
  for (const [path, run] of fc.sample(change, { seed: 7, numRuns: 40 })) {
    if (run) box.write(path, TEXTS[path](run));
    else rmSync(box.path(path), { force: true });
    await Bun.sleep(SETTLING_MS);
    for (const command of COMMANDS)
      expect(wordsIn(read(command))).toEqual(wordsIn(follow(command, box.repo, box.repo)));
  }
  // On a disk whose times are whole seconds, settling takes longer.
  await until(() => new Set([read("npm test"), read("npm test")]).size === 1, "it is kept");
});
