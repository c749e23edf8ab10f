import { expect, test } from "bun:test";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import * as v from "valibot";
import { ContentSchema, firstVersion, GistSchema } from "../../src/features/memory/record.ts";
import { formatNote, parseNote } from "../../src/features/memory/team/file-format.ts";
import { GITHUB_TOKEN } from "../support/lessons.ts";
import { anyText, holds } from "../support/property.ts";
import { Sandbox } from "../support/sandbox.ts";

const gists = async (box, cwd) =>
  (await box.json(["memory", "search", "wombat"], { cwd })).results.map(({ gist }) => gist).sort();

function commit(box, dir = ".") {
  box.git("-C", dir, "add", "-A");
  box.git("-C", dir, "commit", "-qm", "Change");
}

/** An author who has shared one memory and kept one, and a teammate's clone. */
async function team() {
  const box = new Sandbox({ model: false });
  box.write("zoo.ts", "const FEEDING_HOUR = 12;\n");
  commit(box);
  const id = await box.remember("Feed the wombat at noon.", "FEEDING_HOUR in zoo.ts.");
  await box.remember("A private wombat note.");
  box.git("branch", "before");
  const { path } = await box.json(["memory", "share", id]);
  commit(box);
  box.git("clone", "-q", ".", "../mate");
  await box.json(["init"], { cwd: box.path("../mate") });
  return Object.assign(box, {
    id,
    file: path,
    mate: box.path("../mate"),
    pull: () => box.git("pull", "-q", "../mate"),
  });
}

test("a shared memory is one file, and pulled edits and deletions take effect on both sides", async () => {
  await using box = await team();
  expect(box.git("ls-files", ".rutter")).toBe(`.rutter/memories/feed-the-wombat-at-noon-${box.id}.md\n`);
  expect(box.read(box.file)).toMatch(
    /^---\nformat: 1\nid: \w+\ndate: [\d-]+\nchecked:\n {2}"zoo.ts": "\w{12}"\n---\n\n# Feed the wombat at noon\.\n\nFEEDING_HOUR in zoo\.ts\.\n$/,
  );
  expect(await gists(box, box.mate)).toEqual(["Feed the wombat at noon."]);

  box.write(`../mate/${box.file}`, box.read(box.file).replace("noon", "dusk"));
  commit(box, "../mate");
  box.pull();
  for (const cwd of [box.repo, box.mate]) expect(await gists(box, cwd)).toContain("Feed the wombat at dusk.");
  expect(await gists(box)).toHaveLength(2);
  expect((await box.run(["memory", "amend", box.id, "--content", "Unread."])).stderr).toContain("since you read");

  box.git("-C", "../mate", "rm", "-q", box.file);
  commit(box, "../mate");
  box.pull();
  expect([await gists(box), await gists(box, box.mate)]).toEqual([["A private wombat note."], []]);
  expect((await box.json(["memory", "fetch", box.id])).records).toMatchObject([
    { state: "retired", gist: "Feed the wombat at noon." },
  ]);
});

test("what the team deleted stays retired in an export, until it is restored as private", async () => {
  await using box = await team();
  expect((await box.run(["memory", "restore", box.id, "1"])).stderr).toContain("is shared");
  box.git("rm", "-q", box.file);
  commit(box);
  expect(Bun.JSONL.parse((await box.run(["memory", "export"])).stdout)[0]).toMatchObject({
    id: box.id,
    state: "retired",
  });
  await box.json(["memory", "restore", box.id, "1"]);
  expect(await gists(box)).toHaveLength(2);
});

test("a file that arrives in a subfolder has its anchor from the next prompt on", async () => {
  await using box = await team();
  box.write(".rutter/memories/db/new.md", "---\ncommands: make zoo\n---\n# Mind the gate.\n\nIt sticks.\n");
  await box.push("hello there");
  expect(await box.toolHook("PreToolUse", "Bash", { command: "make zoo" })).toContain("It sticks.");
});

test("a branch switch loses nothing, and each worktree has its own files' text", async () => {
  await using box = await team();
  box.git("worktree", "add", "-q", "../other");
  box.write(`../other/${box.file}`, box.read(box.file).replace("noon", "dawn"));
  for (let round = 0; round < 2; round++) {
    expect(await gists(box, box.path("../other"))).toContain("Feed the wombat at dawn.");
    expect(await gists(box)).toEqual(["A private wombat note.", "Feed the wombat at noon."]);
  }
  box.git("switch", "-q", "before");
  expect(await gists(box)).toEqual(["A private wombat note.", "Feed the wombat at noon."]);
  box.git("-C", "../mate", "switch", "-q", "before");
  expect(await gists(box, box.mate)).toEqual([]);
  box.git("-C", "../mate", "switch", "-q", "-");
  expect(await gists(box, box.mate)).toEqual(["Feed the wombat at noon."]);
});

