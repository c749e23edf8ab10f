// A worktree, however it is kept current, must say what git says.
import { expect, test } from "bun:test";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { findProject } from "../../src/core/project/project.ts";
import { differencesSince, markOf } from "../../src/core/worktree/mark.ts";
import { openWatcher } from "../../src/core/worktree/open-watcher.ts";
import { Originals } from "../../src/core/worktree/originals.ts";
import { RecursiveWatcher } from "../../src/core/worktree/recursive-watcher.ts";
import { Tree } from "../../src/core/worktree/tree.ts";
import { Worktree } from "../../src/core/worktree/worktree.ts";
import { holds } from "../support/property.ts";
import { Sandbox, until } from "../support/sandbox.ts";

const WHOLE = { on: [], ignore: [] };

/** The watcher for macOS runs here on Bun's own recursive watch, and is given all the time that it wants. */
async function patientRecursiveWatcher(root, markers) {
  const watcher = new RecursiveWatcher(root, markers);
  return { add: (folder) => watcher.add(folder), changes: () => watcher.changes(60_000), close: () => watcher.close() };
}

const KINDS = [
  ["git alone", undefined],
  ["this system's watcher", openWatcher],
  ["a recursive watcher", patientRecursiveWatcher],
];

function repository(files = {}) {
  const box = new Sandbox({ model: false });
  mkdirSync(box.state);
  for (const [path, text] of Object.entries(files)) box.write(path, text);
  box.git("add", "-A");
  box.git("commit", "-qm", "Files", "--allow-empty");
  return box;
}

/** It notes each call of git. */
function open(box, watcher) {
  const worktree = new Worktree(findProject(box.repo), watcher);
  const calls = [];
  const run = worktree.git;
  worktree.git = worktree.ids.run = (args, input) => calls.push([args[0], input]) && run(args, input);
  return Object.assign(worktree, { calls, [Symbol.dispose]: () => worktree.close() });
}

/** Git's own files are trusted only once they are too old to be written again in the same tick. */
const settled = async (worktree) => {
  await until(async () => {
    worktree.calls.length = 0;
    await worktree.current();
    return worktree.calls.length === 0;
  }, "the watcher answers alone");
};

/** What git would commit, given everything. */
function byGit(box) {
  const env = { ...box.env, GIT_INDEX_FILE: `${box.base}/index` };
  copyFileSync(box.path(".git/index"), env.GIT_INDEX_FILE);
  utimesSync(env.GIT_INDEX_FILE, 1, 1);
  const script = "git add -A 2>/dev/null; git ls-files -z --stage";
  const entries = Bun.spawnSync(["sh", "-c", script], { cwd: box.repo, env })
    .stdout.toString()
    .split("\0")
    .filter(Boolean);
  return new Map(entries.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.slice(0, 47)]));
}

const byTree = (tree) => new Map(tree.paths().map((path) => [path, tree.at(path)]));

const sorted = (map) => [...map].sort(([a], [b]) => (a < b ? -1 : 1));

const path = fc.constantFrom(
  "a",
  "b.log",
  "d",
  "d/a",
  "d/b.log",
  "d/e/a",
  "out/a",
  "out/keep",
  "m/n/a",
  "é [x]/:a",
  "d/.gitignore",
);
const folder = fc.constantFrom("d", "d/e", "out", "m", "m/n");
const step = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(fc.constant("write"), path, fc.constantFrom("a\n", "two\n", "*.log\n")) },
  fc.tuple(fc.constantFrom("remove", "chmod", "link"), path),
  fc.tuple(fc.constant("remove"), folder),
  fc.tuple(fc.constant("move"), path, path),
  fc.tuple(fc.constant("move"), folder, folder),
  fc.tuple(fc.constant("folder"), folder),
  fc.tuple(
    fc.constant("write"),
    fc.constantFrom(".gitignore", ".git/info/exclude"),
    fc.constantFrom("", "*.log\n", "out/\n", "out/*\n!out/keep\n", "e\n", "n/\na\n"),
  ),
  {
    weight: 3,
    arbitrary: fc
      .constantFrom(
        "add -A",
        "add -f out",
        "commit -qam Work",
        "stash -q -u",
        "stash pop -q",
        "checkout -q -B other HEAD~",
        "checkout -q -",
        "checkout -q -- .",
        "reset -q --soft HEAD~",
        "rm -q --cached a",
        "clean -qfd",
      )
      .map((line) => ["git", line]),
  },
);

