import { describe, expect, test } from "bun:test";
import { chmodSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { amendCall, openCalls } from "../../src/core/call/open-calls.ts";
import { swap } from "../../src/features/undo/undone.ts";
import { CONFIG, guardrail, NO_CONSOLE, RuledProject, SUBAGENT } from "../support/ruled-project.ts";
import { until } from "../support/sandbox.ts";

const BAD = "console.log(1)";
const KEEP = guardrail("keep", 'check = "protected-path"\non = "db/"');
const entries = async (box) =>
  (await box.json(["undo", "list"])).entries.filter(({ file, kind }) => file || kind === "undone");
const objects = (box) => box.git("count-objects");

test("typed text is refused beforehand, and a script's write is put back whole, even after a failure", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  expect((await box.command(`echo '${BAD}' >> src/app.ts`)).decision).toBe("deny");
  const work = "\ufeffnot committed\r\n";
  chmodSync(box.write("src/dirty é.ts", work), 0o750);
  const stored = objects(box);
  const { context, notice } = await box.script(
    `for f in src/app.ts "src/dirty é.ts" src/new.ts; do echo '${BAD}' >> "$f"; done; echo fine > src/fine.ts; exit 3`,
  );

  expect(context).toContain("src/app.ts:2 has `console.log`");
  expect(notice).toContain("src/app.ts was put back");
  expect([
    box.read("src/app.ts"),
    box.read("src/dirty é.ts"),
    await box.exists("src/new.ts"),
    box.read("src/fine.ts"),
  ]).toEqual(["start();\n", work, false, "fine\n"]);
  expect([
    statSync(box.path("src/dirty é.ts")).mode & 0o777,
    readdirSync(box.path("src")).length,
    objects(box),
  ]).toEqual([0o750, 3, stored]);
  expect((await box.event("Stop")).output).toEqual({});

  const { id } = (await entries(box)).find(({ path }) => path === "src/app.ts");
  expect((await box.json(["undo", "show", id])).text).toBe(`start();\n${BAD}\n`);
  const { stdout } = await box.run(["undo", "show", id]);
  for (const part of ["redoes the refused write", "sh tools/run.sh", ` start();\n+${BAD}`])
    expect(stdout).toContain(part);
  box.write("src/app.ts", "later work");
  const { replaced } = await box.json(["undo", "restore", id]);
  expect(box.read("src/app.ts")).toBe(`start();\n${BAD}\n`);
  await box.json(["undo", "restore", replaced]);
  expect(box.read("src/app.ts")).toBe("later work");
  expect((await box.command(`rutter undo restore ${id}`)).decision).toBe("ask");
  await box.json(["undo", "drop", "--all"]);
  expect(await entries(box)).toEqual([]);
});

test("a deleted folder comes back, and a write that is also staged is still seen", async () => {
  await using box = new RuledProject(KEEP + NO_CONSOLE, { "db/deep/1.sql": "one" });
  box.write("db/draft.sql", "untracked");
  await box.script(`rm -r db; echo '${BAD}' > src/app.ts; git add -A`);
  expect(["db/deep/1.sql", "db/draft.sql", "src/app.ts"].map((file) => box.read(file))).toEqual([
    "one",
    "untracked",
    "start();\n",
  ]);
});

test("a move brings no old violation with it, and one that is refused goes back where it came from", async () => {
  await using box = new RuledProject(NO_CONSOLE + KEEP, { "src/old.ts": BAD });
  expect((await box.shell("mv src/old.ts src/moved.ts")).context).toBe("");
  await box.script("mkdir db; mv src/moved.ts db/moved.ts");
  expect([box.read("src/moved.ts"), await box.exists("db/moved.ts")]).toEqual([BAD, false]);
  box.write("only-copy.ts", `${BAD};2`);
  await Bun.sleep(50);
  expect((await box.script("mv only-copy.ts src/in.ts")).context).toContain("it was moved here from elsewhere");
  expect(box.read("src/in.ts")).toBe(`${BAD};2`);
});

test("files that git places are not edits, but what runs beside it is still reported", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  box.git("switch", "--quiet", "--create", "other");
  await box.commit({ "src/theirs.ts": BAD });
  box.git("switch", "--quiet", "-");
  box.write("src/app.ts", `${BAD};2`);
  for (const command of ["git stash -q", "git stash pop -q", "git switch -q other", "git switch -q -"])
    expect((await box.shell(command)).context).toBe("");
  const { context } = await box.script(`git merge -q other; echo '${BAD};3' > src/made.ts`);
  expect([context.includes("src/made.ts"), context.includes("theirs")]).toEqual([true, false]);
  box.git("stash", "--quiet");
  await Bun.sleep(50);
  await box.script("git stash pop -q");
  expect([box.read("src/theirs.ts"), box.read("src/app.ts")]).toEqual([BAD, `${BAD};2`]);
});

