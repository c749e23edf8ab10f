// Two copies of a project meet the same events. The service answers in one. In the other it is absent, frozen, killed
// mid-call or switched off. The commands are strings, and none is ever run.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { casesIn, guardedProject } from "../support/guarded-project.ts";
import { SEED } from "../support/random.ts";
import { guardrail, NO_CONSOLE } from "../support/ruled-project.ts";
import { BINARY, until } from "../support/sandbox.ts";
import { askService, hookJob, socketOf } from "../support/service.ts";

/** A file of `{command}` lines, such as a transcript's, stands in for the labelled ones. */
const GIVEN = process.env.RUTTER_COMMANDS;
const ROUNDS = GIVEN ? 1500 : 90;

const CONFIG = `[packs.secrets]\n[policy]\nmax_steps = ${ROUNDS - 10}\n${NO_CONSOLE}
${guardrail("again", 'check = "repeated-call"\ntimes = 3')}
${guardrail("documented", 'check = "change-together"\nat = "turn-end"\non = "src/"\nthen_any = "docs/"')}
[breadcrumbs.guide]\nat = "touch"\non = "docs/"\ntext = "Keep the guide short."\n`;

async function project() {
  const box = guardedProject();
  box.write(".rutter/config.toml", CONFIG);
  box.write("package.json", '{"scripts":{"test":"node --test"}}');
  await box.json(["install", "--harness", "claude-code", "--components", "guards,evidence,tasks"]);
  await box.import([{ gist: "Mind src/util.py, which two services share", content: "Change both." }]);
  await box.json(["task", "create", "theirs", "Other work", "--scope", "lib"]);
  await box.json(["task", "claim", "theirs", "--owner", "someone"]);
  return box;
}

const commands = (GIVEN ? Bun.JSONL.parse(readFileSync(GIVEN, "utf8")) : await casesIn("sample")).map(
  ({ command }) => command,
);
const FIXTURES = join(import.meta.dir, "../fixtures/claude-code");
const recorded = readdirSync(FIXTURES)
  .filter((name) => !name.startsWith("mcp-"))
  .map((name) => JSON.parse(readFileSync(join(FIXTURES, name), "utf8")));

const file = fc.constantFrom("src/app.ts", "src/new.ts", "src/util.py", "docs/guide.md", "lib/b.txt", "dist/app.js");
const text = fc.constantFrom("console.log(1)\n", "fine();\n", "other();\n", null);
const shell = (command) => ({ tool_name: "Bash", tool_input: { command } });
const PASSED = { stdout: "ℹ tests 1\nℹ pass 1\nℹ fail 0\n" };

/** `edit` stands for what the call would do. */
const step = fc.oneof(
  { weight: GIVEN ? 12 : 4, arbitrary: fc.constantFrom(...commands).map((command) => ({ call: shell(command) })) },
  // Only a change that the call names and spells out is put back however long the call took.
  {
    weight: 2,
    arbitrary: fc
      .tuple(file, text)
      .map((edit) => ({ call: shell(`make TEXT='${edit[1]}' && cp /tmp/made ${edit[0]}`), edit })),
  },
  fc.constant({ call: shell("npm test") }),
  {
    weight: 2,
    arbitrary: fc.tuple(file, text).map(([path, content]) => ({
      call: { tool_name: "Write", tool_input: { file_path: path, content: content ?? "" } },
      edit: [path, content ?? ""],
    })),
  },
  file.map((path) => ({ call: { tool_name: "Read", tool_input: { file_path: path } } })),
  fc.boolean().map((stop_hook_active) => ({ event: { hook_event_name: "Stop", stop_hook_active } })),
  fc.constantFrom(...recorded).map((event) => ({ event })),
);

const fault = fc.oneof(
  { weight: 10, arbitrary: fc.constant(["off"]) },
  { weight: 2, arbitrary: fc.constant(["absent"]) },
  { weight: 3, arbitrary: fc.tuple(fc.constant("killed"), fc.integer({ min: 2, max: 25 })) },
  { weight: 1, arbitrary: fc.tuple(fc.constant("frozen"), fc.integer({ min: 0, max: 15 })) },
);

