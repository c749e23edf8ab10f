import { expect, test } from "bun:test";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { outdated } from "../../src/entry/backup/daily.ts";
import { ALL, WholeProject } from "../support/whole-project.ts";

const OFF = { settings: "[service]\nenabled = false\n" };
const WAY_BACK = "Run `rutter doctor --fix`";

/** Gives what puts the store back as it is now, as the loss of its log would. */
function rewinder(box, file) {
  const [path, saved] = [join(box.state, file), join(box.base, file)];
  box.sql(file, "PRAGMA wal_checkpoint(TRUNCATE)");
  copyFileSync(path, saved);
  return () => {
    for (const side of ["-wal", "-shm"]) rmSync(path + side, { force: true });
    copyFileSync(saved, path);
  };
}

const gistsIn = async (box) => (await box.contents()).memories.map(({ gist }) => gist).sort();
const fix = async (box) => (await box.run(["doctor", "--fix"])).stdout;
const dailyCopy = (box) => box.run(["indexer", "--job", "upkeep"]);

test("every command, tool and session start tells of lost writes until they are back", async () => {
  await using box = new WholeProject(OFF);
  await box.remember("Before");
  const lose = rewinder(box, "memory.db");
  await box.remember("Lost");
  await dailyCopy(box);
  await using mcp = await box.mcp({ args: ALL });
  const said = async () => [
    (await box.run(["task", "list"])).stderr,
    (await box.run(["memory", "fetch", "nothere"])).stderr,
    (await box.run(["status"])).stdout,
    (await mcp.call("task_list", {})).text,
    (await box.hook({ hook_event_name: "SessionStart", source: "startup" })).notice ?? "",
  ];
  expect((await said()).join()).not.toContain("lost");
  lose();
  for (const text of await said())
    expect(text).toMatch(/memory\.db has lost its latest writes\..*rutter doctor --fix/s);

  // More writes than were lost, and a daily copy of them.
  for (const gist of ["Since 1", "Since 2", "Since 3"]) await box.remember(gist);
  await dailyCopy(box);
  expect((await box.run(["memory", "list"])).stderr).toContain(WAY_BACK);
  expect((await box.json(["backup", "list"])).backups.map(({ holds }) => holds)).toEqual([
    expect.stringContaining("4 memories"),
    expect.stringContaining("2 memories"),
  ]);
  expect(await fix(box)).toContain("kept what was written since. Nothing is missing.");
  expect(await gistsIn(box)).toEqual(["Before", "Lost", "Since 1", "Since 2", "Since 3"]);
  expect((await said()).join()).not.toContain("lost");
});

test("a store that is emptied, or has lost writes and had none since, comes back from its backup", async () => {
  await using box = await WholeProject.stocked(OFF);
  const lose = rewinder(box, "tasks.db");
  await box.json(["task", "create", "second"]);
  await dailyCopy(box);
  const before = await box.contents();
  lose();
  for (const file of ["memory.db", "ledger.db"]) writeFileSync(join(box.state, file), "");
  rmSync(join(box.state, "knowledge.db"));
  expect((await box.run(["guard", "log"])).stderr.trim().split("\n")).toHaveLength(4);
  await fix(box);
  expect(await box.contents()).toEqual(before);
  expect((await box.run(["guard", "log"])).stderr).toBe("");
});

test("what was written since is never given up unasked, and a loss with no backup is told once more and settled", async () => {
  await using box = new WholeProject(OFF);
  await box.json(["task", "create", "first"]);
  const lose = rewinder(box, "tasks.db");
  await box.json(["task", "create", "lost"]);
  await dailyCopy(box);
  await box.remember("In no backup");
  writeFileSync(join(box.state, "memory.db"), "");
  lose();
  await box.json(["task", "create", "since"]);
  const said = await fix(box);
  expect(said).toContain("memory.db has been deleted or emptied. No backup has them");
  const ids = async () => (await box.contents()).tasks.map(({ id }) => id);
  expect(await ids()).toEqual(["first", "since"]);
  await box.json(/`rutter (restore [^`]+)`/.exec(said)[1].split(" "));
  expect(await ids()).toEqual(["first", "lost"]);
  expect((await box.run(["task", "list"])).stderr).toBe("");
});

test("rotation keeps, for every copy that it drops, a later one with all its writes", () => {
  const part = fc.record({
    identity: fc.nat(1),
    writes: fc.nat(5),
    count: fc.integer({ min: 1, max: 4 }),
    files: fc.constant({}),
  });
  const series = fc.array(fc.record({ hours: fc.integer({ min: 1, max: 40 }), memory: part, tasks: part }), {
    maxLength: 20,
  });
  fc.assert(
    fc.property(series, fc.integer({ min: 1, max: 3 }), (steps, days) => {
      let time = Date.UTC(2027, 0, 1);
      const dailies = steps.map(({ hours, ...stores }) => {
        time -= hours * 3_600_000;
        return { at: new Date(time).toISOString(), stores };
      });
      const dropped = outdated(dailies, days);
      for (const old of dropped)
        for (const [name, own] of Object.entries(old.stores)) {
          const later = dailies
            .filter((one) => one.at > old.at && !dropped.includes(one))
            .map(({ stores }) => stores[name]);
          expect(
            later.some((one) => one.identity === own.identity && one.writes >= own.writes && one.count >= own.count),
          ).toBe(true);
        }
    }),
    { seed: 7 },
  );
});
