// Replays the test runs in real transcripts through the hooks, each in a copy of its project, and counts those that become
// evidence. The commands are strings in payloads, and none is ever run.
import { Database } from "bun:sqlite";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { toolCall } from "../support/guarded-project.ts";
import { Sandbox } from "../support/sandbox.ts";
import { shellCallsIn } from "./transcripts.ts";

// The labels come from patterns of their own, and from nothing in Rutter.
const FLAGS = String.raw`(?: +(?:-v|-race|-count[= ]1|-timeout[= ]\w+|--silent|--run|--timeout[= ]\d+|-q))*`;
const WHOLE = new RegExp(
  String.raw`(?:^|[;&\n] *)(?:rtk (?:test )?)?(?:go test${FLAGS} \./\.\.\.|(?:npm|pnpm|yarn|bun|mise|make|just)(?: run)? test(?::ci)?|(?:npx|bunx) (?:vitest run|jest)|pytest|cargo test)${FLAGS} *(?:$|[;&|>\n]|2>)`,
);
const FAILED = /^(?:FAIL\b|--- FAIL|panic:)|^\[test\S*\] ERROR|^error: script "test/m;
const FAILED_AT_END = /\b[1-9]\d* (?:fail|failed|failing)\b|^\s*[1-9]\d* errors?$/m;
const PASSED = /^ok\s|\b[1-9]\d* (?:pass|passed|passing)\b|^\s*0 fail$/m;

/** Where the command ends with its tests and hides nothing, its exit code says. Otherwise a runner's words do. */
function labelOf({ command, exitCode, output }) {
  if (exitCode === undefined) return undefined;
  const isSaidToFail = FAILED.test(output) || FAILED_AT_END.test(output.split("\n").slice(-12).join("\n"));
  if (exitCode !== 0 || /[|;\n]|rtk /.test(command))
    return isSaidToFail ? "failing" : exitCode === 0 && PASSED.test(output) ? "passing" : undefined;
  return PASSED.test(output) ? "passing" : undefined;
}

/** Whether a run of tests was recorded as passed: as one of the project's checks, or as a whole run that verifies files. */
async function replay(box, { command, cwd, root, output, exitCode }) {
  const here = (text) => text.replaceAll(root, box.repo);
  const call = toolCall(here(cwd ?? root), "Bash", { command: here(command) }, { tool_use_id: crypto.randomUUID() });
  const ending =
    exitCode === 0
      ? { hook_event_name: "PostToolUse", tool_response: { stdout: output, stderr: "" } }
      : { hook_event_name: "PostToolUseFailure", error: `Exit code ${exitCode}\n${output}` };
  const options = { args: ["--components", "evidence"], env: { CLAUDE_PROJECT_DIR: box.repo } };
  const [[last]] = box.sql("SELECT coalesce(max(seq), 0) FROM entry");
  for (const payload of [call, { ...call, ...ending }]) await box.hook(payload, options);
  const runs = box
    .sql(`SELECT facts, body FROM entry JOIN entry_text USING (seq) WHERE kind = 'run' AND seq > ${last}`)
    .map(([facts, body]) => ({ ...JSON.parse(facts), ...JSON.parse(body) }));
  const passed = runs.filter(({ outcome, tests }) => outcome === "passed" && tests);
  const counts = passed.some(({ check }) => check)
    ? "check"
    : passed.some(({ verifies }) => verifies)
      ? "own"
      : undefined;
  return { counts, why: runs.map(({ outcome, reason }) => reason ?? outcome).join(" ") || "not recorded" };
}

/** `folder` has one folder for each project, as `unpack-transcripts` leaves it. `RUTTER_MISSES=1` lists the runs that were not counted. */
export async function replayBench(folder, only) {
  const rows = [];
  for (const project of only?.split(",") ?? readdirSync(folder)) {
    await using box = new Sandbox({ model: false });
    box.sql = (sql) => {
      using db = new Database(join(box.state, "ledger.db"));
      db.run("PRAGMA busy_timeout = 10000");
      return db.query(sql).values();
    };
    cpSync(join(folder, project, "repo"), box.repo, { recursive: true, verbatimSymlinks: true });
    box.git("add", "--all");
    box.git("commit", "--quiet", "--no-verify", "--message", "Add files");
    await box.json(["check", "--", "true"]);
    await Bun.sleep(1100);
    const row = { project, passing: 0, "as a check": 0, "as a whole run": 0, failing: 0, "failing, counted": 0 };
    for (const call of shellCallsIn(join(folder, project)).filter(({ command }) => WHOLE.test(command))) {
      const label = labelOf(call);
      if (!label) continue;
      const { counts, why } = await replay(box, call);
      row[label]++;
      if (counts)
        row[label === "failing" ? "failing, counted" : counts === "check" ? "as a check" : "as a whole run"]++;
      if (process.env.RUTTER_MISSES && (label === "failing") === Boolean(counts))
        console.log(
          `${project} ${label}: ${JSON.stringify(call.command.replaceAll(call.root, ".").slice(0, 120))} ${why}`,
        );
    }
    rows.push({ ...row, share: `${((100 * (row["as a check"] + row["as a whole run"])) / row.passing).toFixed(0)}%` });
  }
  console.table(rows);
}