const fire = async (box, payload) =>
  (await box.hook(payload, { binary: `${BINARY}-guard`, args: ["--components", "all"] })).output;

/** A hook starts it, as any would. */
const running = (box) =>
  until(async () => {
    const status = await box.json(["service", "status"]);
    const socket = status.running && socketOf(status, "hooks");
    const reply = socket && (await askService(box, socket, { kind: "status", root: box.repo }));
    if (reply.result) return reply.result;
    await box.hook({ hook_event_name: "PreCompact" });
  }, "the service runs");

async function fireWith(box, payload, [kind, delayMs]) {
  box.write(join(box.home, ".config/rutter/config.toml"), kind === "off" ? "[service]\nenabled = false\n" : "");
  if (kind === "absent") await box.json(["service", "stop"]);
  if (delayMs === undefined) return fire(box, payload);
  const { pid } = await running(box);
  const signal = Bun.sleep(delayMs).then(() => process.kill(pid, kind === "killed" ? "SIGKILL" : "SIGSTOP"));
  try {
    return await fire(box, payload);
  } finally {
    await signal;
    // What it had begun, it must now drop.
    if (kind === "frozen") process.kill(pid, "SIGCONT");
  }
}

const plain = (box, text) =>
  text
    .replaceAll(box.base, "")
    .replace(/\b[\da-f]{8}\b|\[[a-z\d]{8}\]/g, "ID")
    .replace(/just now|\d+min ago/g, "lately");

/** A note may come again after a kill, and an undo be told of in other words. The stop and its reason may not differ. */
function verdictIn(box, { decision, reason, hookSpecificOutput: own = {} }) {
  return plain(box, `${decision ?? own.permissionDecision ?? "pass"} ${reason ?? own.permissionDecisionReason ?? ""}`);
}

test("the hook reaches the service's verdict by itself, and leaves the same files", async () => {
  await using served = await project();
  await using faulty = await project();
  const { socket } = await running(served);
  const seen = { served: 0, verdicts: new Set() };
  const faults = fc.sample(fault, { seed: SEED, numRuns: 2 * ROUNDS });

  async function both(fields) {
    const payloadIn = (box) => ({ ...fields, session_id: "s", cwd: box.repo });
    const trouble = faults.pop();
    const [reply, alone] = await Promise.all([
      askService(served, socket, hookJob(payloadIn(served))),
      fireWith(faulty, payloadIn(faulty), trouble),
    ]);
    // It leaves some events to the hook, such as the end of a turn with edits.
    const expected =
      typeof reply === "string" ? await fire(served, payloadIn(served)) : JSON.parse(reply.result.stdout ?? "{}");
    const verdict = verdictIn(served, expected);
    expect([fields, trouble, verdictIn(faulty, alone)]).toEqual([fields, trouble, verdict]);
    seen.served += Number(typeof reply !== "string");
    seen.verdicts.add(verdict.split(" ")[0]);
    return verdict.startsWith("pass");
  }

  for (const [at, { event, call, edit }] of fc.sample(step, { seed: SEED, numRuns: ROUNDS }).entries()) {
    const named = { ...call, tool_use_id: `call-${at}` };
    if (!(await both(event ?? { hook_event_name: "PreToolUse", ...named })) || event) continue;
    const [path, content] = edit ?? [];
    for (const box of path ? [served, faulty] : [])
      if (content === null) rmSync(box.path(path), { force: true });
      else box.write(path, content);
    await both({ hook_event_name: "PostToolUse", ...named, tool_response: PASSED });
  }
  const stateOf = (box) => box.git("-c", "core.abbrev=7", "diff", "HEAD") + box.git("status", "--short");
  expect(stateOf(faulty)).toBe(stateOf(served));
  expect([...seen.verdicts].sort()).toEqual(["ask", "block", "deny", "pass"]);
  expect(seen.served).toBeGreaterThan(0);
});
