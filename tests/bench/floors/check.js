// The least that a record of a run takes: git's look before it and after it, its look for files that were changed back,
// and one durable row. With `with-code` it also loads the command, and with `with-digest` it takes the files' digest too.
const git = (...args) => Bun.spawn(["git", "--no-optional-locks", ...args]).stdout.text();
const status = () => git("status", "--porcelain=v2", "-z", "--untracked-files=all");
const before = Promise.all([status(), git("ls-files", "-z", "--stage")]);
const { Database } = await import("bun:sqlite");
const level = process.argv[3];
if (level)
  await Promise.all([
    import("../../../src/entry/cli/main.ts"),
    import("../../../src/features/evidence/checks/commands.ts"),
  ]);
const db = new Database(process.argv[2]);
db.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS run (bytes)");
const [changed, index] = await before;
let sum = 0n;
if (level === "with-digest") {
  for (const entry of index.split("\0")) sum += Buffer.from(Bun.SHA256.hash(entry).buffer).readBigUInt64BE();
  for (const entry of changed.split("\0").slice(0, -1)) sum += BigInt(Bun.file(entry.split(" ").at(-1)).lastModified);
}
await Bun.spawn(["true"]).exited;
const after = await Promise.all([status(), git("diff-files", "-z", "--name-only")]);
db.query("INSERT INTO run VALUES (?)").run(`${after.join().length} ${sum}`);
db.close();
process.exit();