function take(box, [verb, first, second]) {
  const at = box.path(first);
  const clear = (target) => {
    for (let above = dirname(target); above !== box.repo; above = dirname(above))
      if (existsSync(dirname(above)) && !lstatIfThere(above)?.isDirectory()) rmSync(above, { force: true });
    mkdirSync(dirname(target), { recursive: true });
  };
  try {
    if (verb === "git") box.git(...first.split(" "));
    else if (verb === "remove") rmSync(at, { recursive: true, force: true });
    else if (verb === "chmod") chmodSync(at, statSync(at).mode ^ 0o100);
    else if (verb === "folder") mkdirSync(at, { recursive: true });
    else {
      clear(verb === "move" ? box.path(second) : at);
      if (verb === "move") renameSync(at, box.path(second));
      else if (verb === "link") symlinkSync("nowhere", at);
      else writeFileSync(at, second);
    }
  } catch {
    // Not every step can be taken in every state.
  }
}

function lstatIfThere(path) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

test.each(KINDS)("with %s, the files and what changed since a mark are git's", async (_, watcher) => {
  await using box = repository({ a: "a\n", "d/a": "a\n", "out/a": "a\n" });
  using worktree = open(box, watcher);
  const digests = new Map();
  let before = byGit(box);
  await holds(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
      const mark = JSON.parse(JSON.stringify(await markOf(worktree.project, await worktree.current(), [], [WHOLE])));
      const texts = new Map(
        [...before].flatMap(([path, version]) => (version.startsWith("100") ? [[path, box.read(path)]] : [])),
      );
      for (const one of steps) take(box, one);
      const [tree, now] = [await Tree.of(worktree), byGit(box)];
      expect(sorted(byTree(tree))).toEqual(sorted(now));
      const local = (own) => sorted(own.localFiles(WHOLE)).map(([path, { signature }]) => [path, signature]);
      if (watcher) expect(local(tree)).toEqual(local(await Tree.of(new Worktree(worktree.project))));
      const [content, digest] = [JSON.stringify(sorted(now)), tree.digest(WHOLE)];
      expect([digests.getOrInsert(content, digest), digests.getOrInsert(digest, content)]).toEqual([digest, content]);

      const differences = await differencesSince(mark, worktree, await worktree.current());
      // A file that git begins or ceases to ignore has not changed for that, nor a copied one for its mode.
      const isPlain = (path) => texts.has(path) && (now.get(path)?.startsWith("100") || !lstatIfThere(box.path(path)));
      const changed = [...before.keys()].filter(
        (path) => isPlain(path) && before.get(path).slice(7) !== now.get(path)?.slice(7),
      );
      const added = [...now.keys()].filter((path) => !before.has(path));
      const found = differences.map(({ path }) => path);
      expect(found).toEqual(expect.arrayContaining([...changed, ...added]));
      expect(found.filter((path) => isPlain(path) && before.get(path) === now.get(path))).toEqual([]);
      using originals = new Originals(worktree.project);
      for (const change of originals.changesOf(differences))
        if (texts.has(change.path))
          expect([change.path, readFileSync(change.original(), "utf8")]).toEqual([change.path, texts.get(change.path)]);
      before = now;
      if (watcher && steps.some(([verb, path]) => verb === "git" || path.startsWith(".git/"))) await settled(worktree);
    }),
    Number(process.env.ROUNDS ?? 60),
  );
});

test.each(KINDS.slice(1))("with %s, an edit, a new folder and a build need no `git status`", async (_, watcher) => {
  await using box = repository({ "src/a": "a\n", ".gitignore": "dist/\n" });
  using worktree = open(box, watcher);
  await settled(worktree);
  for (const path of ["src/a", "new/deep/b", "dist/c"]) box.write(path, "changed\n");
  expect((await Tree.of(worktree)).snapshot.dirty).toContainAllKeys(["src/a", "new/deep/b"]);
  expect(worktree.calls.map(([verb]) => verb)).not.toContain("status");
});

