import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { CorpusBox, pdfOf } from "../support/corpus.ts";

const GUIDE = "# Guide\n\nIntro.\n\n## Backups\n\nThe wombat job runs nightly.\nIt keeps ten copies.\n";
const TOKEN = ["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_");
const KEY = [
  "-----BEGIN RSA PRIVATE",
  "KEY-----\nMIIEowIBAAKCAQEAwombat7Zk3\nq8Jr1secondline\n-----END RSA PRIVATE KEY-----\n",
].join(" ");

test("a result quotes the file's lines, however the file was saved", async () => {
  await using box = await CorpusBox.with({
    "a.md": GUIDE,
    "B.MD": `\ufeff${GUIDE.replaceAll("\n", "\r\n")}`,
    ".github/ü b.md": GUIDE,
  });
  const results = (await box.find("wombat")).slice(0, 3);
  expect(results.map(({ file }) => file).sort()).toEqual(["docs/.github/ü b.md", "docs/B.MD", "docs/a.md"]);
  for (const result of results) {
    expect(result).toMatchObject({
      knowledge_base: "docs",
      start_line: 5,
      end_line: 8,
      heading: "Guide > Backups",
      stale: false,
    });
    expect(result.snippet).toBe("## Backups\n\nThe wombat job runs nightly.\nIt keeps ten copies.");
  }
});

test("HTML is found by what it shows, and a PDF cites its page", async () => {
  const page =
    "<html><head><title>Ops</title>\n<script>var numbat = 1</script></head><body>\n<h2>Caf&eacute;</h2>\n<p>The <b>wom</b>bat &amp; its job</p>\n</body></html>";
  await using box = await CorpusBox.with({
    "ops.html": page,
    "manual.pdf": pdfOf([["Welcome"], ["Valves", "Bleed the quokka valve monthly."]]),
    "scan.pdf": pdfOf([[]]),
    "broken.pdf": "%PDF-1.4 nothing more",
  });
  expect((await box.find("wombat"))[0]).toMatchObject({
    start_line: 3,
    end_line: 4,
    heading: "Café",
    text: "Café\nThe wombat & its job",
    snippet: page.split("\n").slice(2, 4).join("\n"),
  });
  expect(await box.holding("numbat")).toEqual([]);
  expect((await box.find("quokka valve"))[0]).toMatchObject({
    path: "manual.pdf",
    page: 2,
    snippet: "Valves\nBleed the quokka valve monthly.",
  });
  expect((await box.run(["knowledge", "search", "quokka"])).stdout).toContain("1. docs/manual.pdf page 2 [docs]");
  expect((await box.status()).skipped).toMatchObject({ no_text: 1, unreadable: 1 });
});

test("each skip is counted by its reason, and no secret or link is followed", async () => {
  await using box = new CorpusBox();
  const skipped = {
    "node_modules/x/a.md": "pruned",
    "dist/a.md": "pruned",
    "local.md": "gitignored",
    "drafts/a.md": "excluded_by_glob",
    ".env": "secret",
    "deploy/server.pem": "secret",
    "app.min.js": "denied_extension",
    "data.dat": "binary",
    "clone/a.md": "nested_repository",
  };
  box.writeAll({
    ...Object.fromEntries(Object.keys(skipped).map((path) => [path, "wombat"])),
    "kept.md": "wombat",
    "build/how.md": "wombat",
    ".env.example": "wombat",
    "clone/.git/HEAD": "",
    "nul.txt": "wombat\0",
    "latin.txt": Buffer.from("wombat café", "latin1"),
    "big.md": "wombat ".repeat(200),
    deploy_key: KEY,
  });
  box.write(".gitignore", "local.md\n");
  box.write(".gitattributes", "*.dat binary\n");
  box.git("add", "docs/build");
  symlinkSync(box.write("../outside/a.md", "wombat"), box.path("docs/link.md"));
  symlinkSync(box.path("../outside"), box.path("docs/folder"));
  Bun.spawnSync(["mkfifo", box.path("docs/pipe.md")]);
  const status = await box.add("docs", "docs", "--exclude", "drafts/", "--max-file-bytes", "1000");
  expect(await box.holding("wombat")).toEqual([".env.example", "build/how.md", "kept.md"]);
  expect(status.skipped).toEqual({
    pruned: 2,
    nested_repository: 1,
    gitignored: 1,
    in_another_base: 0,
    untracked: 0,
    symlink: 2,
    secret: 3,
    excluded_by_glob: 1,
    denied_extension: 1,
    over_size_cap: 1,
    binary: 2,
    decode_error: 1,
    no_text: 0,
    unreadable: 1,
  });
});

test("a credential inside a document is blacked out, and is nowhere in the index", async () => {
  await using box = await CorpusBox.with({
    "a.md": `# Deploy\n\nThe wombat token is ${TOKEN} today.\n${KEY}Last line.`,
  });
  const [result] = await box.find("wombat token");
  expect(result).toMatchObject({ redacted: true, start_line: 1, end_line: 8 });
  expect(result.snippet).toContain(`The wombat token is ${"█".repeat(40)} today.`);
  for await (const path of new Bun.Glob("**").scan({ cwd: box.state, absolute: true })) {
    expect((await Bun.file(path).text()).toLowerCase()).not.toMatch(/a1b2c3d4|secondline/);
  }
});

