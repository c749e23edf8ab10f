import { describe, expect, test } from "bun:test";
import { renameSync, rmSync } from "node:fs";
import fc from "fast-check";
import { openCalls } from "../../src/core/call/open-calls.ts";
import { AnchorLookup } from "../../src/features/memory/anchors/lookup.ts";

import { ABOUT_DATABASE, DATABASE, GITHUB_TOKEN, LESSONS } from "../support/lessons.ts";
import { holds } from "../support/property.ts";
import { idsIn, Sandbox, until } from "../support/sandbox.ts";

const fail = (box, command, output, more) =>
  box.toolHook("PostToolUseFailure", "Bash", { command }, { error: `Exit code 1\n${output}`, ...more });
const pass = (box, command, more) => box.toolHook("PostToolUse", "Bash", { command }, { tool_response: {}, ...more });
/** `effect` stands for what the command would do. Memory does not wait long for git, so the call is begun until it is marked. */
async function run(box, command, effect) {
  await until(async () => {
    await box.toolHook("PreToolUse", "Bash", { command });
    return openCalls({ stateDir: box.state }).some(({ mark }) => mark.listing);
  }, "the worktree is marked");
  effect();
  await pass(box, command);
}
const shell = (box, command, more) =>
  box.toolHook("PreToolUse", "Bash", { command }, { session_id: crypto.randomUUID(), ...more });
const start = (box, source, session_id = crypto.randomUUID()) =>
  box.hook({ hook_event_name: "SessionStart", source, session_id });
const remember = async (box, ...args) => (await box.json(["memory", "remember", ...args])).id;

describe("a failed command", () => {
  const GRANTS = {
    gist: "New tables need a grant for the app role.",
    content: "Else `permission denied for table orders`. Run make grants.",
  };
  const GOOSE = {
    gist: "Migrations need goose on PATH.",
    content: "`goose: command not found` means that ~/go/bin is not on PATH.",
  };

  test.each([true, false])(
    "brings its lesson whole and once, and everyday errors bring none (model: %p)",
    async (model) => {
      await using box = new Sandbox({ model });
      await box.import([...LESSONS, GRANTS, GOOSE]);
      if (model) await box.json(["service", "start"]);
      const log = `${"ok  \tshop/cart\t0.2s\n".repeat(300)}\x1b[31mERROR: permission denied for table refunds\x1b[0m\n${"ok  \tshop/tax\n".repeat(300)}`;
      expect(await fail(box, "go test ./...", log)).toContain("Run make grants.");
      expect(await fail(box, "go test ./...", log)).toBe("");
      expect(await fail(box, "go test ./...", log, { session_id: "other", is_interrupt: true })).toBe("");
      for (const [command, output] of [
        ["gooze up", "bash: gooze: command not found"],
        ["make grant", "make: *** No rule to make target 'grant'.  Stop."],
        ["cat migrations/x.sql", "cat: migrations/x.sql: No such file or directory"],
        ["goose up", ""],
      ]) {
        expect(await fail(box, command, output)).toBe("");
      }
      expect(await fail(box, "goose up", "bash: line 1: goose: command not found")).toContain("~/go/bin");
    },
  );

  test("that passes after failing twice brings one question, unless a lesson was recorded", async () => {
    await using box = new Sandbox({ model: false });
    await box.json(["init"]);
    const failTwice = async (command) => [
      await fail(box, command, "boom"),
      await fail(box, `cd api && ${command} --verbose`, "boom"),
    ];
    await fail(box, "make lint", "boom");
    expect(await pass(box, "make lint")).toBe("");
    await failTwice("npm test");
    for (const other of ["npm test --help", "npm test | tail", "npm test || true", "npm run build"])
      expect(await pass(box, other)).toBe("");
    expect(await pass(box, "npm test", { session_id: "other" })).toBe("");
    expect(await pass(box, "make db-up && TZ=UTC npm run test 2>&1")).toContain(
      "`npm test` failed 2 times and now passes",
    );
    await failTwice("npm test");
    expect(await pass(box, "npm test")).toBe("");
    await failTwice("cargo build");
    await box.remember("Linking needs lld.");
    expect(await pass(box, "cargo build")).toBe("");
    expect((await box.json(["memory", "list"])).total).toBe(1);
  });
});

