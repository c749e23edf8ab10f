import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { outdated } from "../../src/entry/backup/daily.ts";
import { judged } from "../support/guarded-project.ts";
import { holds } from "../support/property.ts";
import { until } from "../support/sandbox.ts";
import { ALL, WholeProject } from "../support/whole-project.ts";

const DAY = 86_400_000;
const listed = async (box) => (await box.json(["backup", "list"])).backups;
const upkeep = (box) => box.run(["indexer", "--job", "upkeep"]);

test("a restore previews, goes back in every store, and can itself be undone", async () => {
  await using box = await WholeProject.stocked();
  box.write(join(box.state, "rules/undo/abcd1234/kept"), "bytes that were taken out");
  const before = await box.contents();
  const { path } = await box.json(["backup"]);
  expect([path.startsWith(box.backups), statSync(path).mode & 0o777]).toEqual([true, 0o700]);

  await box.remember("A later lesson.");
  await box.json(["check", "--", "true"]);
  await box.json(["task", "claim", "first"]);
  await box.json(["knowledge", "remove", "docs", "--yes"]);
  rmSync(join(box.state, "rules/undo"), { recursive: true });
  await upkeep(box);
  const later = await box.contents();
  expect(await box.run(["restore"])).toMatchObject({ code: 1, stdout: expect.stringContaining("Nothing was changed") });
  expect(await box.contents()).toEqual(later);

  const { previous } = await box.json(["restore", "--yes"]);
  expect(await box.contents()).toEqual(before);
  expect(box.read(join(box.state, "rules/undo/abcd1234/kept"))).toBe("bytes that were taken out");

  expect((await box.search("postgres"))[0].key).toBe("database");
  expect(await box.json(["ledger", "verify"])).toMatchObject({ sound: true });

  await box.json(["restore", basename(previous), "--only", "Memory", "--yes"]);
  expect(await box.contents()).toEqual({ ...before, memories: later.memories });
  expect((await judged(box, "rutter restore --yes")).decision).toBe("ask");
});

test("a backup that a person names can be moved, stays out of git, and is refused whole if damaged or too new", async () => {
  await using box = await WholeProject.stocked();
  const before = await box.contents();
  await box.json(["backup", "my copy é"]);
  expect(box.git("status", "--porcelain")).toBe("");
  expect((await box.run(["backup", "my copy é"])).stderr).toContain("exists already");
  const moved = join(box.base, "moved");
  renameSync(box.path("my copy é"), moved);
  await box.remember("A later lesson.");
  const later = await box.contents();

  for (const [file, spoil, message] of [
    ["tasks.db", (bytes) => bytes.with(-50, bytes.at(-50) ^ 1), "tasks.db is not as it was written"],
    ["backup.json", (bytes) => bytes.subarray(0, 40), "backup.json is not as it was written"],
    ["backup.json", (bytes) => `${bytes}`.replace('"format": 1', '"format": 9'), "newer Rutter"],
    ["backup.json", (bytes) => `${bytes}`.replace('"format": 3', '"format": 99'), "newer Rutter"],
    ["backup.json", (bytes) => `${bytes}`.replace('"tasks.db"', '"../tasks.db"'), "is damaged"],
  ]) {
    const bytes = readFileSync(join(moved, file));
    writeFileSync(join(moved, file), spoil(bytes));
    expect(await box.run(["restore", moved, "--yes"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
    writeFileSync(join(moved, file), bytes);
  }
  expect((await box.run(["restore", "docs"])).stderr).toContain("is no backup");
  expect(await box.contents()).toEqual(later);
  await box.json(["restore", moved, "--yes"]);
  expect(await box.contents()).toEqual(before);
});

test("the daily copy is made unasked, and a new clone is offered it, but no other repository", async () => {
  await using box = new WholeProject({ upkeep: true });
  box.git("remote", "add", "origin", "git@example.com:shop/app.git");
  await box.remember("The first lesson.");
  await until(async () => (await listed(box))[0]?.holds === "1 memory", "there is a daily copy");
  await box.remember("The second lesson.");
  await box.hook({ hook_event_name: "SessionEnd" }, { args: ALL });
  await until(async () => (await listed(box))[0]?.holds.startsWith("2 memories"), "the copy is renewed");
  await box.settled();
  expect(await listed(box)).toMatchObject([{ reason: "daily", this_clone: true }]);
  expect((await box.json(["init"])).backup).toBeUndefined();

  box.reclone();
  expect((await box.run(["init"])).stdout).toMatch(/another clone .* holds 2 memories.*`rutter restore`/);
  // It lacks the first commit, and is known by its origin.
  box.reclone("--depth", "1");
  box.git("remote", "set-url", "origin", "git@example.com:shop/other.git");
  expect((await box.json(["init"])).backup).toBeUndefined();
  box.git("remote", "set-url", "origin", "https://me:token@Example.com/shop/app");
  expect((await box.json(["install", "--components", "guards"])).backup).toMatchObject({ restored: false });
  await box.json(["restore"]);
  expect((await box.search("second lesson"))[0].gist).toBe("The second lesson.");
  expect((await box.json(["init"])).backup).toBeUndefined();
});

test.each([
  [["task", "create", "a"], "1 task"],
  [["check", "--", "true"], "1 ledger entry"],
])("%j starts the daily copy too", async (args, holds) => {
  await using box = new WholeProject({ upkeep: true });
  await box.json(args);
  expect(await until(async () => (await listed(box))[0], "there is a daily copy")).toMatchObject({ holds });
});

test("the doctor names a folder that can take no copy", async () => {
  await using box = new WholeProject();
  await box.json(["init"]);
  const { code, stdout } = await box.run(["doctor"], { env: { XDG_STATE_HOME: box.path("src/app.ts") } });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/FAIL +backups +No daily copy .*app\.ts/)]);
});

