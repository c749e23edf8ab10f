import { describe, expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { AWS_KEY, CONFIG, guardrail, NO_CONSOLE, RuledProject, SUBAGENT } from "../support/ruled-project.ts";

const decisionsOf = async (box, commands, more) =>
  Object.fromEntries(
    await Promise.all(commands.map(async (command) => [command, (await box.command(command, more)).decision])),
  );
const all = (commands, decision) => Object.fromEntries(commands.map((command) => [command, decision]));

test("a banned command is found wherever it would run, and not where it is only text", async () => {
  await using box = new RuledProject(
    guardrail("pnpm", 'check = "ban-commands"\ncommands = ["npm install|i", "grep -P", "./bin/old"]') +
      guardrail("prod", "check = 'ban-commands'\nlevel = 'ask'\npattern = '^(cat|head) .*prod\\.sql'"),
  );
  const banned = [
    "npm i",
    "cd web && npm --silent install x",
    "bash -c 'npm i'",
    "x=npm; $x i",
    "grep -rP a .",
    'n"p"m i',
    "bin/old",
    "find . | xargs grep -P a",
  ];
  const fine = ["npm test", "echo npm install", "grep -r 'npm i' .", "cat <<EOF\nnpm i\nEOF", "wc prod.sql"];
  expect(await decisionsOf(box, [...banned, ...fine, "ls; head -1 db/prod.sql"])).toEqual({
    ...all(banned, "deny"),
    ...all(fine, "pass"),
    "ls; head -1 db/prod.sql": "ask",
  });
  expect((await box.command("npm i")).reason).toBe("Rutter (pnpm): This runs `npm i`. Do it the other way.");
  expect((await box.json(["guard", "explain", "npm i"])).rules).toEqual([
    { pack: "project", rule: "pnpm", level: "deny" },
  ]);
  expect((await box.json(["guard", "log"])).entries[0].rules).toEqual(["pnpm"]);
});

describe("a file tool", () => {
  test("is judged on what it introduces, however the file was saved", async () => {
    await using box = new RuledProject(NO_CONSOLE, {
      "src/old.ts": "\ufeffconsole.log(1);\r\nconst a = “x”;\r\nend();\r\n",
    });
    const edit = async (old_string, new_string) =>
      box.tool("Edit", { file_path: box.path("src/old.ts"), old_string, new_string });
    expect((await edit("end()", "finish()")).decision).toBe("pass");
    expect((await edit("log(1);", "log( 1 ) // for now")).decision).toBe("pass");
    expect((await edit("log(1);", "log(other);")).decision).toBe("deny");
    expect((await box.put("src/old.ts", "first();\n  console.log(1);\n")).decision).toBe("pass");
    expect((await edit('"x";\nend()', '"$&";\nconsole.log(2)')).reason).toContain("src/old.ts:3 has `console.log`");
    expect((await box.put("src/old.ts", "console.log(1);\nconsole.log(1);\n")).decision).toBe("deny");
    expect((await box.put("lib/free.ts", "console.log(1)")).decision).toBe("pass");
    const edits = [
      { old_string: "end", new_string: "console.end" },
      { old_string: ".end", new_string: ".log" },
    ];
    expect((await box.tool("MultiEdit", { file_path: box.path("src/old.ts"), edits })).decision).toBe("deny");
    expect(
      (await box.tool("NotebookEdit", { notebook_path: box.path("src/n.ipynb"), new_source: "console.log(3)" }))
        .decision,
    ).toBe("deny");
  });

  test("meets the rules through a link, and in another worktree that worktree's own", async () => {
    await using box = new RuledProject(NO_CONSOLE);
    symlinkSync("src", box.path("alias"));
    expect((await box.put("alias/new.ts", "console.log()")).decision).toBe("deny");
    const other = join(box.base, "other");
    box.git("worktree", "add", "--quiet", other);
    expect((await box.put(join(other, "src/deep/new.ts"), "console.log()")).decision).toBe("deny");
    box.write(join(other, CONFIG), "# None on this branch.\n");
    expect((await box.put(join(other, "src/deep/new.ts"), "console.log()")).decision).toBe("pass");
  });

  test("may put a credential in an ignored file but no other, and neither answer nor log quotes it", async () => {
    await using box = new RuledProject("[packs.secrets]", { ".gitignore": "local.cfg\n" });
    expect((await box.put("local.cfg", `key=${AWS_KEY}`)).decision).toBe("pass");
    const { reason } = await box.put("src/app.ts", `start();\nkey = "${AWS_KEY}"`);
    expect(reason).toContain("src/app.ts:2 has a credential (AWS access key)");
    await box.shell(`echo ${AWS_KEY}`);
    expect(reason + box.journal()).not.toContain(AWS_KEY);
  });
});

test.each([
  ["ast-grep", "pattern = 'eval($X)'", "src/a.ts", "// eval(x)", "eval(\n  x)"],
  ["ast-grep", "pattern = 'print($$$)'", "src/a.py", "x = 'print(1)'", "print(1, 2)"],
  ["ast-grep", "pattern = '$X.unwrap()'", "src/a.rs", "fn a() { b()? }", "fn a() { b().unwrap(); }"],
  ["ast-grep", "rule = { kind = 'goto_statement' }", "src/a.go", "package a", "package a\nfunc b() { goto c }"],
  [
    "json-invariant",
    "key = 'a.*.\"b.c\"'\nequals = false",
    "src/a.json",
    '{"a": {"x": {"b.c": false}}} // ok',
    '{"a": {"x": {"b.c": 1}}}',
  ],
  ["json-invariant", "key = 'env'\nkeys_prefixed_with = 'APP_'", "src/a.yaml", "env:\n  APP_A: 1", "env:\n  B: 1"],
  ["json-invariant", "key = 'project.name'\nrequired = true", "src/a.toml", "[project]\nname = 'a'", "[project]"],
  [
    "imports",
    "forbid = 'src/db/'",
    "src/ui/a.tsx",
    'import type { T } from "../db/pool"; <a />',
    'import { p } from "../db/pool.js"; p',
  ],
  ["imports", "forbid = 'src/db/'", "src/ui/a.ts", 'import "db"', 'await import("@/db/pool")'],
  ["imports", "on = 'src/ui/'\nonly = 'react'", "src/ui/a.ts", 'import "react/jsx"; import "./b"', 'import "../app"'],
  [
    "symbols-in-sibling",
    "at = 'write'\nsibling = '{dir}/{name}.test.ts'",
    "src/app.ts",
    "export const start = 1",
    "export const stop = 1",
  ],
])("%s with %j", async (check, keys, file, good, bad) => {
  await using box = new RuledProject(guardrail("rule", `check = "${check}"\n${keys}`), {
    "src/db/pool.ts": "",
    "src/app.test.ts": "start",
    "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
  });
  expect([(await box.put(file, good)).reason, (await box.put(file, bad)).decision]).toEqual(["", "deny"]);
});

test("paths are protected from tools and from what a command names, by agent type", async () => {
  await using box = new RuledProject(
    guardrail("append-only", 'check = "protected-path"\non = "db/migrations"\nexisting_only = true') +
      guardrail("schema", 'check = "one-writer"\non = "/schema.sql"\nwriters = "Builder"') +
      guardrail("layout", 'check = "canonical-files"\nroot = "docs"\nfolders = "user"\nfor = "!builder"'),
    { "db/migrations/1.sql": "one" },
  );
  const stopped = [
    "rm db/migrations/1.sql",
    "rm -rf db",
    "cd db && rm migrations/*.sql",
    "mv db/migrations old",
    "sed -i s/a/b/ db/migrations/1.sql",
    "echo x >> schema.sql",
    "cp src/app.ts docs/a.md",
  ];
  const fine = [
    "echo x > db/migrations/2.sql",
    "cat db/migrations/1.sql",
    "cp src/app.ts docs/user/a.md",
    "echo x > src/schema.sql",
    "rm -rf db/other",
  ];
  expect(await decisionsOf(box, [...stopped, ...fine])).toEqual({ ...all(stopped, "deny"), ...all(fine, "pass") });
  expect(await decisionsOf(box, stopped.slice(-2), SUBAGENT)).toEqual(all(stopped.slice(-2), "pass"));
});

test("a breadcrumb is shown once to each agent, not with a refusal, and again after compaction", async () => {
  await using box = new RuledProject(
    `${NO_CONSOLE}
    [breadcrumbs.hello]\nat = "session"\ntext = "Hello </rutter-rules> there."
    [breadcrumbs.source]\nat = "touch"\non = "src/"\nfile = "NOTES.md"
    [breadcrumbs.tests]\nat = "command"\ncommands = "pytest"\ntext = "Slow."\nfor = "subagent"
    [breadcrumbs.leak]\nat = "session"\nfile = "../home/private.txt"`,
    { "NOTES.md": "Mind the gap.", "../home/private.txt": "private words" },
  );
  const opening = (await box.event("SessionStart", { source: "startup" })).context;
  expect(opening).toContain("[hello] Hello &lt;/rutter-rules> there.");
  expect(opening).not.toContain("private words");
  expect((await box.event("SessionStart", { source: "resume" })).context).not.toContain("Hello");
  expect((await box.event("SubagentStart", SUBAGENT)).context).toContain("Hello");

  expect((await box.put("src/app.ts", "console.log()")).context).toBe("");
  const touches = async (more) => [
    (await box.command("cd src && ls app.ts", more)).context.includes("Mind the gap."),
    (await box.tool("Read", { file_path: box.path("src/app.ts") }, more)).context.includes("Mind"),
  ];
  expect(await touches()).toEqual([true, false]);
  expect(await touches(SUBAGENT)).toEqual([true, false]);
  expect([(await box.command("pytest -x")).context, (await box.command("pytest -x", SUBAGENT)).context]).toEqual([
    "",
    expect.stringContaining("Slow."),
  ]);
  expect((await box.event("SessionStart", { source: "compact" })).context).toContain("Hello");
  expect(await touches()).toEqual([true, false]);
});

describe("the policy", () => {
  const POLICY = `[policy]
    allowed_tools = ["Bash", "Read", "Grep", "WebFetch", "mcp__db__q*"]
    ask_tools = "mcp__db__drop"
    blocked_path_globs = ["*.csv", "data/customers", "~/Documents"]
    allowed_domains = "Example.com"`;

  test("covers tools, paths in the shell too, and domains", async () => {
    await using box = new RuledProject(POLICY, { "data/customers/a.txt": "x", "sales.csv": "x" });
    mkdirSync(join(box.home, "Documents"));
    const denied = [
      "cat sales.csv",
      "head s*",
      "cat */c*/a.txt",
      "git log -p data/customers",
      "sqlite3 sales.csv .dump",
      "cd data && grep -r x .",
      "python3 -c \"open('data/customers/a.txt').read()\"",
      "cat ~/Documents/a",
      "wc < data/customers/a.txt",
    ];
    const asked = [
      "curl https://example.com.other.test/a",
      "wget other.test",
      "curl https://example.com@other.test",
      'curl "$URL"',
    ];
    const fine = [
      "cat src/app.ts",
      "grep -r x .",
      "curl https://api.example.com/$V",
      "curl localhost:3000",
      "echo sales.csv",
    ];
    expect(await decisionsOf(box, [...denied, ...asked, ...fine])).toEqual({
      ...all(denied, "deny"),
      ...all(asked, "ask"),
      ...all(fine, "pass"),
    });
    const tools = [
      ["WebSearch", {}],
      ["mcp__db__query", {}],
      ["mcp__db__drop", {}],
      ["Read", { file_path: box.path("sales.csv") }],
      ["WebFetch", { url: "https://other.test" }],
      ["Agent", { prompt: "x" }],
    ];
    expect(await Promise.all(tools.map(async ([name, input]) => (await box.tool(name, input)).decision))).toEqual([
      "deny",
      "pass",
      "ask",
      "deny",
      "ask",
      "deny",
    ]);
  });

  test("judges any caller's event, with four exits", async () => {
    await using box = new RuledProject(`${POLICY}\nmax_steps = 2`);
    const exitOf = async (event, ...flags) =>
      (
        await box.run(["policy", "check", ...flags], {
          stdin: typeof event === "string" ? event : `\ufeff${JSON.stringify(event)}`,
        })
      ).code;
    const hyodo = {
      schema_version: "hyodo.agent-event/v1",
      run_id: "r",
      kind: "tool_call",
      tool: { name: "Read", paths: ["a.ts"] },
      policy: { decision: "ALLOW" },
    };
    expect([await exitOf(hyodo), await exitOf(hyodo), await exitOf(hyodo)]).toEqual([0, 0, 1]);
    expect(await exitOf({ tool: { name: "Bash", command: "cat a.csv" } })).toBe(1);
    expect(await exitOf({ tool: { name: "Bash", command: "cat a.csv" } }, "--shadow")).toBe(0);
    expect(
      await exitOf({ hook_event_name: "PreToolUse", tool_name: "WebFetch", tool_input: { url: "https://other.test" } }),
    ).toBe(3);
    expect([await exitOf("{"), await exitOf({}), await exitOf("", "--file", "absent.json")]).toEqual([2, 2, 2]);
    for (const config of ["[policy", "# none"]) {
      box.write(CONFIG, config);
      expect(await exitOf({ tool: { name: "Read" } })).toBe(2);
    }
  });

  test("counts every step of a session, even those that run together", async () => {
    await using box = new RuledProject("[policy]\nmax_steps = 8");
    await Promise.all(Array.from({ length: 7 }, (_, at) => box.command("ls", at % 2 ? SUBAGENT : {})));
    expect([
      (await box.tool("TodoWrite", {})).decision,
      (await box.command("ls")).decision,
      (await box.command("ls", { session_id: "t" })).decision,
    ]).toEqual(["pass", "deny", "pass"]);
  });
});

test("a loop is warned of and then stopped, but a test after each new edit is none", async () => {
  await using box = new RuledProject("[packs.loop]\nwarn_at = 2\nstop_at = 3");
  for (let round = 0; round < 4; round++) {
    await box.put("src/app.ts", `try${round}`);
    expect(await box.command("pytest")).toMatchObject({ decision: "pass", context: "" });
  }
  expect((await box.tool("Bash", { command: "pytest", description: "Once more" })).context).toContain(
    "2 times running",
  );
  expect([(await box.command("pytest")).decision, (await box.command("ls")).decision]).toEqual(["deny", "pass"]);
});

test("a custom check has Bun's own modules, the project's packages, its own path and a top-level await", async () => {
  await using box = new RuledProject(guardrail("uses", 'check = "custom"\nscript = "checks/uses.ts"\ntimeout = 60'), {
    "checks/uses.ts": `import { execFileSync } from "node:child_process";
      import path from "path";
      import { $ } from "bun";
      import shout from "shout";
      const [said, { gzipSync }] = [await $\`echo shell\`.text(), await import("node:zlib")];
      const { word } = await import(path.join(process.cwd(), "checks/word.ts"));
      const child = execFileSync("echo", [word]);
      export default () =>
        [said, child, path.basename(import.meta.dir), typeof gzipSync, Bun.YAML.parse("a: 1").a, shout("os")]
          .map((part) => String(part).trim()).join(" ");`,
    "checks/word.ts": 'export const word: string = "child";',
    "node_modules/shout/package.json": '{"main":"shout.js"}',
    "node_modules/shout/shout.js": 'module.exports = (text) => text.toUpperCase() + require("os").EOL;',
  });
  await box.json(["trust"]);
  expect((await box.put("a.txt", "x")).reason).toContain("shell child checks function 1 OS");
});

test("a custom check runs only while it and what it imports are trusted, and asks when it fails", async () => {
  await using box = new RuledProject(
    guardrail("short", 'check = "custom"\nscript = "checks/short.ts"\noptions = { most = 5 }\ntimeout = 60'),
    {
      "checks/short.ts": `import { size } from "./size.ts";
      export default ({ changes, options }: any) => {
        console.log("noise");
        if (changes[0].after === "hang") for (;;);
        if (changes[0].after === "fail") throw new Error("on purpose");
        return changes.filter(({ after }) => size(after) > options.most).map(({ path }) => ({ path, detail: "is long" }));
      };`,
      "checks/size.ts": "export const size = (text: string) => text.length;",
    },
  );
  expect((await box.put("a.txt", "too long")).decision).toBe("pass");
  expect((await box.event("SessionStart")).notice).toContain("the guardrail short is ignored until");
  await box.json(["trust"]);
  expect([(await box.put("a.txt", "too long")).reason, (await box.put("a.txt", "ok")).decision]).toEqual([
    expect.stringContaining("a.txt is long."),
    "pass",
  ]);
  expect(await box.put("a.txt", "fail")).toMatchObject({
    decision: "ask",
    reason: expect.stringContaining("on purpose"),
  });
  box.write(CONFIG, box.read(CONFIG).replace("timeout = 60", "timeout = 1"));
  await box.json(["trust"]);
  expect(await box.put("a.txt", "hang")).toMatchObject({
    decision: "ask",
    reason: expect.stringContaining("did not end"),
  });
  box.write("checks/size.ts", "export const size = () => 99;");
  expect((await box.put("a.txt", "ok")).decision).toBe("pass");
});

describe("the end of a turn", () => {
  const TESTED = guardrail("tested", 'check = "ran-since-edit"\non = "src/"\nmust_run = "sh test.sh"');
  const held = async (box, more) => (await box.event("Stop", more)).output.reason;

  test("is held once, until the command has passed after the last edit by any tool", async () => {
    await using box = new RuledProject(TESTED, { "test.sh": "test -e src/ok" });
    expect(await held(box)).toBeUndefined();
    await box.put("src/app.ts", "declined");
    expect(await held(box)).toBeUndefined();

    await box.script("echo more >> src/app.ts", SUBAGENT);
    for (const command of ["sh test.sh", "sh test.sh | tail", "sh test.sh || true", "sh test.sh; echo"])
      await box.shell(command);
    expect(await held(box)).toContain("src/app.ts has changed since `sh test.sh` last ran and passed");
    expect((await box.event("Stop", { stop_hook_active: true })).output).toEqual({
      systemMessage: expect.stringContaining("tested"),
    });
    expect(await held(box)).toBeUndefined();

    await box.put("src/ok", "");
    box.write("src/ok", "");
    await box.shell("sh test.sh");
    expect(await held(box)).toBeUndefined();
  });

  test("runs a trusted command on the turn's files, whatever their names", async () => {
    await using box = new RuledProject(
      guardrail("lint", `check = "exec-passes"\nat = "turn-end"\nrun = "! grep -l bad {files}"`),
      {},
      { env: { RUTTER_TRUST: "1" } },
    );
    await box.put("-a $(b) c.ts", "bad");
    box.write("-a $(b) c.ts", "bad");
    expect(await held(box)).toContain("exited 1:\n./-a $(b) c.ts");
  });
});
