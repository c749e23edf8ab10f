// The least that a record of a run takes: git's look before it and after it, its look for files that were changed back,
// and one durable row. It reads none of their output.
const git = (...args) => Bun.spawn(["git", "--no-optional-locks", ...args]).stdout.text();
const status = () => git("status", "--porcelain=v2", "-z", "--untracked-files=all");
const before = Promise.all([status(), git("ls-files", "-z", "--stage")]);
const { Database } = await import("bun:sqlite");
if (process.argv[3] === "with-code")
  await Promise.all([
    import("../../../src/entry/cli/main.ts"),
    import("../../../src/features/evidence/checks/commands.ts"),
  ]);
const db = new Database(process.argv[2]);
db.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS run (bytes)");
await before;
await Bun.spawn(["true"]).exited;
const after = await Promise.all([status(), git("diff-files", "-z", "--name-only")]);
db.query("INSERT INTO run VALUES (?)").run(after.join().length);
db.close();
process.exit();