describe("a write that may be someone else's is left, and holds the turn and the commit", () => {
  const WRITE_ONLY = NO_CONSOLE.replace("on =", 'at = "write"\non =');
  const REWRITE = "perl -pi -e s/start/console.log/ src/app.ts";
  const EDITED = "console.log();\n";
  const MINE = `start();\n// an hour of work\n${BAD}\n`;

  test("when the command does not name it", async () => {
    await using box = new RuledProject(WRITE_ONLY);
    await box.json(["rules", "init", "--empty"]);
    const end = await box.begin("make");
    box.write("src/app.ts", BAD);
    const { context, notice } = await end();
    expect(context).toContain("it is someone else's work: leave it as it is");
    expect(notice).toMatch(/src\/app.ts:1 has .* was not put back, since nothing shows that the command changed it/);
    expect([box.read("src/app.ts"), await entries(box)]).toEqual([BAD, []]);
    expect((await box.event("Stop")).output).toMatchObject({
      decision: "block",
      reason: expect.stringMatching(/no-console[\s\S]*If it is not, or you cannot, leave it/),
    });
    expect((await box.event("Stop", { stop_hook_active: true })).output.decision).toBeUndefined();
    expect((await box.event("Stop")).output).toEqual({});
    expect(await box.commit({ "src/app.ts": BAD })).toEqual({
      isMade: false,
      said: expect.stringContaining("If the change is your own"),
    });
    expect(await box.commit({ "src/app.ts": "mended" })).toMatchObject({ isMade: true });
  });

  test("when a person saves, deletes or moves a file meanwhile", async () => {
    const files = { "src/app.ts": "start();\nstop();\n", "db/1.sql": "one", "src/b.ts": "b();\n" };
    await using box = new RuledProject(WRITE_ONLY + KEEP, files);
    box.write("tools/build.js", `console.log(1); require("fs").writeFileSync(process.env.OUT, "")`);
    const saves = [
      ["the file that the command edits", REWRITE, { "src/app.ts": `${EDITED}stop();\n// an hour of work\n` }],
      ["the file that a program's output goes to", "make > src/app.ts", { "src/app.ts": MINE }],
      [
        "a file that it copies and then edits",
        "cp src/app.ts was; sed s/a/b/ was > src/app.ts",
        { was: MINE, "src/app.ts": MINE },
      ],
      ["a new file that fits its glob", "sed -i s/a/b/ src/*.ts", { "src/new.ts": MINE }],
      ["a file that it only reads", "node check.js src/b.ts 'console.log(1)'", { "src/b.ts": `b();\n${BAD}\n` }],
      ["words that a script with an unknown target has", "node tools/build.js", { "src/b.ts": `b();\n${BAD}\n` }],
      ["a deletion", "make", { "db/1.sql": null }],
      ["a move", "make", { "src/b.ts": null, "db/b.ts": "b();\n" }],
    ];
    const textOf = async (file) => ((await box.exists(file)) ? box.read(file) : null);
    for (const [what, command, saved] of saves) {
      const end = await box.begin(command);
      for (const [file, text] of Object.entries(saved))
        if (text === null) rmSync(box.path(file));
        else box.write(file, text);
      expect([what, (await end()).context]).toEqual([what, expect.stringContaining("was not put back")]);
      for (const [file, text] of Object.entries(saved)) {
        expect([what, await textOf(file)]).toEqual([what, text]);
        if (file in files) box.write(file, files[file]);
        else rmSync(box.path(file));
      }
    }
    expect(await entries(box)).toEqual([]);
  });

  test("when a person saves while the call waits for permission, and the command then writes the same file", async () => {
    await using box = new RuledProject(WRITE_ONLY, { "src/app.ts": "start();\nunwanted();\nstop();\n" });
    const end = await box.begin(`${REWRITE}; make > src/new.ts`);
    const [{ key, since }] = openCalls({ stateDir: box.state });
    amendCall({ stateDir: box.state }, key, { since: since - 60_000 });
    box.write("src/app.ts", `${EDITED}stop();\n`);
    box.write("src/new.ts", MINE);
    expect((await end({ duration_ms: 30_000 })).context.match(/does not account for all/g)).toHaveLength(2);
    expect([box.read("src/app.ts"), box.read("src/new.ts")]).toEqual([`${EDITED}stop();\n`, MINE]);
  });

  const situations = {
    "another agent's command names it too": (box) => box.begin(REWRITE, SUBAGENT),
    "another agent edited it": (box) => box.put("src/app.ts", "theirs", SUBAGENT),
    "the same agent edited it": (box) => box.put("src/app.ts", "accepted", { tool_use_id: "w" }),
  };
  test.each(Object.entries(situations))("when %s", async (_, meanwhile) => {
    await using box = new RuledProject(WRITE_ONLY);
    const end = await box.begin(REWRITE);
    await meanwhile(box);
    box.write("src/app.ts", EDITED);
    expect((await end()).context).toContain("another call was working on it too");
    expect(box.read("src/app.ts")).toBe(EDITED);
  });

  test("unless the command names it and accounts for the change", async () => {
    const files = { "src/app.ts": "start();\nstop();\n", "in.txt": `other();\n${BAD}\n` };
    await using box = new RuledProject(WRITE_ONLY, files);
    await box.begin("make", SUBAGENT);
    for (const command of [
      REWRITE,
      "perl -pi -e s/start/console.log/ src/*.ts",
      "cp in.txt src/app.ts",
      "cat in.txt >> src/app.ts",
      "uniq in.txt src/app.ts",
      "true; printf 'a\\nconsole.log(2)\\n' >> src/app.ts",
    ]) {
      await box.shell(command);
      expect([command, box.read("src/app.ts")]).toEqual([command, files["src/app.ts"]]);
    }
    // The event after a call gives the folder that the command ended in.
    const end = await box.begin("cd src && sed -i s/start/console.log/ app.ts");
    box.write("src/app.ts", `${EDITED}stop();\n`);
    expect((await end({ cwd: box.path("src") })).context).toContain("src/app.ts was put back");
  });
});

