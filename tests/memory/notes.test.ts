import { expect, test } from "bun:test";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { findProject } from "../../src/core/project/project.ts";
import { loadNotes } from "../../src/features/memory/index.ts";
import { newId } from "../../src/features/memory/record.ts";
import { GITHUB_TOKEN } from "../support/lessons.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";

const dump = async (box) => Bun.JSONL.parse((await box.run(["memory", "export"])).stdout);
const bringIn = (box, path = "adr") => box.json(["memory", "import", path]);
const record = (title, status) =>
  `# ${title}\n\nDate: 2021-03-01\n\n## Status\n\n${status}\n\n## Context\n\nOf ${title}.\n\n## Decision\n\nSo be it.\n`;

/** For each file, its state or the file that replaced it. */
async function states(box) {
  const all = await dump(box);
  const nameOf = (id) => all.find((one) => one.id === id)?.key.replace(/^adr\/|\.md$/g, "");
  return Object.fromEntries(all.map(({ id, state, superseded_by }) => [nameOf(id), nameOf(superseded_by) ?? state]));
}
async function change(box, key, verb, ...more) {
  const { id } = (await dump(box)).find((one) => one.key === key);
  await box.json(["memory", "fetch", id]);
  await box.json(["memory", verb, id, ...more]);
}
const hook = async (box, fields) =>
  (await box.run(["hook"], { stdin: JSON.stringify({ session_id: "s", cwd: box.path("."), ...fields }) })).stdout;

test("each record is one decision, in the state that its folder gives it", async () => {
  await using box = new Sandbox({ model: false });
  const files = {
    "0001-link": record("1. A", "Superceded by [2. B](0002-b.md)"),
    "0002-b": record("2. B", "Accepted\n\nSupersedes ADR-0003"),
    "0003-never-updated": record("3. C", "Accepted"),
    "0004-number": "---\nstatus: superseded by ADR-0002\n---\n# D\n\n## Decision Outcome\n\nChosen option: D.\n",
    "0005-proposal": record("5. E", "Proposed\n\nSupersedes [2](0002-b.md)"),
    "0006-part": record("6. F", "Partly superseded by [2](0002-b.md)\n\nSupersedes the wording of ADR-0010"),
    "0007-nameless": record("7. G", "Superseded by the move to Java 2"),
    "0008-circle": record("8. H", "Superseded by 9"),
    "0009-circle": record("9. I", "Superseded by 8"),
    "0010-use-a-template": "# Render mail from a template\n\nIt is simpler.\n",
    "0000-template": record("Title", "{proposed | accepted}"),
    README: "# Decisions\n\n- [A](0001-link.md)\n",
  };
  for (const [name, text] of Object.entries(files)) box.write(`adr/${name}.md`, text);
  const { left_out, ...counts } = await bringIn(box);
  expect(counts).toMatchObject({ added: 10, not_current: 7 });
  expect(left_out).toEqual(["0000-template.md: it is no decision record", "README.md: it is no decision record"]);
  expect(await states(box)).toEqual({
    "0001-link": "0002-b",
    "0002-b": "live",
    "0003-never-updated": "0002-b",
    "0004-number": "0002-b",
    "0005-proposal": "retired",
    "0006-part": "live",
    "0007-nameless": "retired",
    "0008-circle": "0009-circle",
    "0009-circle": "retired",
    "0010-use-a-template": "live",
  });
  expect((await dump(box))[1]).toMatchObject({ kind: "decision", created_at: "2021-03-01T00:00:00.000Z" });
  expect(await bringIn(box, "adr/0003-never-updated.md")).toMatchObject({ added: 0, updated: 0, unchanged: 1 });
});

