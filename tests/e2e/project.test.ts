import { expect, test } from "bun:test";
import { copyFileSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ABOUT_DATABASE, DATABASE, LESSONS, PARAPHRASE } from "../support/lessons.ts";
import { BINARY, DIST, Sandbox } from "../support/sandbox.ts";

const total = async (box, cwd) => (await box.json(["memory", "list"], { cwd })).total;

test("worktrees, subfolders and links share one store, which git clean leaves alone", async () => {
  await using box = new Sandbox({ model: false, name: "my prójeto" });
  await box.import(LESSONS);
  box.git("clean", "-fdx");
  box.git("worktree", "add", "--quiet", "../elsewhere");
  mkdirSync(box.path("../elsewhere/deep/down"), { recursive: true });
  symlinkSync(box.path("../elsewhere/deep"), box.path("../link"));
  expect(await total(box, box.path("../elsewhere/deep/down"))).toBe(3);
  expect((await box.json(["--project", "../link", "memory", "list"])).total).toBe(3);
  expect(await box.push(ABOUT_DATABASE, { cwd: box.path("../link") })).toContain(DATABASE.gist);
  expect(await box.push(ABOUT_DATABASE, { cwd: box.home }, { env: { CLAUDE_PROJECT_DIR: box.repo } })).toContain(
    DATABASE.gist,
  );
});

test("state made outside git is adopted by a later git init", async () => {
  await using box = new Sandbox({ git: false });
  await box.remember(DATABASE.gist);
  mkdirSync(box.path("sub"));
  expect(await total(box, box.path("sub"))).toBe(1);
  box.git("init", "--quiet");
  expect(box.git("status", "--porcelain")).toBe("");
  await box.remember("A second lesson.");
  expect([await total(box), existsSync(box.path(".rutter")), existsSync(box.path(".git/rutter/memory.db"))]).toEqual([
    2,
    false,
    true,
  ]);
});

test("state that a repository carries is never used", async () => {
  await using origin = new Sandbox({ git: false, model: false });
  await origin.import(LESSONS);
  await using clone = new Sandbox({ model: false });
  clone.write(".rutter/state/memory.db", await Bun.file(join(origin.state, "memory.db")).bytes());
  clone.git("add", "--force", ".");
  expect(await total(clone)).toBe(0);
});

test("the build makes the binary and its five links", () => {
  expect(readdirSync(DIST).sort()).toEqual([
    "rutter",
    "rutter-guard",
    "rutter-hook",
    "rutter-indexer",
    "rutter-mcp",
    "rutter-service",
  ]);
});

test("the binary works alone, with nothing on PATH, and a folder cannot reconfigure it", async () => {
  await using box = new Sandbox({ env: { PATH: "/nonexistent" }, git: false });
  const binary = join(box.base, "tool");
  copyFileSync(BINARY, binary);
  box.write("bunfig.toml", 'preload = ["./preload.js"]\n');
  box.write("preload.js", "process.exit(42);");
  box.write(".env", "RUTTER_TRUST=1\n");
  box.write(".rutter/write-policy.md", "Untrusted.");
  box.write("in.jsonl", LESSONS.map((lesson) => JSON.stringify(lesson)).join("\n"));
  expect((await box.run(["memory", "import", "in.jsonl"], { binary })).stderr).toContain("rutter trust");
  expect((await box.json(["memory", "search", PARAPHRASE], { binary })).results[0].key).toBe("currency");
});

test.each([true, false])("the demo shows a push, and leaves nothing behind (model: %p)", async (model) => {
  await using box = new Sandbox({ model });
  const scratch = join(box.base, "scratch");
  mkdirSync(scratch);
  const { code, stdout } = await box.run(["demo"], { env: { TMPDIR: scratch } });
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /<rutter-memories>[\s\S]*Integration tests hang[\s\S]*nothing is relevant[\s\S]*deny: Rutter[\s\S]*ask: Rutter/,
  );
  expect([
    // Bun unpacks the model's addon there, once for all runs.
    readdirSync(scratch).filter((name) => !name.startsWith(".bun-")),
    box.processes(),
    existsSync(box.state),
    existsSync(join(box.home, ".claude.json")),
  ]).toEqual([[], [], false, false]);
});