test("an entry with no format restores, and one of a later format is listed, refused and kept", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  await new Bun.Archive(readFileSync(join(import.meta.dir, "../fixtures/formats/guards-1.tar.gz"))).extract(box.state);
  const entryOf = (id) => join(box.state, `rules/undo/${id}/entry.json`);
  box.write(entryOf("2090236f"), readFileSync(entryOf("2090236f"), "utf8").replace("/tmp/shop", box.repo));
  const { replaced } = await box.json(["undo", "restore", "2090236f"]);
  expect(box.read("src/app.ts")).toBe(`start();\n${BAD}\n`);
  const written = JSON.parse(readFileSync(entryOf(replaced), "utf8"));
  expect(written.format).toBe(1);

  box.write(entryOf(replaced), JSON.stringify({ ...written, format: 2 }));
  const refusal = `The undo entry ${replaced} has format 2, and this Rutter reads up to 1. Upgrade Rutter.`;
  expect((await box.run(["undo", "list"])).stdout).toContain(refusal);
  for (const args of [
    ["show", replaced],
    ["restore", replaced],
    ["drop", replaced],
    ["drop", "--all"],
  ])
    expect(await box.run(["undo", ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(refusal) });
  expect(await entries(box)).toMatchObject([{ id: replaced, path: "", unreadable: refusal }]);
  expect([box.read(join(entryOf(replaced), "../kept")), box.read("src/app.ts")]).toEqual([
    "start();\n",
    `start();\n${BAD}\n`,
  ]);
});

test("a command in the background is judged when the turn ends", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  await (await box.begin("make watch", {}, { run_in_background: true }))();
  expect((await box.event("Stop", { background_tasks: [{ id: "b" }] })).output).toEqual({});
  box.write("src/app.ts", BAD);
  expect((await box.event("Stop")).output.reason).toContain("src/app.ts:1");
  expect(box.read("src/app.ts")).toBe(BAD);
});

test("a call that changes the config is judged by the config before it", async () => {
  await using box = new RuledProject(`[packs.rules]\n${NO_CONSOLE}`);
  await box.script(`rm ${CONFIG}; echo '${BAD}' > src/app.ts`);
  expect([box.read(CONFIG).includes("no-console"), box.read("src/app.ts")]).toEqual([true, "start();\n"]);
});

test("no snapshot is taken for a call that only looks, nor where no rule is about files", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  const open = () => openCalls({ stateDir: box.state }).length;
  for (const command of [
    "cat src/app.ts",
    "git log | head",
    'for f in $(ls); do wc "$f"; done',
    "echo a > /tmp/scratch",
  ])
    await box.begin(command);
  expect(open()).toBe(0);
  await box.begin("pytest");
  expect(open()).toBe(1);
  box.write(CONFIG, guardrail("pnpm", 'check = "ban-commands"\ncommands = "npm"'));
  box.write(`${box.home}/.config/rutter/config.toml`, "[checkpoints]\nkeep_days = 0\n");
  await box.begin("make");
  expect(open()).toBe(1);
});