test("a cloned config cannot switch the daily copy off, and the user's can", async () => {
  await using box = await WholeProject.stocked({ settings: "[backup]\nkeep_days = 0\n" });
  await upkeep(box);
  expect(existsSync(box.backups)).toBe(false);
  rmSync(join(box.home, ".config"), { recursive: true });
  box.write(".rutter/config.toml", "[backup]\nkeep_days = 0\n");
  await upkeep(box);
  expect(await listed(box)).toHaveLength(1);
});

test("rotation keeps a bounded number, the newest, and the last copy of every store that there has been", () => {
  const copy = fc.record({ hours: fc.nat(24 * 40), identity: fc.nat(2) });
  holds(
    fc.property(fc.array(copy, { minLength: 1, maxLength: 60 }), fc.integer({ min: 1, max: 7 }), (copies, days) => {
      const all = copies
        .toSorted((a, b) => b.hours - a.hours)
        .map(({ hours, identity }) => ({
          at: new Date(hours * 3_600_000).toISOString(),
          stores: { memory: { identity, count: hours, writes: hours, files: {} } },
        }));
      const dropped = outdated(all, days);
      const kept = all.filter((one) => !dropped.includes(one));
      const lasts = (some) =>
        [0, 1, 2].map((id) => some.find(({ stores: { memory } }) => memory.count && memory.identity === id));
      const daysOf = (some) => [...new Set(some.map(({ at }) => new Date(at).toDateString()))].slice(0, days);
      expect([kept[0], lasts(kept), daysOf(kept)]).toEqual([all[0], lasts(all), daysOf(all)]);
      expect(kept.length).toBeLessThanOrEqual(days + 3);
    }),
  );
});

test("a project from the same template is no clone, nor is a copy of a project the project", async () => {
  await using box = await WholeProject.stocked();
  box.git("remote", "add", "origin", "git@example.com:shop/app.git");
  await box.json(["backup"]);
  cpSync(box.repo, `${box.repo}-copy`, { recursive: true });
  expect((await box.json(["backup", "list"], { cwd: `${box.repo}-copy` })).backups).toMatchObject([
    { this_clone: false },
  ]);
  box.reclone();
  expect(await listed(box)).toHaveLength(1);
  box.git("remote", "set-url", "origin", "git@example.com:bank/app.git");
  expect(await listed(box)).toEqual([]);
});