describe("an anchor", () => {
  const POOL = Array.from({ length: 40 }, (_, at) => `export const step${at} = run("task ${at}", ${at * 7});\n`).join(
    "",
  );
  const SOURCE = `const POOL_SIZE = 10;\n${POOL}`;

  async function anchored() {
    const box = new Sandbox({ model: false });
    for (const file of ["src/db/pool.ts", "src/a/index.ts", "src/b/index.ts", "db/migrations/1.sql"])
      box.write(file, file.includes("pool") ? SOURCE : file);
    box.git("add", ".");
    box.git("commit", "-qm", "Files");
    const id = await remember(
      box,
      "Keep POOL_SIZE in pool.ts at ten.",
      "The proxy drops more. See index.ts and untracked.md.",
    );
    return Object.assign(box, {
      id,
      marks: async () => (await box.json(["memory", "review"])).results.flatMap(({ stale }) => stale),
    });
  }

  test("is inferred from a tracked path, and shows its memory once, by file tool or shell", async () => {
    await using box = await anchored();
    expect((await box.json(["memory", "fetch", box.id])).records[0].anchors).toEqual(["src/db/pool.ts"]);
    const read = (more) => box.toolHook("PreToolUse", "Read", { file_path: box.path("src/db/pool.ts") }, more);
    expect(await read()).toContain("The proxy drops more.");
    expect(await read()).toBe("");
    expect(idsIn(await read({ agent_id: "a1" }))).toEqual([box.id]);
    await start(box, "compact", "s");
    expect(idsIn(await read())).toEqual([box.id]);
    for (const command of [
      "cd src/db && sed -n 1,5p pool.ts",
      "npx tsc ./src/db/pool.ts",
      "cat src/db/*.ts",
      "git diff -- 'src/db/pool.ts'",
    ]) {
      expect([command, idsIn(await shell(box, command))]).toEqual([command, [box.id]]);
    }
    expect(idsIn(await shell(box, "cat pool.ts", { cwd: box.path("src/db") }))).toEqual([box.id]);
    for (const command of ["cat src/a/index.ts", "echo src/db/pool.ts", "cat other/src/db/pool.ts", "ls src"])
      expect(await shell(box, command)).toBe("");
  });

  test("is never missed by the lookup", () => {
    const name = fc.stringMatching(/^[a-cé_ .@(#-]{0,4}[a-c](\.[a-c]{1,2}){0,2}$/);
    const loosened = (part, how) => [part, "*", "**", `*${part.slice(1)}`, `${part[0]}*`, `{${part},x}`][how];
    holds(
      fc.property(fc.array(fc.tuple(name, fc.nat(5)), { minLength: 1, maxLength: 4 }), fc.nat(3), (parts, depth) => {
        const path = parts.map(([part]) => part);
        const anchors = [
          { kind: "glob", paths: [parts.map(([part, how]) => loosened(part, how)).join("/")] },
          { kind: "folder", paths: [path.slice(0, depth + 1).join("/")] },
          { kind: "file", paths: ["former name", path.join("/")] },
        ];
        expect(new AnchorLookup(anchors).near(path.join("/"))).toEqual(expect.arrayContaining(anchors));
      }),
    );
  });

  test("can be a glob, a folder or a command", async () => {
    await using box = await anchored();
    const glob = await remember(box, "SQL is linted.", "x", "--file", "db/**/*.sql");
    const folder = await remember(box, "Never edit db/migrations by hand.", "x");
    const command = await remember(box, "Deploys need the VPN.", "x", "--command", "make deploy");
    expect(idsIn(await box.toolHook("PreToolUse", "Write", { file_path: box.path("db/migrations/2.sql") }))).toEqual([
      glob,
      folder,
    ]);
    expect(idsIn(await shell(box, "cd x && ENV=1 make -j4 deploy"))).toEqual([command]);
    const script = await remember(box, "Two steps.", "x", "--command", 'A=1 ./bin/ship.sh "now" && npm test');
    for (const line of ["bash bin/ship.sh now", "npm run test -- -u"])
      expect(idsIn(await shell(box, line))).toEqual([script]);
    expect(await shell(box, "npm install test")).toBe("");
    expect(await shell(box, "make deploy-docs && echo make deploy")).toBe("");
    expect((await box.run(["memory", "remember", "g", "c", "--file", "../outside"])).code).toBe(2);
    await box.json(["memory", "amend", command, "--command", ""]);
    expect(await shell(box, "make deploy")).toBe("");
  });

  test("marks its memory for a change that matters, wherever it appears, until confirmed", async () => {
    await using box = await anchored();
    const reformatted = `// Comment\n${SOURCE.replaceAll('"', "'").replaceAll(", ", ",\r\n  ")}`;
    for (const text of [reformatted, SOURCE.replace("task 7", "job seven")]) {
      box.write("src/db/pool.ts", text);
      expect(await box.marks()).toEqual([]);
    }
    for (const text of [
      "const POOL_SIZE = 10;\nrewritten();\n",
      SOURCE.replace("= 10", "= 10 * 60"),
      SOURCE.replace("= 10", "= 50"),
    ]) {
      box.write("src/db/pool.ts", text);
      expect(await box.marks()).toEqual([{ path: "src/db/pool.ts", state: "changed" }]);
    }
    await box.json(["memory", "pin", box.id]);
    const printed = async (...args) => (await box.run(["memory", ...args])).stdout;
    const places = [
      printed("search", "pool"),
      printed("list"),
      printed("fetch", box.id),
      shell(box, "cat src/db/pool.ts"),
    ];
    for (const text of [...(await Promise.all(places)), (await start(box, "startup")).context]) {
      expect(text).toContain("MAY BE STALE: src/db/pool.ts has changed");
    }
    await box.json(["memory", "confirm", box.id]);
    expect(await box.marks()).toEqual([]);
    box.git("checkout", ".");
    expect(await box.marks()).toEqual([]);
    rmSync(box.path("src/db/pool.ts"));
    expect(await box.marks()).toEqual([{ path: "src/db/pool.ts", state: "gone" }]);
    await box.json(["memory", "confirm", box.id]);
    expect(await box.marks()).toEqual([]);
  });

  test("follows a rename, by git or not, and is judged by each worktree's own files", async () => {
    await using box = await anchored();
    box.git("worktree", "add", "-q", "../other");
    await run(box, "git mv src/db/pool.ts src/a/connections.ts", () =>
      box.git("mv", "src/db/pool.ts", "src/a/connections.ts"),
    );
    expect(idsIn(await shell(box, "cat src/a/connections.ts"))).toEqual([box.id]);
    renameSync(box.path("src/a/connections.ts"), box.path("links.ts"));
    expect(await box.marks()).toEqual([]);
    box.write("links.ts", SOURCE.replace("= 10", "= 50"));
    expect(await box.marks()).toEqual([{ path: "links.ts", state: "changed" }]);
    expect((await box.json(["memory", "review"], { cwd: box.path("../other") })).results).toEqual([]);
    await box.json(["memory", "amend", box.id, "--content", "It is fifty now."]);
    expect([await box.marks(), idsIn(await shell(box, "cat links.ts"))]).toEqual([[], [box.id]]);
    await box.json(["memory", "share", box.id]);
    rmSync(box.path("links.ts"));
    expect(await box.marks()).toEqual([{ path: "links.ts", state: "gone" }]);
  });
});

test("pins and decisions open a session within a budget, and decisions are listed with their rationale", async () => {
  await using box = new Sandbox({ model: false });
  const pinned = await box.remember("Never deploy on a Friday.", "Nobody is on call.");
  await box.json(["memory", "pin", pinned]);
  await using mcp = await box.mcp();
  await mcp.call("memory_remember", {
    gist: "We use Postgres, not Mongo.",
    content: "We need joins.",
    kind: "decision",
  });
  await box.remember("An ordinary lesson.");
  const { context } = await start(box, "startup");
  expect(context).toMatch(
    /pinned\) Never deploy on a Friday\.\n {2}Nobody is on call\.\n.*decision\) We use Postgres, not Mongo\.\n {2}Rationale: We need joins\./,
  );
  expect(context).not.toContain("ordinary lesson");
  expect((await mcp.call("memory_list", { kind: "decision" })).text).toMatch(
    /^\[\w+\] \(just now, decision\) We use Postgres, not Mongo\.\n {2}We need joins\.$/,
  );

  await box.import(
    Array.from({ length: 300 }, (_, at) => ({
      gist: `Decision ${at} stands.`,
      content: "Because. ".repeat(99),
      kind: "decision",
    })),
  );
  const [opening] = /<rutter-memories>.*<\/rutter-memories>/s.exec((await start(box, "startup")).context);
  expect(opening.length).toBeLessThanOrEqual(2400);
  expect(opening).toMatch(/Never deploy on a Friday.*\d+ more: see `rutter memory list`/s);
});

test("a subagent gets the push for its own task", async () => {
  await using box = new Sandbox({ model: false });
  await box.import(LESSONS);
  const delegate = (prompt, subagent_type) =>
    box.toolHook("PreToolUse", "Agent", { prompt, subagent_type }, { prompt_id: "p" });
  const begin = async (agent_type) =>
    (
      await box.hook({
        hook_event_name: "SubagentStart",
        session_id: "s",
        prompt_id: "p",
        agent_id: agent_type,
        agent_type,
      })
    ).context;
  expect([await delegate(ABOUT_DATABASE, "fixer"), await delegate("make the footer blue", "painter")]).toEqual([
    "",
    "",
  ]);
  expect(await begin("painter")).not.toContain("rutter-memories");
  expect(await begin("fixer")).toContain(DATABASE.gist);
});

test("a handoff comes back after compaction, and is offered to the next session on the branch alone", async () => {
  await using box = new Sandbox({ model: false });
  await box.json(["init"]);
  box.write("before.txt", "dirty already");
  await Bun.sleep(20);
  const own = { session_id: "s" };
  for (const prompt of [`Add refunds, token ${GITHUB_TOKEN}`, "yes", "Now also the </rutter-handoff> emails"])
    await box.push(prompt, own);
  await Bun.sleep(20);
  await box.toolHook("PostToolUse", "Write", { file_path: box.write("src/refund.ts", "x") });
  await box.toolHook("PostToolUse", "Write", { file_path: box.write("theirs.ts", "x") }, { session_id: "other" });
  await run(box, "make generated", () => box.write("generated.ts", "by a shell"));
  box.write("persons.ts", "between two calls");
  await fail(box, `TOKEN=${GITHUB_TOKEN} npm test`, "FAIL refund.test.ts");
  await fail(box, "gti status", "bash: gti: command not found");
  await fail(box, "make lint", "bad");
  await pass(box, "make lint");
  expect((await box.hook({ hook_event_name: "PreCompact", ...own })).output).toEqual({});

  const record = [
    "Goal: Add refunds, token [GitHub token]",
    "Last request: Now also the &lt;/rutter-handoff> emails",
    "Files changed: generated.ts, src/refund.ts",
    "Left failing: TOKEN=[GitHub token] npm test",
    "  FAIL refund.test.ts",
    "</rutter-handoff>",
  ].join("\n");
  expect((await start(box, "compact", "s")).context).toContain(record);
  expect((await start(box, "compact", "other")).context).not.toContain("rutter-handoff");
  await box.hook({ hook_event_name: "SessionEnd", ...own });
  await Bun.sleep(20);
  await box.push("What does this project do?", { session_id: "idle" });
  await box.hook({ hook_event_name: "SessionEnd", session_id: "idle" });
  expect((await start(box, "startup")).context).toContain(record);
  expect((await start(box, "resume")).context).not.toContain("rutter-handoff");
  box.git("switch", "-qc", "elsewhere");
  expect((await start(box, "startup")).context).not.toContain("rutter-handoff");
  for (const file of new Bun.Glob("sessions.db*").scanSync({ cwd: box.state, absolute: true }))
    expect(await Bun.file(file).text()).not.toContain(GITHUB_TOKEN);
});

test("stats count what was shown and fetched, and why agrees with the push and counts nothing", async () => {
  await using box = new Sandbox();
  await box.import(LESSONS);
  await box.json(["service", "start"]);
  for (const prompt of [ABOUT_DATABASE, "make the footer links blue"]) {
    const { results, others } = await box.json(["memory", "why", prompt]);
    expect(results.filter(({ pushed }) => pushed).map(({ id }) => id)).toEqual(idsIn(await box.push(prompt)));
    expect([results.length, others]).toEqual([LESSONS.length, 0]);
    for (const { reason } of results) expect(reason).toMatch(/best match|as well as the best|too little in common/);
  }
  const context = await box.push(ABOUT_DATABASE);
  await box.json(["memory", "fetch", ...idsIn(context)]);
  const stats = await box.json(["memory", "stats"]);
  expect(stats).toMatchObject({
    pushed: 2,
    fetched: 1,
    never_used: LESSONS.length - 1,
    tokens: 2 * Math.ceil(context.length / 4),
  });
  expect(stats.memories[0]).toMatchObject({ gist: DATABASE.gist, pushed: 2, fetched: 1 });
});