test("outside git, a write that the command names is put back", async () => {
  await using box = new RuledProject(NO_CONSOLE, {}, { git: false });
  await box.shell("perl -pi -e s/start/console.log/ src/app.ts");
  expect(box.read("src/app.ts")).toBe("start();\n");
});

describe.each(["appends", "saves by renaming", "holds the file open"])("a second writer that %s", (way) => {
  const WRITERS = {
    appends: "appendFileSync(path, line)",
    "holds the file open": "writeSync(held, line)",
    // It keeps each save that it replaces, so that only Rutter could lose one.
    "saves by renaming":
      "writeFileSync(path + '~', line); try { renameSync(path, saved + '/' + n) } catch {} try { linkSync(path + '~', path) } catch { linkSync(path + '~', saved + '/own' + n) } rmSync(path + '~')",
  };

  async function race(box, meanwhile) {
    const saved = join(box.write("../saved/.keep", ""), "..");
    const code = `const { appendFileSync, existsSync, linkSync, openSync, renameSync, rmSync, writeFileSync, writeSync } = require("node:fs");
      const [path, saved] = process.argv.slice(1); const held = openSync(path, "a"); let n = 0;
      for (; !existsSync(saved + "/stop"); n++) { const line = "<" + n + "> ${BAD}\\n"; ${WRITERS[way]}; if (n === 11) writeFileSync(saved + "/enough", ""); Bun.sleepSync(n % 7 ? 0.2 : 30) }
      console.log(n)`;
    const writer = Bun.spawn([process.execPath, "-e", code, box.path("src/app.ts"), saved]);
    try {
      await until(
        async () =>
          (
            await Bun.file(box.path("src/app.ts"))
              .text()
              .catch(() => "")
          ).includes("<"),
        "the writer has begun",
      );
      do await meanwhile();
      while (!(await box.exists("../saved/enough")) && writer.exitCode === null);
    } finally {
      box.write("../saved/stop", "");
    }
    const count = Number(await writer.stdout.text());
    const files = [
      box.path("src/app.ts"),
      ...readdirSync(saved).map((name) => join(saved, name)),
      ...(await entries(box)).flatMap(({ file }) => file ?? []),
    ];
    const found = new Set(
      files.flatMap((file) => (Bun.file(file).size > 0 ? readFileSync(file, "utf8").match(/<\d+>/g) : null) ?? []),
    );
    expect(count).toBeGreaterThan(10);
    expect(Array.from({ length: count }, (_, n) => `<${n}>`).filter((mark) => !found.has(mark))).toEqual([]);
  }

  test("loses no bytes to the hooks", async () => {
    await using box = new RuledProject(NO_CONSOLE);
    await race(box, async () => {
      for (let round = 0; round < 12; round++) await (await box.begin("sed -i s/a/b/ src/app.ts"))();
    });
  });

  test("loses no bytes to a thousand swaps", async () => {
    await using box = new RuledProject(NO_CONSOLE);
    const source = box.write("../original", "start();\n");
    const about = { actor: "test", root: box.repo, path: "src/app.ts", why: "race" };
    await race(box, () => {
      for (let round = 0; round < 1000; round++) {
        try {
          swap({ stateDir: box.state }, about, statSync(box.path("src/app.ts"), { throwIfNoEntry: false }), source);
        } catch (error) {
          // The writer took the file away between the look and the move.
          if (error.code !== "ENOENT") throw error;
        }
      }
    });
  });
});

test("a move with an edit keeps its old violation, and a new file is not removed while another is gone", async () => {
  const lines = Array.from({ length: 9 }, (_, at) => `line${at}();\n`).join("");
  await using box = new RuledProject(NO_CONSOLE, { "src/old.ts": `${lines}${BAD}\n` });
  expect((await box.script("cat src/old.ts > src/new.ts; echo more >> src/new.ts; rm src/old.ts")).context).toBe("");
  await box.script("mv src/new.ts src/newer.ts; echo 'console.log(other)' >> src/newer.ts");
  expect([await box.exists("src/new.ts"), await box.exists("src/newer.ts")]).toEqual([true, false]);
  expect((await box.script("rm src/app.ts; echo 'console.log(rewritten)' > src/main.ts")).context).toContain(
    "all that is left of src/app.ts",
  );
});

test("a file that was there just before the call is not the call's, though git only now sees it", async () => {
  await using box = new RuledProject(NO_CONSOLE, { ".gitignore": "src/mine.ts" });
  box.write("src/mine.ts", BAD);
  expect([(await box.shell("echo dist > .gitignore")).context, box.read("src/mine.ts")]).toEqual(["", BAD]);
});

test("a branch, a write and a commit in one call are reported", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  expect((await box.script(`git switch -qc z; echo '${BAD}' > src/app.ts; git commit -qam x`)).context).toContain(
    "also made a commit",
  );
});