test("an erase reaches every copy, of this clone and of others, and they still restore", async () => {
  await using box = await WholeProject.stocked();
  const id = await box.remember("The zebrafinch lesson.", "The quokka is its secret.");
  const onlyInCopies = await box.remember("The pangolin lesson.");
  await box.json(["check", "--", "echo", "axolotl output"]);
  const entry = { id: "abcd1234", at: "2027-01-01T00:00:00Z", actor: "a", root: box.repo, path: "a", why: "" };
  box.write(join(box.state, "rules/undo/abcd1234/entry.json"), JSON.stringify(entry));
  box.write(join(box.state, "rules/undo/abcd1234/kept"), "narwhal");
  await upkeep(box);
  await box.json(["backup"]);
  rmSync(box.state, { recursive: true });
  await box.json(["restore"]);
  await box.json(["restore", "--yes"]);
  box.sql("memory.db", `DELETE FROM memory WHERE id = '${onlyInCopies}'`);
  await box.run(["doctor", "--fix"]);

  expect(await box.json(["memory", "erase", id, "--yes"])).toMatchObject({ backups: 3, deleted: [] });
  expect(await box.json(["memory", "erase", onlyInCopies, "--yes"])).toMatchObject({ backups: 3 });
  expect(await box.json(["ledger", "erase", "--text", "axolotl", "--yes"])).toMatchObject({ backups: 3 });
  await box.json(["undo", "drop", "--all"]);
  await box.settled();
  expect(["zebrafinch", "narwhal", "quokka", "pangolin", "axolotl"].flatMap((word) => box.filesHolding(word))).toEqual(
    [],
  );
  for (const { path } of await listed(box)) {
    await box.json(["restore", path, "--yes"]);
    expect((await box.json(["memory", "list"])).total).toBe(3);
    expect(await box.json(["ledger", "verify"])).toMatchObject({ sound: true });
  }
});

test("an erase deletes the damaged copies that it cannot edit, and another clone's backup is no default over one's own", async () => {
  await using box = await WholeProject.stocked();
  await box.json(["backup"]);
  box.reclone();
  const id = await box.remember("This clone's own.");
  await upkeep(box);
  expect(JSON.parse((await box.run(["restore", "--json"])).stdout).backup.path).toEndWith("daily");
  const paths = [(await box.json(["backup"])).path, (await box.json(["backup"])).path];
  writeFileSync(join(paths[0], "backup.json"), "{");
  writeFileSync(join(paths[1], "memory.db"), "more", { flag: "a" });
  expect(await box.json(["memory", "erase", id, "--yes"])).toMatchObject({ backups: 1, deleted: paths });
});

test("the upkeep bounds what sessions leave, in age and in size, and keeps what is in use", async () => {
  await using box = await WholeProject.stocked();
  const leave = (file, ageMs, content = "x") => {
    const time = new Date(Date.now() - ageMs);
    utimesSync(box.write(join(box.state, file), content), time, time);
  };
  const folders = ["approvals", "callers/codex", "calls", "worktree/copies", "worktree/listings", "worktree/ids"];
  for (const folder of folders)
    for (const [name, age] of [
      ["old", 31 * DAY],
      ["new", 0],
    ])
      leave(`${folder}/${name}`, age);
  for (let at = 1; at <= 20; at++) leave(`approvals/big-${at}`, at * 3_600_000, Buffer.alloc(1024 * 1024));
  leave("anchors.words.abc.tmp", 2 * DAY);
  leave("rules/copies/from-an-earlier-release", 0);
  mkdirSync(join(box.state, "backups/killed.unfinished"), { recursive: true });
  await box.json(["control", "message", "--session", "a", "Delivered long ago"]);
  await box.json(["control", "message", "--session", "b", "Still waiting"]);
  box.sql("tasks.db", "UPDATE message SET at = 1, delivered_at = iif(id = 1, 1, NULL)");
  await box.hook({ hook_event_name: "UserPromptSubmit", prompt: "a first request to note" });
  {
    using db = new Database(join(box.state, "sessions.db"));
    db.run(`WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 101000)
      INSERT INTO mark SELECT i, 'shown', '', '', ${Date.now() - DAY} - i FROM n`);
  }

  await upkeep(box);
  for (const folder of folders)
    expect(readdirSync(join(box.state, folder)).filter((name) => !name.startsWith("big"))).toEqual(["new"]);
  expect([15, 16].map((at) => existsSync(join(box.state, `approvals/big-${at}`)))).toEqual([true, false]);
  expect(
    ["anchors.words.abc.tmp", "rules/copies", "backups/killed.unfinished"].filter((file) =>
      existsSync(join(box.state, file)),
    ),
  ).toEqual([]);
  expect(box.sql("tasks.db", "SELECT text FROM message")).toEqual([["Still waiting"]]);
  expect(box.sql("sessions.db", "SELECT count(*) FROM mark")).toEqual([[100_000]]);
});
