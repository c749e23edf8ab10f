import { expect, test } from "bun:test";
import { CorpusBox } from "../support/corpus.ts";

const FILES = {
  "docs/a.md": "# Zoo\n\nThe wombat digs.",
  "docs/drafts/b.md": "A wombat draft.",
  "src/c.py": "wombat = 1",
};

async function installed(options = {}) {
  const box = new CorpusBox({ model: false, ...options });
  for (const [path, text] of Object.entries(FILES)) box.write(path, text);
  await box.json(["install"]);
  return box;
}

const namesIn = async (box, options) =>
  (await box.json(["knowledge", "list"], options)).knowledge_bases.map(({ name }) => name);

async function found(box, ...flags) {
  await box.json(["knowledge", "refresh", "--wait"]);
  return (await box.find("wombat", { flags })).map(({ knowledge_base, file }) => `${knowledge_base} ${file}`).sort();
}

test("an install makes the project searchable, and what a person does to that base outlasts the next install", async () => {
  await using box = await installed();
  expect(await found(box)).toEqual(["project docs/a.md", "project docs/drafts/b.md", "project src/c.py"]);
  expect((await box.hook({ hook_event_name: "SessionStart", source: "startup" })).context).toContain("project (");

  await box.json(["knowledge", "edit", "project", "--exclude", "docs/"]);
  await box.json(["knowledge", "rename", "project", "code"]);
  await box.json(["install"]);
  expect(await found(box)).toEqual(["code src/c.py"]);

  await box.json(["knowledge", "remove", "code", "--yes"]);
  await box.json(["install"]);
  expect(await namesIn(box)).toEqual([]);
});

test("it leaves a folder, with what is excluded there, to a person's own base, and takes it back afterwards", async () => {
  await using box = await installed();
  await found(box);
  await box.add("docs", "docs", "--exclude", "drafts/");
  expect(await found(box)).toEqual(["docs docs/a.md", "project src/c.py"]);
  expect(await found(box, "--knowledge-base", "project")).toEqual(["docs docs/a.md", "project src/c.py"]);
  expect((await box.status("project")).skipped_examples.in_another_base).toEqual(["docs/"]);

  await box.json(["knowledge", "edit", "docs", "--path", ".", "--include", "*.py"]);
  expect(await found(box)).toEqual(["docs src/c.py", "project docs/a.md", "project docs/drafts/b.md"]);
  await box.json(["knowledge", "remove", "docs", "--yes"]);
  expect(await found(box)).toEqual(["project docs/a.md", "project docs/drafts/b.md", "project src/c.py"]);
});

test("a person's base takes its name, or with the whole project its place", async () => {
  await using box = await installed();
  box.write(".rutter/config.toml", '[knowledge.project]\npath = "docs"\n');
  expect(await found(box)).toEqual(["project docs/a.md", "project docs/drafts/b.md", "project-files src/c.py"]);
  box.write(".rutter/config.toml", "");
  await box.add("project", ".", "--exclude", "src/");
  await box.json(["install"]);
  expect(await namesIn(box)).toEqual(["project"]);
  expect(await found(box)).toEqual(["project docs/a.md", "project docs/drafts/b.md"]);
});

test("a home folder is not indexed even as a repository, nor is a folder that shows no sign of a project", async () => {
  await using box = await installed({ git: false });
  expect(await namesIn(box)).toEqual([]);
  box.write("package.json", "{}");
  await box.json(["install"]);
  expect(await namesIn(box)).toEqual(["project"]);

  box.git("init", "--quiet", box.home);
  await box.json(["install"], { cwd: box.home });
  expect(await namesIn(box, { cwd: box.home })).toEqual([]);
});
