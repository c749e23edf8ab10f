import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { namesIn } from "../../src/core/base/files.ts";
import { journalOf, RULED_KEPT } from "../../src/core/journal/journal.ts";
import { Resources } from "../../src/core/operation/context.ts";
import { findProject } from "../../src/core/project/project.ts";
import { ensureState } from "../../src/core/project/state.ts";
import { openMarks } from "../../src/core/store/marks.ts";
import { NO_CONSOLE, RuledProject } from "../support/ruled-project.ts";

const sessionBytes = (box) =>
  namesIn(box.state)
    .filter((name) => name.startsWith("sessions.db"))
    .map((name) => readFileSync(`${box.state}/${name}`, "latin1"))
    .join();

test("an erase reaches the calls that held the text, however they quoted it, and no others", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  const id = await box.remember(`The customer's name is "Quillfeather Holdings" in the contract`);
  await box.command(`rutter memory add "The customer's name is \\"Quillfeather Holdings\\" in the contract"`);
  await box.command("deploy --for Marzipan");
  await box.command("make unrelated-target");
  for (const word of ["Quillfeather", "Marzipan"]) expect(sessionBytes(box)).toContain(word);

  await box.json(["memory", "erase", id, "--yes"]);
  expect(sessionBytes(box)).not.toContain("Quillfeather");
  await box.run(["check", "--", "echo", "Marzipan"]);
  await box.json(["ledger", "erase", "--text", "Marzipan", "--yes"]);
  expect(sessionBytes(box)).not.toContain("Marzipan");
  expect(sessionBytes(box)).toContain("unrelated-target");
});

test("calls that pass do not push a refusal out of the guard's log", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  const project = findProject(box.repo);
  ensureState(project);
  using resources = new Resources(project);
  const journal = journalOf({ resources });
  const line = { kind: "before-tool", actor: "a", root: box.repo };
  const ruled = { ...line, rulings: [{ rule: "r", level: "deny" }] };
  const add = (count, fields, text) =>
    resources.use(openMarks).write(() => {
      for (let at = 0; at < count; at++) journal.add(crypto.randomUUID(), fields, text);
    });

  add(1, ruled, { summary: "rm -rf /", actions: [] });
  add(40, line, { summary: "", cwd: "x".repeat(2 ** 20) });
  journal.dropOldText();
  expect(journal.lines("seq IN (1, 2)").map((one) => journal.textOf(one))).toEqual([
    undefined,
    { summary: "rm -rf /" },
  ]);
  add(100_359, line);
  expect(journal.count("1", [])).toBe(100_001);
  expect((await box.json(["guard", "log"])).entries).toMatchObject([{ call: "rm -rf /" }]);

  add(RULED_KEPT, ruled);
  expect(journal.lines("seq = 1")).toEqual([]);
});
