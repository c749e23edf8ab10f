// Whether a failure is new.
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { ADDS, BROKEN_SUM, CheckedProject, SUM, TRUSTED, testsOf, withChecks } from "../support/checked-project.ts";

const worktreesOf = (box) => box.git("worktree", "list").trim().split("\n").length;

test("the base runs on its own source with the project's packages and settings, once", async () => {
  await using box = new CheckedProject({
    ".gitignore": "node_modules\n.env",
    "lib/index.ts": SUM,
    "src/sum.ts": 'import "installed"; export { sum } from "lib"; if (!process.env.READY) throw 1;',
    "src/sum.test.ts": testsOf(ADDS, 'test("old", () => expect(1).toBe(2));'),
  });
  box.write(".env", "READY=1");
  box.write("node_modules/installed/index.js", "");
  symlinkSync("../lib", box.path("node_modules/lib"));
  box.write("lib/index.ts", BROKEN_SUM);
  const { code, checks } = await box.ask(["check", "--base", "main"]);
  expect([code, checks[0].base]).toMatchObject([
    1,
    {
      outcome: "failed",
      is_new: true,
      newly_failing: ["src/sum.test.ts > adds"],
      already_failing: ["src/sum.test.ts > old"],
      failing_otherwise: [],
    },
  ]);
  box.write("lib/index.ts", SUM);
  expect((await box.ask(["check", "--base", "main"])).checks[0].base).toMatchObject({ is_new: false, cached: true });
  expect((await box.run(["check", "--base", "main"])).stdout).toMatch(
    /no test newly fails\.\n {2}Already failing:\n.* old/,
  );
  expect([(await box.json(["ledger", "log"])).entries.length, worktreesOf(box)]).toEqual([3, 1]);
});

test("a check that passed there, one that cannot run there, and a base that is none", async () => {
  const config = '[checks.a]\nrun = "grep -q + src/sum.ts"\n[checks.b]\nrun = "grep -q x y"\ndir = "new"';
  await using box = new CheckedProject(withChecks('[checks.a]\nrun = "false"'), TRUSTED);
  box.write(".rutter/config.toml", config);
  box.write("src/sum.ts", BROKEN_SUM);
  mkdirSync(box.path("new"));
  const { stdout } = await box.run(["check", "--base", "main"]);
  expect(stdout).toMatch(/^a passed on the merge base with main .* is new\.\nb could not be run .* new, is missing/m);
  expect(await box.ask(["check", "--base", "mian"])).toMatchObject({ code: 2, error: { code: "bad_ref" } });
});

test.each(["TERM", "KILL"])("its worktree is gone after SIG%s", async (signal) => {
  const script = `test ! -f "$HOME/place" || exit 0; pwd > "$HOME/place"; kill -${signal} $RUTTER_PID`;
  await using box = new CheckedProject(
    { ...withChecks('[checks.a]\nrun = "RUTTER_PID=$PPID sh run.sh"'), "run.sh": script },
    TRUSTED,
  );
  box.write("run.sh", "false");
  await box.run(["check", "--base", "main"]);
  const place = readFileSync(`${box.env.HOME}/place`, "utf8").trim();
  expect(place).not.toStartWith(box.repo);
  if (signal === "KILL") await box.run(["check", "--base", "main"]);
  expect([existsSync(place), worktreesOf(box)]).toEqual([false, 1]);
});