test.each([
  [
    ["--include", "*.md"],
    ["a.md", "api/deep/d.md", "api/c.MD"],
  ],
  [["--include", "/*.md"], ["a.md"]],
  [["--include", "./api/*.md"], ["api/c.MD"]],
  [["--include", "api/**", "--exclude", "deep"], ["api/c.MD"]],
  [["--include", "*.{txt,rst}"], ["b.txt"]],
  [
    ["--exclude", "*.md", "--exclude", "!d.md"],
    ["api/deep/d.md", "b.txt"],
  ],
])("globs %p are read as in .gitignore", async (flags, expected) => {
  const files = Object.fromEntries(["a.md", "b.txt", "api/c.MD", "api/deep/d.md"].map((path) => [path, "wombat"]));
  await using box = await CorpusBox.with(files, { flags, model: false });
  expect(await box.holding("wombat")).toEqual(expected.sort());
});

test("the git modes choose among tracked, new and ignored files", async () => {
  await using box = new CorpusBox({ model: false });
  box.writeAll({
    "tracked.md": "wombat",
    "new/new.md": "wombat",
    "ignored.md": "wombat",
    "vendor/deep/v.md": "wombat",
  });
  box.write(".gitignore", "ignored.md\nvendor/\n");
  box.write(".gitattributes", "* -text\n");
  box.git("add", "docs/tracked.md");
  const held = (name) => box.holding("wombat", { flags: ["--knowledge-base", name] });
  for (const mode of ["tracked", "all", "off"]) await box.add(mode, "docs", "--git-mode", mode);
  expect(await held("tracked")).toEqual(["tracked.md"]);
  expect(await held("all")).toEqual(["new/new.md", "tracked.md"]);
  expect(await held("off")).toEqual(["ignored.md", "new/new.md", "tracked.md", "vendor/deep/v.md"]);
  expect(await box.add("vendor", "docs/vendor/deep")).toMatchObject({ git_mode_effective: "off", files_indexed: 1 });
  expect(await box.add("project", ".", "--include", "*.md")).toMatchObject({
    git_mode_effective: "all",
    files_indexed: 2,
  });
  box.git("add", "docs/new");
  expect(await held("tracked")).toEqual(["new/new.md", "tracked.md"]);
  expect((await box.find("wombat", { flags: ["--limit", "50"] })).length).toBe(4);
});

test("a document says when the source that it describes has changed", async () => {
  await using box = new CorpusBox({ model: false });
  box.write("src/a.ts", "one\ntwo\n");
  const blob = box.git("hash-object", "src/a.ts").trim();
  const about = (tool, path, id) =>
    `---\n${tool}-source: ${path}\n${tool}-source-blob: "${id}"\n---\n# Notes\nwombat\n`;
  box.writeAll({
    "a.md": about("rutter", "src/a.ts", blob.slice(0, 10)),
    "b.md": about("zikaron", "src/a.ts", blob),
    "c.md": about("rutter", "../x", blob),
  });
  await box.add("docs", "docs");
  const states = async () => (await box.find("wombat")).map(({ source }) => source.state).sort();
  expect(await states()).toEqual(["fresh", "fresh", "unverifiable"]);
  box.write("src/a.ts", "one\r\ntwo\r\n");
  expect(await states()).toEqual(["fresh", "fresh", "unverifiable"]);
  box.write("src/a.ts", "one\nTWO\n");
  expect(await states()).toEqual(["changed", "changed", "unverifiable"]);
  expect((await box.run(["knowledge", "search", "wombat"])).stdout).toContain(
    "describes src/a.ts, which HAS CHANGED since",
  );
  Bun.spawnSync(["rm", box.path("src/a.ts")]);
  expect(await states()).toEqual(["missing", "missing", "unverifiable"]);
});

test("what git ignores stays out under an allow-list, and when git fails", async () => {
  await using box = new CorpusBox({ model: false });
  box.writeAll({ "a.md": "wombat", "private.txt": "wombat", ".gitignore": "*\n!*.md\n" }, ".");
  await box.add("docs", ".");
  expect(await box.holding("wombat")).toEqual(["a.md"]);
  box.write(".git/index", "junk");
  expect(await box.json(["knowledge", "search", "wombat"])).toMatchObject({
    results: [],
    knowledge_bases: [{ state: "error" }],
  });
});

test("a new file is found deep in a folder that held only ignored ones", async () => {
  await using box = await CorpusBox.with({ ".gitignore": "*.log\n", "a/b/x.log": "" });
  for (let round = 0; round < 2; round++) expect(await box.holding("okapi")).toEqual([]);
  box.write("docs/a/b/n.md", "okapi");
  expect(await box.holding("okapi")).toEqual(["a/b/n.md"]);
});