test("a later import follows the records, and keeps what was done here", async () => {
  await using box = new Sandbox({ model: false });
  const write = (name, status) => box.write(`adr/${name}.md`, record(`Choice ${name}`, status));
  for (const name of ["1-old", "2-retired", "3-erased", "4-amended", "5-deleted", "6-moved"]) write(name, "Accepted");
  write("7-proposed", "Proposed");
  await bringIn(box);
  await change(box, "adr/2-retired.md", "retire");
  await change(box, "adr/3-erased.md", "erase", "--yes");
  await change(box, "adr/4-amended.md", "amend", "--gist", "In my words");
  await change(box, "adr/6-moved.md", "retire");

  for (const name of ["2-retired", "3-erased", "7-proposed"]) write(name, "Accepted at last");
  write("8-new", "Accepted\n\nSupersedes 1 and 4");
  rmSync(box.path("adr/5-deleted.md"));
  renameSync(box.path("adr/6-moved.md"), box.path("adr/6-elsewhere.md"));
  expect(await bringIn(box)).toMatchObject({ added: 1, gone: 1, left_out: [expect.stringContaining("3-erased.md")] });
  expect(await bringIn(box)).toMatchObject({ added: 0, updated: 0, gone: 0 });
  expect(await states(box)).toEqual({
    "1-old": "8-new",
    "2-retired": "retired",
    "4-amended": "8-new",
    "5-deleted": "retired",
    "6-elsewhere": "retired",
    "7-proposed": "live",
    "8-new": "live",
  });
  expect((await dump(box))[2].gist).toBe("In my words");

  write("5-deleted", "Accepted");
  await bringIn(box);
  expect(await states(box)).toMatchObject({ "5-deleted": "live" });
});

test("a section is the same memory under a new heading, and from another worktree", async () => {
  await using box = new Sandbox({ model: false });
  box.write("notes.md", "# Tests\n\nStart the database.\n\n# Deploys\n\nUse the VPN.\n");
  box.git("worktree", "add", "../other");
  await bringIn(box, "notes.md");
  box.write("../other/notes.md", "# Testing\n\nStart the database.\n\n# Deploys\n\nUse the new VPN.\n");
  const again = await box.json(["memory", "import", "../other/notes.md", "--project", "../other"]);
  expect(again).toMatchObject({ added: 0, updated: 2, gone: 0 });
});

test("the fragments that an earlier release made of a record give way to it", async () => {
  await using box = new Sandbox({ model: false });
  box.write("adr/1-a.md", record("A", "Accepted"));
  const fragment = {
    id: newId(box.path("adr/1-a.md#Status")),
    key: "1-a.md#Status",
    gist: "Status",
    content: "Accepted",
  };
  box.write("old.jsonl", JSON.stringify(fragment));
  await bringIn(box, "old.jsonl");
  expect(await bringIn(box)).toMatchObject({ added: 1, gone: 1 });
});

