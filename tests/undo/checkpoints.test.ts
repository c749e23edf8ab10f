import { constants, Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { readContent } from "../../src/features/undo/contents.ts";
import { swap } from "../../src/features/undo/undone.ts";
import { judged, toolCall } from "../support/guarded-project.ts";
import { KeptProject } from "../support/kept-project.ts";

const LONG = Array.from({ length: 60 }, (_, at) => `export const value${at} = ${at};\n`).join("");
const BASE = { "app.ts": LONG, ".gitignore": ".env\n*.db*\ndata/\ndist/\nnode_modules/\n.venv/\ntmp/\n*.log\n" };
const OWN = "export function rounded(amount) { return bankers(amount); }\n";

async function dirty(options) {
  const box = await KeptProject.with(BASE, options);
  box.write("app.ts", LONG + OWN);
  box.write("draft.md", "An hour of thought about refunds.\n");
  return box;
}

const copiesIn = (box) =>
  readdirSync(`${box.state}/checkpoints`).map((name) => readContent({ stateDir: box.state }, name).toString("latin1"));

describe.each([true, false])("with the service %p", (service) => {
  test("a hidden loss is told once, in one line, and comes back; git's own files are untouched", async () => {
    await using box = await dirty({ service });
    const gitFiles = () => Object.entries(box.files(".git/")).filter(([path]) => !path.startsWith(".git/rutter/"));
    const [work, git] = [box.files(), gitFiles()];
    const { context, notice } = await box.agent("make clean", "rm draft.md; git show HEAD:app.ts > app.ts");
    const [{ id }] = await box.entries();
    expect(context).toBe(
      `Rutter: uncommitted work in app.ts, draft.md was removed or replaced while \`make clean\` ran. \`rutter undo show ${id}\` shows it, and \`rutter undo restore ${id}\` brings it back.`,
    );
    expect(notice).toBe(context);
    expect((await box.agent("make other", "true")).output).toEqual({});

    const { stdout } = await box.run(["undo", "show", "last"]);
    for (const part of ["make clean", box.repo, `+${OWN}`, "+An hour of thought"]) expect(stdout).toContain(part);
    expect(stdout).not.toContain("value10");
    await box.json(["undo", "restore", id, "draft.md"]);
    expect([existsSync(box.path("draft.md")), box.read("app.ts")]).toEqual([true, LONG]);
    await box.json(["undo", "restore", "last"]);
    expect([box.files(), gitFiles()]).toEqual([work, git]);
    expect((await box.run(["undo", "restore", "last"])).stdout).toContain("already as they were");
    expect((await box.run(["undo", "list"])).stdout).toContain("brings back app.ts, draft.md (done)");
  });

  test("ignored data is kept as it changes, and caches, packages and build output are not", async () => {
    await using box = await dirty({ service });
    const work = ["data/deep/rows.csv", ".env", "tmp/plan.md", "CLAUDE.local.md"];
    const output = [
      "dist/a.js",
      "node_modules/a/a.js",
      ".venv/pyvenv.cfg",
      "data/__pycache__/a.pyc",
      "tmp/cache/a",
      "a.log",
    ];
    for (const path of [...work, ...output]) box.write(path, `first ${path}\n`);
    await box.agent("make other", "true");
    for (const path of [...work, "data/new/later.csv"]) box.write(path, `second ${path}\n`);
    await box.agent("make distclean", "rm -r data .env tmp CLAUDE.local.md dist node_modules .venv a.log");
    await box.json(["undo", "restore", "last"]);
    for (const path of [...work, "data/new/later.csv"]) expect(box.read(path)).toBe(`second ${path}\n`);
    expect(output.filter((path) => copiesIn(box).includes(`first ${path}\n`))).toEqual([]);
  });

  test("a submodule's and a nested clone's changes are kept", async () => {
    await using box = await dirty({ service });
    await box.sh(`for one in sub nested; do git init -q $one; echo clean > $one/a; echo clean > $one/b; git -C $one add .
      git -C $one commit -qm a; done; git add sub; git commit -qm sub; echo work one > sub/a; echo work two > nested/a`);
    await box.agent("make update", "git -C sub checkout -q .; git -C nested checkout -q .");
    expect((await box.json(["undo", "restore", "last"])).restored.sort()).toEqual(["nested/a", "sub/a"]);
  });
});

describe("what is said", () => {
  test.each([
    ["a file that it names", "rm draft.md", "rm draft.md", "loss"],
    ["a glob", "rm *.md && make other", "rm *.md", "loss"],
    ["a reset", "git reset --hard && make other", "git reset -q --hard", "loss"],
    ["a formatter", "make format", "perl -pi -e 's/ = /=/; s/[{] /{\\n/' app.ts", "edit"],
    [
      "a fix that is committed",
      "make ship",
      "perl -pi -e 's/;$//; s/value0 /first /' app.ts; git commit -qam x",
      "edit",
    ],
    ["an abandoned merge", "git merge --abort && make other", "git checkout -q .", "loss"],
    ["a move", "make layout", "mv draft.md notes.md", "edit"],
    ["a stash", "make bisect", "git stash -qu", "edit"],
    [
      "a commit on another branch",
      "make ship",
      "git switch -qc x; git add .; git commit -qm x; git switch -q -",
      "edit",
    ],
  ])("nothing for %s", async (_, command, script, kind) => {
    await using box = await dirty();
    expect((await box.agent(command, script)).output).toEqual({});
    expect(await box.entries("--all")).toMatchObject([{ kind, why: command }]);
  });

  test("a generator that drops the few lines of work is told of, but not one that replaces its own output", async () => {
    await using box = await dirty();
    const generate = (word) =>
      box.agent("make gen", `echo ${word} > out.gen; (git show HEAD:app.ts; echo //) > app.ts`);
    expect((await generate("first")).context).toContain("in app.ts was replaced");
    expect((await generate("second")).output).toEqual({});
    expect((await box.agent("make clean", "rm out.gen")).context).toContain("in out.gen was removed");
  });

  test("work that is put back as git has it is lost however small, unless it was only spacing", async () => {
    await using box = await KeptProject.with(BASE);
    for (const [work, lines] of [
      [LONG.replace("= 7", "= -7"), 1],
      [LONG.replace("export const value7 = 7;\n", ""), 1],
      [LONG.replace("= 7", "=   7"), 0],
    ])
      for (const more of ["", "; git commit -q --allow-empty -m x"]) {
        box.write("app.ts", work);
        const { context } = await box.agent("make other", `git checkout -q .${more}`);
        expect([work, more, context.split("Rutter:").length - 1]).toEqual([work, more, lines]);
      }
  });

  test("nothing for a large file that is stashed, but one that is overwritten in place is told of", async () => {
    await using box = await dirty();
    await box.sh("head -c 3000000 /dev/urandom > photo.png");
    expect((await box.agent("make bisect", "git stash -qu")).output).toEqual({});
    await box.agent("make resume", "git stash pop -q");
    expect((await box.agent("make blank", "head -c 3000000 /dev/zero > photo.png")).context).toContain("photo.png");
  });

  test("nothing when a package manager rewrites its own files", async () => {
    await using box = await dirty();
    for (const name of ["package.json", "package-lock.json"]) box.write(name, '{"left-pad":"1"}');
    expect((await box.agent("npm uninstall left-pad", "echo {} | tee package.json package-lock.json")).output).toEqual(
      {},
    );
    expect(await box.entries()).toEqual([]);
  });

  test("nothing when SQLite merges its log or fills its pages", async () => {
    await using box = await dirty();
    const db = new Database(box.path("dev.db"));
    db.run("PRAGMA journal_mode = WAL; CREATE TABLE t (a)");
    db.fileControl(constants.SQLITE_FCNTL_PERSIST_WAL, 0);
    const fill = () => {
      using again = new Database(box.path("dev.db"));
      for (let row = 0; row < 100; row++) again.run(`INSERT INTO t VALUES ('${crypto.randomUUID().slice(6)}')`);
    };
    for (const [command, effect] of Object.entries({ "make stop": () => db.close(), "make seed": fill })) {
      const call = box.callOf(command);
      await box.fire(call);
      effect();
      expect((await box.end(call)).output).toEqual({});
    }
    expect(await box.entries()).toEqual([]);
  });

  test("a database that is made anew is told of, though all its rows were in its log", async () => {
    await using box = await dirty();
    using db = new Database(box.path("dev.db"));
    db.run("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES ('precious orders')");
    new Database(`${box.base}/new.db`).run("CREATE TABLE t (a)");
    expect((await box.agent("make fresh", "rm dev.db*; cp ../new.db dev.db")).context).toContain("dev.db-wal");
  });

  test.each([
    ["make new && make test", "make other && make test"],
    ["python3 - <<E\nmake()\nE", "python3 - <<E\ntidy()\nE"],
    ["sh run.sh new", "sh run.sh other"],
    ["bash", "bash"],
  ])("what %p made is not the output of %p", async (maker, other) => {
    await using box = await dirty();
    await box.agent(maker, "echo some work > new.md");
    expect((await box.agent(other, "rm new.md")).context).toContain("new.md was removed");
  });

  test("`last` passes over a stash that was popped, and an empty file", async () => {
    await using box = await dirty();
    await box.agent("make clean", "rm draft.md");
    await box.agent("make bisect", "git stash -q");
    await box.agent("make resume", "git stash pop -q");
    await box.agent("git stash -q");
    await box.agent("make pull", "perl -pi -e s/value0/first/ app.ts; git commit -qam x");
    await box.agent("git stash pop -q");
    await box.agent("touch busy.lock");
    await box.agent("rm busy.lock");
    expect((await box.json(["undo", "restore", "last"])).restored).toEqual(["draft.md"]);
  });

  test("`last` gives all that a call took, as it was before, though other hooks saw it half done", async () => {
    await using box = await dirty();
    const [work, slow] = [box.files(), box.callOf("make other > draft.md; git reset --hard")];
    await box.fire(slow);
    await box.sh("echo building > draft.md");
    await box.fire(toolCall(box.repo, "Write", { file_path: box.path("b.ts"), content: "b" }));
    await box.sh("echo done > draft.md; git reset -q --hard");
    await box.end(slow);
    await box.json(["undo", "restore", "last"]);
    expect(box.files()).toEqual(work);
  });

  test("a person's own changes are kept in silence, and `last` is still the call's loss", async () => {
    await using box = await dirty();
    await box.agent("make clean", "rm draft.md");
    box.write("app.ts", "rewritten by hand\n");
    expect((await box.agent("make other", "true")).output).toEqual({});
    expect((await box.entries()).map(({ why }) => why)).toEqual(["changed between calls", "make clean"]);
    expect((await box.json(["undo", "restore", "last"])).restored).toEqual(["draft.md"]);
  });

  test("a stash that is dropped later becomes a loss", async () => {
    await using box = await dirty();
    await box.agent("git stash -qu");
    expect((await box.run(["undo", "restore", "last"])).stderr).toContain("No uncommitted work has been lost");
    await box.agent("git stash drop");
    await box.json(["undo", "restore", "last"]);
    expect(box.read("app.ts")).toBe(LONG + OWN);
  });

  test("a call that another's hook sees half done has one entry, told at its own end", async () => {
    await using box = await dirty();
    const [slow, write] = [
      box.callOf("make clean"),
      toolCall(box.repo, "Write", { file_path: box.path("b.ts"), content: "b" }),
    ];
    await box.fire(slow);
    await box.sh("rm draft.md");
    expect((await box.fire(write)).output).toEqual({});
    await box.sh("rm app.ts");
    expect((await box.end(slow)).context).toContain("app.ts, draft.md");
    expect(await box.entries()).toHaveLength(1);
  });

  test("a job in the background is told of at the next hook", async () => {
    await using box = await dirty();
    const call = box.callOf("make watch", { run_in_background: true });
    await box.fire(call);
    await box.end(call);
    await box.sh("rm draft.md");
    expect((await box.fire(box.callOf("make other"))).context).toContain("while `make watch` ran");
  });

  test("what a person rewrites between turns is not put down to a job left running", async () => {
    await using box = await dirty();
    const call = box.callOf("make watch", { run_in_background: true });
    const event = (hook_event_name, more) =>
      box.hook({ session_id: "s", cwd: box.repo, hook_event_name, ...more }, { args: ["--components", "guards"] });
    await box.fire(call);
    await box.end(call);
    await event("Stop", { background_tasks: [{ id: "b" }] });
    await box.sh("echo Second thoughts > draft.md; rm app.ts");
    expect((await event("UserPromptSubmit", { prompt: "Go on" })).context).toContain("in app.ts was removed while");
  });
});

describe("restoring", () => {
  test("a database comes back without the log of its successor", async () => {
    await using box = await dirty();
    const rowsAfter = (sql) => {
      const db = new Database(box.path("dev.db"));
      db.run(`PRAGMA journal_mode = WAL; ${sql}`);
      return db;
    };
    rowsAfter("CREATE TABLE t (a); INSERT INTO t VALUES ('precious')").close();
    await box.agent("make reset", "rm dev.db");
    const successor = rowsAfter("CREATE TABLE other (b)");
    expect(statSync(box.path("dev.db-wal")).size).toBeGreaterThan(0);
    await box.json(["undo", "restore", "last"]);
    cpSync(box.repo, `${box.base}/seen`, { recursive: true });
    successor.close();
    using restored = new Database(`${box.base}/seen/dev.db`);
    expect(restored.query("SELECT a FROM t").values()).toEqual([["precious"]]);
  });

  test("later work on a file that the call only formatted stays, unless its path is named", async () => {
    await using box = await dirty();
    await box.agent("make format clean", "perl -pi -e 's/ = /=/' app.ts; rm draft.md");
    await box.agent("make other", "true");
    box.write("app.ts", `${box.read("app.ts")}later();\n`);
    const { id, restored, left } = await box.json(["undo", "restore", "last"]);
    expect([restored, left]).toEqual([["draft.md"], ["app.ts"]]);
    await box.json(["undo", "restore", id, "app.ts"]);
    expect(box.read("app.ts")).toBe(LONG + OWN);
  });

  test("the work of a deleted worktree comes back", async () => {
    await using box = await dirty();
    box.git("worktree", "add", "--quiet", "../side");
    box.write("../side/idea.md", "only here\n");
    await box.fire(box.callOf("cd ../side && make other"));
    expect((await box.agent("make tidy", "rm -r ../side")).context).toContain("side/idea.md was removed");
    await box.json(["undo", "restore", "last"]);
    expect(box.read("../side/idea.md")).toBe("only here\n");
  });

  test("a copied repository restores into itself", async () => {
    await using box = await dirty();
    await box.agent("make clean", "rm draft.md");
    cpSync(box.repo, `${box.base}/copy`, { recursive: true });
    await box.json(["undo", "restore", "last"], { cwd: `${box.base}/copy` });
    expect([`${box.base}/copy`, box.repo].map((root) => existsSync(`${root}/draft.md`))).toEqual([true, false]);
  });

  test("outside git, every file is work", async () => {
    await using box = await dirty({ git: false });
    await box.agent("make clean", "rm app.ts");
    await box.json(["undo", "restore", "last"]);
    expect(box.read("app.ts")).toBe(LONG + OWN);
  });

  test("a damaged copy is named, and never put in place", async () => {
    await using box = await dirty();
    await box.agent("make clean", "rm draft.md app.ts");
    const [{ files }] = await box.entries();
    truncateSync(`${box.state}/checkpoints/${files.find(({ path }) => path === "draft.md").content}`, 3);
    const { code, stdout } = await box.run(["undo", "restore", "last"]);
    expect([code, existsSync(box.path("draft.md")), box.read("app.ts")]).toEqual([1, false, LONG + OWN]);
    expect(stdout).toContain("No copy is kept of draft.md");
    expect((await box.run(["undo", "restore", "last", "other.md"])).stderr).toContain("holds no other.md");
  });
});

describe("limits", () => {
  test("a file that is too large is named by status, asked about, and reported if it goes", async () => {
    await using box = await dirty({ config: "[checkpoints]\nfile_megabytes = 1\n" });
    for (const path of ["video.bin", "big.db"]) box.write(path, Buffer.alloc(2_000_000, path));
    await box.agent("make other", "true");
    expect((await box.run(["status"])).stdout).toContain("No checkpoint holds big.db (2.0 MB), video.bin (2.0 MB)");
    for (const command of ["rm video.bin", "rm big.db", "ffmpeg -i a -f mp4 - > video.bin", "cp draft.md big.db"])
      expect([command, (await judged(box, command)).decision]).toEqual([command, "ask"]);
    expect((await box.agent("make clean", "rm video.bin")).context).toContain("No copy was kept of video.bin");
    expect((await box.agent("make blank", ": > big.db")).context).toContain("No copy was kept of big.db");
  });

  test("the store keeps to its size, and earlier versions go before losses", async () => {
    await using box = await dirty({ config: "[checkpoints]\nmegabytes = 1\n" });
    await box.agent("make clean", "rm draft.md");
    box.write("dev.db", Buffer.alloc(300_000));
    for (let run = 0; run < 6; run++) await box.agent("make test", `echo ${run} >> dev.db`);
    expect(copiesIn(box).join("").length).toBeLessThan(1024 * 1024);
    expect((await box.json(["undo", "restore", "last"])).restored).toEqual(["draft.md"]);
  });

  test("other worktrees' present files do not crowd out a loss", async () => {
    await using box = await dirty({ config: "[checkpoints]\nmegabytes = 1\n" });
    await box.agent("make clean", "rm draft.md");
    for (const name of ["one", "two", "three"]) {
      box.git("worktree", "add", "--quiet", `../${name}`);
      box.write(`../${name}/dev.db`, Buffer.alloc(400_000, name));
      await box.fire(box.callOf(`cd ../${name} && make other`));
    }
    expect((await box.json(["undo", "restore", "last"])).restored).toEqual(["draft.md"]);
  });

  test.each([true, false])("work beside a folder of too many files is kept (service: %p)", async (service) => {
    await using box = await dirty({ service });
    await box.sh("for one in src/gen data/uploads; do mkdir -p $one; (cd $one; seq 10001 | xargs touch); done");
    const work = ["data/app.db", "src/new.ts"];
    for (const round of ["first", "second"]) {
      for (const path of work) box.write(path, `${round} ${path}\n`);
      await box.agent("make other", "true");
    }
    expect((await box.run(["status"])).stdout).toContain("holds data/ (too many files), src/gen/ (");
    await box.agent("make clean", `rm ${work.join(" ")}`);
    await box.json(["undo", "restore", "last"]);
    for (const path of work) expect(box.read(path)).toBe(`second ${path}\n`);
  });

  test("old checkpoints go at the upkeep, with their bytes", async () => {
    await using box = await dirty();
    await box.agent("make clean", "rm draft.md");
    using db = new Database(`${box.state}/checkpoints.db`);
    db.run("UPDATE checkpoint SET at = at - 8 * 86400000");
    await box.run(["indexer", "--job", "upkeep", "--project", box.repo]);
    expect([await box.entries("--all"), copiesIn(box).filter((text) => text.includes("refunds"))]).toEqual([[], []]);
  });

  test("a cloned config cannot switch them off, but the person can", async () => {
    await using box = await dirty();
    box.write(".rutter/config.toml", "[checkpoints]\nkeep_days = 0\n");
    expect((await box.agent("make clean", "rm draft.md")).context).toContain("draft.md");
    await box.json(["trust"]);
    expect((await box.agent("make clean", "rm app.ts")).output).toEqual({});
  });
});

describe("secrets", () => {
  const PASSWORD = "plain-looking-words-of-a-password";

  test("a secret file's copy is not shown, backed up or readable by the agent", async () => {
    await using box = await dirty();
    box.write(".env", `SMTP=${PASSWORD}\n`);
    await box.agent("make clean", "rm .env draft.md");
    for (const args of [
      ["show", "last"],
      ["show", "last", "--json"],
      ["list", "--json"],
    ])
      expect((await box.run(["undo", ...args])).stdout).not.toContain(PASSWORD);
    await box.json(["backup", `${box.base}/backup`]);
    const [{ content }] = (await box.entries())[0].files;
    expect(readdirSync(`${box.base}/backup`, { recursive: true }).join()).not.toMatch(/checkpoints|[\da-f]{64}/);
    expect(Bun.spawnSync(["grep", "-r", PASSWORD, box.base]).exitCode).toBe(1);
    for (const command of [
      `cat .git/rutter/checkpoints/${content}`,
      "grep -r SMTP .git/rutter/checkpoints",
      "cat .git/rutter/checkpoints/*",
    ])
      expect([command, (await judged(box, command)).rules]).toEqual([command, ["read-secrets"]]);
    await box.json(["undo", "restore", "last"]);
    expect(box.read(".env")).toContain(PASSWORD);
  });

  test.each([true, false])(
    "an erase drops the copies that hold its text, and no others (service: %p)",
    async (service) => {
      await using box = await dirty({ service });
      box.write("leak.txt", `${PASSWORD}\n`);
      box.write("stays.txt", `${PASSWORD} is still here\n`);
      await box.agent(`make clean REASON=${PASSWORD}`, "rm leak.txt draft.md");
      await box.json(["ledger", "erase", "--text", "-", "--yes"], { stdin: PASSWORD });
      expect(Bun.spawnSync(["grep", "-r", PASSWORD, box.state]).exitCode).toBe(1);
      expect(copiesIn(box).join()).not.toContain(PASSWORD);
      await box.run(["undo", "restore", "last"]);
      expect(["draft.md", "leak.txt"].map((path) => existsSync(box.path(path)))).toEqual([true, false]);
      // A file that is still in the worktree is kept afresh.
      await box.agent("make clean", "rm stays.txt");
      expect((await box.json(["undo", "restore", "last"])).restored).toEqual(["stays.txt"]);
    },
  );

  test("a diff in the middle of a key shows none of it", async () => {
    await using box = await dirty();
    const lines = Array.from({ length: 24 }, () => crypto.getRandomValues(Buffer.alloc(48)).toBase64());
    const key = (body) => ["BEGIN", "END"].map((end) => `-----${end} PRIVATE KEY-----`).join(`\n${body.join("\n")}\n`);
    box.write("deploy.txt", key(lines));
    box.write("../later.txt", key(lines.toSpliced(12, 1)));
    await box.agent("make clean", "rm draft.md; cp ../later.txt deploy.txt");
    const { stdout } = await box.run(["undo", "show", "last"]);
    expect(lines.filter((line) => stdout.includes(line))).toEqual([]);
    expect(stdout).toContain("differs only in secrets");
  });

  test("dropping an undone write spares lost work that shares a line with it", async () => {
    await using box = await dirty();
    const line = "An hour of thought about refunds.";
    box.write("refused.md", `${line}\n`.repeat(2));
    await box.agent("make clean", "rm draft.md");
    const about = { actor: "", root: box.repo, path: "refused.md", why: "a rule" };
    const { id } = swap({ stateDir: box.state }, about, statSync(box.path("refused.md")), undefined);
    await box.json(["undo", "drop", id]);
    expect(copiesIn(box).filter((text) => text.includes(line))).toEqual([`${line}\n`]);
  });

  test("a dropped checkpoint leaves no bytes", async () => {
    await using box = await dirty();
    await box.agent("make clean", "rm draft.md");
    rmSync(box.path("app.ts"));
    await box.json(["undo", "drop", "last"]);
    expect(copiesIn(box).filter((text) => text.includes("refunds"))).toEqual([]);
    expect(await box.entries()).toMatchObject([{ path: "app.ts" }]);
  });
});