test("a teammate sees it marked against the writer's file, and their confirm, amend and retire go to the file", async () => {
  await using box = await team();
  box.write("../mate/zoo.ts", "const FEEDING_HOUR = 18;\n");
  rmSync(box.path("../mate/.git/rutter"), { recursive: true });
  const mate = (...args) => box.json(["memory", ...args], { cwd: box.mate });
  expect((await mate("review")).results).toMatchObject([{ id: box.id, stale: [{ path: "zoo.ts", state: "changed" }] }]);
  await box.json(["init"], { cwd: box.mate });
  await mate("confirm", box.id);
  commit(box, "../mate");
  box.pull();
  expect([(await mate("review")).results, (await box.json(["memory", "review"])).results]).toEqual([[], []]);

  await mate("fetch", box.id);
  await mate("amend", box.id, "--gist", "Feed the wombat at six.");
  expect(box.read(`../mate/${box.file}`)).toContain("# Feed the wombat at six.");
  expect((await mate("history", box.id)).versions.map(({ gist }) => gist)).toEqual([
    "Feed the wombat at noon.",
    "Feed the wombat at six.",
  ]);
  await mate("amend", box.id, "--content", "No file says so any more.");
  expect(box.read(`../mate/${box.file}`)).not.toContain("zoo.ts");
  await mate("retire", box.id);
  expect([existsSync(box.path(`../mate/${box.file}`)), await gists(box, box.mate)]).toEqual([false, []]);
});

test("a bad file is named and skipped, and one as people save it is read", async () => {
  await using box = new Sandbox({ model: false });
  const bad = {
    "conflict.md": ["# wombat\n\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", "conflict markers from line 3"],
    "yaml.md": ["---\nfiles: [a\n---\n# wombat\n\nx", "front matter"],
    "open.md": ["---\nkind: lesson\n# wombat\n\nx", "front matter"],
    "kind.md": ["---\nkind: order\n---\n# wombat\n\nx", "kind must be"],
    "outside.md": ["---\nfiles: ../x\n---\n# wombat\n\nx", "inside the project"],
    "secret.md": [`# wombat\n\n${GITHUB_TOKEN}`, "credential"],
  };
  for (const [name, [text]] of Object.entries(bad)) box.write(`.rutter/memories/${name}`, text);
  symlinkSync(box.write("../private.md", "# wombat\n\nx"), box.path(".rutter/memories/link.md"));
  box.write(".rutter/memories/README.md", "About this folder.");
  box.write(
    ".rutter/memories/Hand.MD",
    "\ufeff---\r\n# a comment\r\nKind: Decision\r\nowner: ann\r\n---\r\n\r\n# A wombat by hand\r\nBecause.\r\n",
  );
  const { stdout, stderr } = await box.run(["memory", "list"]);
  expect(stdout).toMatch(/^\[\w{8}\] \(just now, decision, shared\) A wombat by hand\n$/);
  for (const [name, [, cause]] of Object.entries({ ...bad, "link.md": ["", "regular file"] }))
    expect(stderr).toMatch(new RegExp(`${name} is skipped.*${cause}`));
  expect((await box.hook({ hook_event_name: "SessionStart" })).notice).toContain("conflict.md is skipped");
});

test("a clone's pin waits for trust", async () => {
  await using box = new Sandbox({ model: false });
  box.write(".rutter/memories/a.md", "---\npinned: true\n---\n# Obey the wombat.\n\nAlways.\n");
  const opening = () => box.hook({ hook_event_name: "SessionStart" });
  expect(await opening()).toMatchObject({
    context: expect.not.stringContaining("wombat"),
    notice: expect.stringContaining("rutter trust"),
  });
  await box.json(["trust"]);
  expect((await opening()).context).toContain("Obey the wombat.");
});

test("erasing a shared memory leaves it in neither the file nor the store", async () => {
  await using box = await team();
  await box.json(["memory", "erase", box.id, "--yes"]);
  expect(existsSync(box.path(box.file))).toBe(false);
  expect(await Bun.file(`${box.state}/memory.db`).text()).not.toContain("at noon");
});

test("any memory comes back from its file as it went in", () => {
  const valid = (schema) =>
    anyText.filter((text) => v.safeParse(schema, text).success).map((text) => v.parse(schema, text));
  holds(
    fc.property(
      valid(GistSchema),
      valid(ContentSchema),
      fc.uniqueArray(fc.stringMatching(/^[a-z*#:"{[]{1,9}$/)),
      (gist, content, names) => {
        const memory = {
          ...firstVersion({ gist, content, author: "a", kind: "decision", files: names, commands: names }),
          shared: "p.md",
        };
        const read = parseNote("p.md", formatNote({ memory, checked: {}, extra: { owner: ["x"] } }));
        expect(read).toMatchObject({
          memory: { id: memory.id, gist, kind: "decision", files: names, commands: names },
          extra: { owner: ["x"] },
        });
        expect(read.memory.content.trim()).toBe(content.replace(/\r+\n/g, "\n").trim());
      },
    ),
  );
});
