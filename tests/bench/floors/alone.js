// The least that a hook can do with no service: load the pipeline, parse the command, ask git meanwhile, read a row of
// each store and write one. It judges nothing.
const [state, command] = [`${process.cwd()}/.git/rutter`, (await Bun.stdin.json()).tool_input.command];
const status = Bun.spawn(["git", "--no-optional-locks", "status", "--porcelain=v2", "-z", "--untracked-files=all"]);
const [{ Database }, { parse }] = await Promise.all([import("bun:sqlite"), import("unbash")]);
if (process.argv[2] === "with-code") {
  const { COMPONENT_NAMES, decidersOf } = await import("../../../src/entry/registry/components.ts");
  await Promise.all([import("../../../src/entry/hook/alone.ts"), decidersOf(COMPONENT_NAMES)]);
  await Promise.all([import("../../../src/core/call/marking.ts"), import("../../../src/core/operation/worktrees.ts")]);
}
const { commands } = parse(command);
for (const name of ["memory", "ledger", "tasks", "sessions"]) {
  using db = new Database(`${state}/${name}.db`);
  db.query("SELECT 1 FROM sqlite_schema").get();
  if (name !== "sessions") continue;
  db.run("PRAGMA synchronous = OFF");
  db.query("REPLACE INTO mark VALUES ('', 'floor', ?, ?, 0)").run(commands.length, await status.stdout.text());
}
process.exit();
