// Times every hook event, command and tool with every component on.

import { Database } from "bun:sqlite";
import { appendFileSync } from "node:fs";
import { isTool } from "../../src/core/operation/operation.ts";
import { flagsOf } from "../../src/entry/cli/flags.ts";
import { argsOf, COMMANDS, hookCalls } from "../support/calls.ts";
import { BINARY, idsIn } from "../support/sandbox.ts";
import { standingTokens } from "../support/tokens.ts";
import { ALL } from "../support/whole-project.ts";
import { msOf } from "./projects.ts";
import { median } from "./timing.ts";
import { projectOf } from "./whole-projects.ts";
import { INSTALLED, printRatios } from "./whole-ratios.ts";

const FILE = "src/m1/f1.ts";

/** They serve until stopped, use no project, or need what only a refusal or a consolidator leaves. */
const UNTIMED = [
  "mcp_serve",
  "knowledge_show",
  "dashboard",
  "demo",
  "guard_approve",
  "memory_undo",
  "undo_show",
  "undo_restore",
];

/** What an agent and a person do all day. `call` gives the text that comes back. */
async function everyday(call, box, tag, prompt) {
  const [id] = idsIn(
    await call("memory_remember", { gist: `${tag}: ${prompt.slice(0, 80)}`, content: prompt, files: [FILE] }),
  );
  await call("memory_search", { query: prompt });
  await call("memory_fetch", { ids: [id] });
  await call("memory_amend", { id, content: `${prompt} More.` });
  for (const name of ["memory_history", "memory_confirm", "memory_pin", "rules_from-memory"]) await call(name, { id });
  await call("memory_show", { id });
  await call("memory_restore", { id, version: 1 });
  await call("memory_fetch", { ids: [id] });
  await call("memory_retire", { id });
  await call("memory_why", { text: prompt });
  await call("knowledge_search", { query: prompt });
  await call("knowledge_add", { name: tag, path: "src/m2", description: "Code" });
  await call("knowledge_edit", { name: tag, description: "More code" });
  await call("knowledge_rename", { name: tag, new_name: `${tag}x` });
  await call("knowledge_remove", { name: `${tag}x`, confirm: true });
  await call("knowledge_refresh", { name: "docs" });
  await call("guard_explain", { command: "git push --force" });
  await call("session_start");
  await call("claim_validate", { intent: "Change it", scope_path: ["src"], falsifiers: ["values"] });
  await call("claim_lock", { intent: "Change it", scope_path: ["src"], falsifiers: ["values"] });
  appendFileSync(box.path(FILE), `// ${tag}\n`);
  await call("check", { command: ["true"] });
  await call("ledger_show", { entry: 1 });
  await call("preflight", { scope_path: [FILE] });
  for (const name of [
    "check_run",
    "check_status",
    "claim_show",
    "claim_settle",
    "report",
    "scan",
    "rules_check",
    "session_end",
  ])
    await call(name);
  await call("rules_gate", { message_file: box.write("../message", "fix: it\n") });
  const event = {
    schema_version: "rutter.event/v1",
    event_id: tag,
    run_id: "r",
    ts: new Date(),
    step_index: 0,
    actor: "agent",
    kind: "tool_call",
    tool: { name: "Read" },
  };
  for (const name of ["event_validate", "event_record", "policy_check"])
    await call(name, { file: box.write("../event.json", JSON.stringify(event)) });
  await call("task_create", { id: tag, scope: [`new/${tag}/`] });
  await call("task_edit", { id: tag, note: "A note" });
  for (const name of ["task_show", "task_claim", "task_heartbeat", "task_release", "task_claim"])
    await call(name, { id: tag });
  await call("control_message", { task: tag, text: "Hello" });
  await call("control_inbox");
  await call("task_complete", { id: tag, in_place: true });
  await call("task_create", { id: `${tag}x` });
  await call("task_cancel", { id: `${tag}x` });
  await call("loop_start", { checks: ["values"] });
  await call("loop_stop");
  await call("mcp_config", { host: "vscode" });
  await call("completions", { shell: "bash" });
}

/** What takes a worktree, or reads a whole store. */
async function occasional(call, box, tag) {
  const [id] = idsIn(await call("memory_remember", { gist: `A passing note, ${tag}`, content: "Soon erased." }));
  await call("memory_share", { id });
  await call("memory_erase", { id, confirm: true });
  await call("memory_export", { file: box.path(`../${tag}.jsonl`) });
  await call("memory_import", { file: box.write("../one.jsonl", JSON.stringify({ gist: tag, content: "Imported." })) });
  await call("ledger_erase", { text: "nowhere to be found", yes: true });
  await call("bundle_create", { output_dir: box.path(`../${tag}`) });
  for (const name of ["bundle_inspect", "bundle_import"]) await call(name, { dir: box.path(`../${tag}`) });
  await call("bundle_diff", { old: box.path(`../${tag}`), new: box.path(`../${tag}`) });
  await call("task_create", { id: tag, scope: [`made/${tag}.txt`] });
  await call("task_claim", { id: tag, worktree: true }, "task_claim --worktree");
  const { workspace } = await box.json(["task", "show", tag]);
  box.git("-C", workspace, "add", box.write(`${workspace}/made/${tag}.txt`, "Work\n"));
  box.git("-C", workspace, "commit", "--quiet", "--message", "feat: work");
  await call("task_complete", { id: tag }, "task_complete, in a worktree");
  await call("task_reopen", { id: tag, reason: "Once more" });
  const enqueue = async () => {
    await call("task_claim", { id: tag, worktree: true }, "task_claim --worktree, again");
    await call("task_complete", { id: tag }, "task_complete, in a worktree");
    return Number(/\b\d+\b/.exec(await call("task_integrate_enqueue", { id: tag }))[0]);
  };
  const item = await enqueue();
  await call("task_integrate_claim");
  await call("task_integrate_fail", { item, error: "Not yet" });
  await enqueue();
  await call("task_integrate_run");
  await call("task_integrate_pass", { item: item + 1, evidence: "Seen" });
  await call("undo_drop", { all: true });
  for (const name of ["check_init", "trust", "uninstall"]) await call(name, { print_only: true });
  for (const name of [
    "install",
    "init",
    "rules_init",
    "ledger_verify",
    "backup",
    "doctor",
    "service_stop",
    "service_start",
  ])
    await call(name);
}