test.skipIf(process.platform !== "linux")("when the kernel's queue overflows, git is asked", async () => {
  await using box = repository({ a: "a\n", b: "b\n", late: "one\n" });
  using worktree = open(box, openWatcher);
  await settled(worktree);
  const room = Number(readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
  // Events that repeat are merged, so two files take turns. Nothing reads the queue meanwhile.
  for (let count = 0; count <= room; count++) utimesSync(box.path(count % 2 ? "a" : "b"), 1, 1);
  box.write("late", "two\n");
  box.write("unseen/new", "new\n");
  expect((await Tree.of(worktree)).snapshot.dirty).toContainAllKeys(["late", "unseen/new"]);
  await settled(worktree);
  box.write("unseen/more", "new\n");
  expect((await Tree.of(worktree)).has("unseen/more")).toBe(true);
});

test.each(KINDS)("with %s, a file that was changed and changed back is known", async (_, watcher) => {
  await using box = repository({ clean: "one\n", stashed: "one\n", quiet: "one\n" });
  for (const name of ["stashed", "loose"]) box.write(name, "two\n");
  using worktree = open(box, watcher);
  const before = await Tree.of(worktree);
  const began = Date.now();
  await until(() => statSync(box.write(`${box.base}/clock`, "")).ctimeMs > began + 1, "the clock has moved");
  const { atime, mtime } = statSync(box.path("clean"));
  for (const text of ["two\n", "one\n"]) box.write("clean", text);
  utimesSync(box.path("clean"), atime, mtime);
  for (const args of [["stash", "-u"], ["stash", "pop"], ["status"]]) box.git(...args);
  const after = await Tree.of(worktree);
  expect(after.digest(WHOLE)).toBe(before.digest(WHOLE));
  expect(await after.writtenSince(began, WHOLE)).toEqual(["clean", "loose", "stashed"]);
});

test("an untracked file is hashed once, whichever process asks, until it changes", async () => {
  await using box = repository();
  const hashed = async () => {
    using worktree = open(box);
    await Tree.of(worktree);
    return worktree.calls.flatMap(([verb, input]) => (verb === "hash-object" ? input.trim().split("\n") : []));
  };
  for (const name of ["kept", "edited"]) box.write(name, "one");
  await until(async () => (await hashed()).length === 0, "neither is hashed again");
  const { atime, mtime } = statSync(box.path("edited"));
  box.write("edited", "two");
  utimesSync(box.path("edited"), atime, mtime);
  expect(await hashed()).toEqual(['"edited"']);
});

test.each(KINDS)(
  "with %s, a file that git is told to pass over still counts, and another repository's do not",
  async (_, watcher) => {
    await using box = repository({ hidden: "one" });
    box.git("update-index", "--assume-unchanged", "hidden");
    using worktree = open(box, watcher);
    await worktree.current();
    box.write("hidden", "two");
    box.git("init", "-q", "clone");
    box.write("clone/theirs", "x");
    expect((await Tree.of(worktree)).snapshot.dirty).toContainAllKeys(["hidden"]);
    rmSync(box.path("clone/.git"), { recursive: true });
    expect((await Tree.of(worktree)).snapshot.dirty).toContainAllKeys(["hidden", "clone/theirs"]);
  },
);

test.each(KINDS)(
  "with %s, a mark holds over hundreds of untracked files, and for another process",
  async (_, watcher) => {
    await using box = repository({ a: "one" });
    const names = Array.from({ length: 600 }, (_, at) => `data/${at}`);
    for (const name of names) box.write(name, "one");
    using worktree = open(box, watcher);
    const mark = await markOf(worktree.project, await worktree.current(), [], [WHOLE]);
    expect(JSON.stringify(mark).length).toBeLessThan(200);
    using other = open(box);
    for (const edited of [names.slice(0, 2), names.slice(0, 300)]) {
      for (const name of edited) box.write(name, "two");
      for (const one of [worktree, other])
        expect((await differencesSince(mark, one, await one.current())).map(({ path }) => path)).toEqual(
          edited.toSorted(),
        );
    }
  },
);