test("thirty records take three lines of a session's start, after the project's own decisions", async () => {
  await using box = new Sandbox({ model: false });
  await box.json(["memory", "remember", "--kind", "decision", "We use Postgres", "We need joins"]);
  for (let number = 1; number <= 30; number++) box.write(`adr/${number}-x.md`, record(`Choice ${number}`, "Accepted"));
  await bringIn(box);
  const opening = await hook(box, { hook_event_name: "SessionStart", source: "startup" });
  expect(opening).toMatch(/We use Postgres.*We need joins.*Choice.*27 more/s);
  expect(opening.match(/Choice \d+/g)).toHaveLength(3);
  expect(opening).not.toMatch(/## Status|consolidat(?:e|ion) is due/i);
});

test("a rule comes with the files that it is for, and instructions only when they are named", async () => {
  await using box = new Sandbox({ model: false });
  box.write(
    "rules/api.mdc",
    "---\ndescription: Handlers: return early\nglobs: *.py, src/**/*.{ts,tsx}\n---\nAlways.\n",
  );
  box.write("rules/.cursorrules", "Use tabs in Makefiles.\n");
  box.write("rules/CLAUDE.md", "Be brief.\n");
  box.write("../private.md", "My diary.\n");
  symlinkSync(box.path("../private.md"), box.path("rules/link.md"));
  expect((await bringIn(box, "rules")).left_out).toEqual([
    "CLAUDE.md: the agent loads it already",
    "link.md: it links to a file elsewhere",
  ]);
  await bringIn(box, "rules/CLAUDE.md");
  expect((await dump(box)).map(({ gist, files }) => [gist, files])).toEqual([
    ["Use tabs in Makefiles.", []],
    ["Handlers: return early", ["**/*.py", "src/**/*.{ts,tsx}"]],
    ["Be brief.", []],
  ]);
  expect((await box.run(["memory", "list"])).stdout).not.toContain("STALE");
  box.write("notes.txt", "Use the VPN.\n");
  expect((await box.run(["memory", "import", "notes.txt"])).stderr).toContain("end the file's name with .md");
});

test("folders of records are found by their place, by .adr-dir and by their shape", async () => {
  await using box = new Sandbox({ model: false });
  const whole = record("A", "Accepted");
  box.write("docs/adr/0001-short.md", "# Use Lunr\n\nIt is small.\n");
  box.write("docs/adr/api/0001-a.md", whole);
  box.write("docs/adr/index.md", "# Index\n\nAll of them.\n");
  box.write("design/001-a.md", whole);
  box.write(".adr-dir", ".hidden/log\n");
  box.write(".hidden/log/a.md", whole);
  box.write("docs/.adr-dir", "../../outside\n");
  for (const folder of ["../outside", "node_modules/x/adr", "tests/fixtures/adr"]) box.write(`${folder}/1-a.md`, whole);
  box.write("plans/001-login.md", "# Login\n\nStatus: done\n\n## Steps\n\nBuild it.\n");
  expect(await (await loadNotes()).findDecisionFolders(findProject(box.path(".")))).toEqual([
    { path: "docs/adr", records: 2 },
    { path: ".hidden/log", records: 1 },
    { path: "design", records: 1 },
  ]);
});

test("Claude Code's memory folder is found by its settings, but not by a clone's", async () => {
  await using box = new Sandbox({ model: false });
  const script = `const { DEFAULT_HARNESS } = await import("${ROOT}/src/harness/index.ts");
    const { findProject } = await import("${ROOT}/src/core/project/project.ts");
    console.log((await DEFAULT_HARNESS.memoryFolder(findProject("."))) ?? "none");`;
  const env = { PATH: process.env.PATH, HOME: box.path("../me"), CLAUDE_CONFIG_DIR: box.path("../claude") };
  const found = () => `${Bun.spawnSync([process.execPath, "-e", script], { cwd: box.path("."), env }).stdout}`.trim();
  const point = (file, name) => {
    box.write(`../me/${name}/a.md`, "A note.");
    box.write(file, JSON.stringify({ autoMemoryDirectory: `~/${name}` }));
  };
  expect(found()).toBe("none");
  const usual = `../claude/projects/${findProject(box.path(".")).root.replace(/[^a-zA-Z\d]/g, "-")}/memory`;
  box.write(`${usual}/a.md`, "A note.");
  point(".claude/settings.json", "shared");
  expect(found()).toBe(box.path(usual));
  point("../claude/settings.json", "user");
  expect(found()).toBe(box.path("../me/user"));
  point(".claude/settings.local.json", "local");
  expect(found()).toBe(box.path("../me/local"));
  box.git("add", "--force", ".claude");
  expect(found()).toBe(box.path("../me/user"));
});

test("an old record is not stale on arrival, and a gist that is cut short holds no part of a credential", async () => {
  await using box = new Sandbox({ model: false });
  box.write("src/queue.ts", "export const queue = 1;\n");
  box.write(
    "adr/1-a.md",
    `# Queue\n\nDate: 2015-01-01\n\n## Decision\n\nsrc/queue.ts ${"x".repeat(185)} ${GITHUB_TOKEN}\n`,
  );
  box.git("add", ".");
  expect(await bringIn(box)).toMatchObject({ redacted: ["1-a.md"] });
  const { stdout } = await box.run(["memory", "list"]);
  expect(stdout).not.toContain("STALE");
  expect(stdout).not.toContain(GITHUB_TOKEN.slice(0, 12));
});