/** Last, since a restore leaves every memory to be embedded again. */
async function rarely(call) {
  await call("doctor", { fix: true }, "doctor --fix");
  await call("restore", { yes: true });
}

/** Times by job, such as `hook prompt`, `cli memory_search` and `mcp memory_search`. */
export async function timesIn(box, prompts) {
  const times = {};
  const note = (job, ms) => (times[job] = [...(times[job] ?? []), ms]);
  await box.json(["service", "start"]);
  await box.search("warm up");
  await using mcp = await box.mcp({ args: [...ALL, "--allow-execute"] });
  const callerOver =
    (way) =>
    async (name, input = {}, job = name) => {
      const asTool = way === "mcp" && isTool(COMMANDS.get(name));
      const startedAt = performance.now();
      const {
        text,
        stdout,
        stderr = "",
        isError,
      } = asTool ? await mcp.call(name, input) : await box.run(argsOf(name, input));
      note(`${asTool ? "mcp" : "cli"} ${job}`, performance.now() - startedAt);
      if (isError || (!asTool && !stdout && stderr && name !== "check")) throw new Error(`${name}: ${text ?? stderr}`);
      return text ?? stdout;
    };
  const newTag = () => `b${crypto.randomUUID().slice(0, 6)}`;

  for (const prompt of prompts.slice(0, 21))
    for (const [job, payload] of Object.entries(hookCalls(box, newTag(), prompt)))
      note(`hook ${job}`, msOf(box, [`${BINARY}-${payload.tool_name ? "guard" : "hook"}`, ...INSTALLED], payload));
  const played = [everyday, occasional, rarely].join();
  const plain = [...COMMANDS.keys()].filter(
    (name) =>
      !UNTIMED.includes(name) &&
      !played.includes(`"${name}"`) &&
      !flagsOf(COMMANDS.get(name)).some(({ required }) => required),
  );
  for (const way of ["cli", "mcp"]) {
    const call = callerOver(way);
    for (const prompt of prompts.slice(30, 35)) {
      await everyday(call, box, newTag(), prompt);
      for (const name of plain) await call(name);
    }
    await occasional(call, box, newTag());
  }
  await rarely(callerOver("cli"));
  await box.json(["service", "stop"]);
  return times;
}

/** The longest that another writer waits for the memories while a command runs. */
async function longestWait(box, args) {
  using db = new Database(`${box.state}/memory.db`);
  db.run("PRAGMA busy_timeout = 60000");
  let [longest, isDone] = [0, false];
  const erasing = box.json(args).finally(() => (isDone = true));
  for (; !isDone; await Bun.sleep(5)) {
    const startedAt = performance.now();
    db.run("BEGIN IMMEDIATE; COMMIT");
    longest = Math.max(longest, performance.now() - startedAt);
  }
  await erasing;
  return longest.toFixed(0);
}

async function printWaits(box) {
  const [id] = [
    await box.remember("A lesson that is soon erased"),
    await box.remember("Log in with zq81mvx0pelican47"),
  ];
  const waits = [
    await longestWait(box, ["memory", "erase", id, "--yes"]),
    await longestWait(box, ["ledger", "erase", "--text", "zq81mvx0pelican47", "--yes"]),
  ];
  console.log(
    `In the large project a writer waits at most ${waits[0]} ms for \`memory erase\`, and ${waits[1]} ms for \`ledger erase\`.`,
  );
}

async function measure(name, box, sets, withPeer) {
  if (withPeer) {
    console.log(`\nEvery component on, in the ${name} project: medians in ms, interleaved.`);
    await printRatios(box, sets);
  }
  if (name === "large") await printWaits(box);
  return timesIn(
    box,
    sets[0].prompts.map(({ text }) => text),
  );
}

export async function wholeBench(sets, { withPeer }) {
  await using small = await projectOf(100, sets);
  // The large one comes afterwards, since its indexer goes on embedding its files for the rest of the run.
  const few = await measure("new", small, sets, withPeer);
  await using large = await projectOf(100_000, sets);
  const many = await measure("large", large, sets, withPeer);
  const missed = [...COMMANDS.keys()].filter((name) => !few[`cli ${name}`] && !UNTIMED.includes(name));
  if (missed.length > 0) throw new Error(`These commands were not timed: ${missed.join(", ")}.`);
  const status = Array.from({ length: 9 }, () => msOf(large, ["git", "--no-optional-locks", "status", "--porcelain"]));
  console.log(
    `\nEvery component on: medians in ms. In the large project \`git status\` takes ${median(status).toFixed(0)}.`,
  );
  console.table(
    Object.keys(few).map((job) => ({ job, new: median(few[job]).toFixed(1), large: median(many[job]).toFixed(1) })),
  );
  console.log(
    `All tools and the opening text take ${await standingTokens(small, "all")} tokens (target: under 4,000).`,
  );
}
