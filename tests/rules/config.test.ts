import { expect, test } from "bun:test";
import { join } from "node:path";
import { STOCK_PACKS } from "../../src/features/rules/stock/index.ts";
import { CONFIG, guardrail, NO_CONSOLE, RuledProject } from "../support/ruled-project.ts";

const PARAMS = {
  typescript: 'tsconfig_base = "@team/ts/base.json"\neslint_base = "@team/eslint"',
  "pure-core": 'files = "src/core/"\ncoverage = "true"',
  justfile: 'recipes = { vitest = "just test", "npm run build" = "just build" }',
  roles: 'person_commands = "work inbox add"\nchecklists = "PLAN.md"\nowned = "db/schema.sql"',
  python: 'test = "pytest"',
};

test("every guardrail of every stock pack passes its own examples", async () => {
  await using box = new RuledProject(
    Object.keys(STOCK_PACKS)
      .map((name) => `[packs.${name}]\n${PARAMS[name] ?? ""}\n`)
      .join(""),
  );
  const { results } = await box.json(["rules", "test"]);
  expect(new Set(results.map(({ rule }) => rule.split(".")[0]))).toEqual(new Set(Object.keys(STOCK_PACKS)));
  expect(results.length).toBeGreaterThan(50);
});

test("a wrong or missing example fails, with its line", async () => {
  await using box = new RuledProject(
    guardrail(
      "a",
      'check = "text-ban"\npattern = "x"\non = "src/"\npass = "x"\nblock = [{ path = "lib/a", content = "x" }]',
    ) + guardrail("b", 'check = "secrets"'),
  );
  expect(await box.run(["rules", "test"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /line 7: pass example 1 is blocked[\s\S]*line 8: block example 1 passes, since lib\/a is not in[\s\S]*no `pass` example/,
    ),
  });
});

test.each([
  ["[guardrails.x]\ncheck = 'text-ban'\npattern = \"\\d\"", /line 3 cannot be read.*single quotes/],
  ["\n[guardrail.x]", /line 2: "guardrail" is not known/],
  ["[guardrails.x]\nmessage = 'm'\ncheck = 'textban'", /line 3: guardrails.x.check must be one of text-ban, /],
  [
    "[guardrails.x]\ncheck = 'text-ban'\nmessage = 'm'\npattern = '('",
    /line 4: guardrails.x.pattern is no valid regular/,
  ],
  [
    "[guardrails.x]\ncheck = 'secrets'\nmessage = 'm'\nlevle = 'warn'",
    /line 4: guardrails.x.levle is not known \(the keys are check, at/,
  ],
  [
    "[guardrails.x]\ncheck = 'secrets'\nmessage = 'm'\nat = ['command']",
    /line 4: guardrails.x.at.0 must be one of write, commit, turn-end/,
  ],
  ["[guardrails.x]\ncheck = 'secrets'", /line 1: guardrails.x.message is required/],
  ["[breadcrumbs.x]\nat = 'touch'\ntext = 't'", /line 1: breadcrumbs.x takes `on`/],
  ["[guardrails.x]\ncheck = 'text-ban'\nmessage = 'm'\npattern = \"\\bx\"", /line 4: .*holds a backspace/],
  ["[guardrails.x]\ncheck = 'secrets'\nmessage = 'm'\non = []", /line 4: guardrails.x.on must name at least one/],
  ["[guardrails.x]\ncheck = 'ast-grep'\nmessage = 'm'\non = '*.vue'\npattern = 'a'", /none of the languages/],
  ["[packs.pure-core]", /line 1: packs.pure-core.files is required/],
  ["[packs.docs]\nroot = 3", /line 2: packs.docs.root must be text/],
  ["[packs.docs.overrides.layout]\nlevel = 'warn'", /line 1: packs.docs.overrides.layout needs reason/],
  ["[packs.docs.overrides.nope]\ndisabled = 'why'", /line 1: the pack docs has no entry nope/],
])("the broken config %j names its line, and the last good one keeps guarding", async (broken, message) => {
  await using box = new RuledProject(`${NO_CONSOLE}\n[guard]\npush = "deny"`);
  await box.command("ls");
  box.write(CONFIG, broken);
  expect((await box.command("ls")).context).toMatch(message);
  expect((await box.command("ls")).context).toBe("");
  expect([(await box.put("src/a.ts", "console.log()")).decision, (await box.command("git push")).decision]).toEqual([
    "deny",
    "deny",
  ]);
  expect(await box.run(["rules", "status"])).toMatchObject({ code: 1, stdout: expect.stringMatching(message) });
});

test("a config with a BOM, CRLF and capitals is the same config, and a change of the same size is noticed", async () => {
  const config = guardrail("x", 'check = "Ban-Commands"\nat = "Command"\nlevel = "ASK"\ncommands = "ls"');
  await using box = new RuledProject(`\ufeff${config.replaceAll("\n", "\r\n")}`);
  expect((await box.command("ls")).decision).toBe("ask");
  box.write(CONFIG, box.read(CONFIG).replace('"ls"', '"ps"'));
  expect([(await box.command("ls")).decision, (await box.command("ps")).decision]).toEqual(["pass", "ask"]);
});

test("a project's own pack takes parameters, and an entry is overridden or disabled with its reason", async () => {
  const pack = `required = ["tools"]\n[params]\nlevel = "deny"\n${guardrail("old", 'check = "ban-commands"\ncommands = "{{tools}}"\nlevel = "{{level}}"')}${guardrail("tree", 'check = "ban-commands"\ncommands = "tree"')}`;
  await using box = new RuledProject('[packs.team]\ntools = ["ls", "ps"]\n', { ".rutter/packs/team.toml": pack });
  const decisions = () => Promise.all(["ps", "tree"].map(async (command) => (await box.command(command)).decision));
  expect(await decisions()).toEqual(["deny", "deny"]);
  box.write(
    CONFIG,
    `${box.read(CONFIG)}overrides.old = { level = "ask", reason = "On trial" }\noverrides.tree.disabled = "We like it"`,
  );
  expect(await decisions()).toEqual(["ask", "pass"]);
  expect((await box.run(["rules", "status"])).stdout).toMatch(/overridden: On trial[\s\S]*team.tree +off +We like it/);
  box.write(".rutter/packs/team.toml", pack.replace('"{{tools}}"', '"du"'));
  expect(await decisions()).toEqual(["pass", "pass"]);
});

test("a clone cannot replace the user's own rule, pack or policy until it is trusted", async () => {
  await using box = new RuledProject(
    `[packs.mine]\n[policy]\nblocked_path_globs = []\n${guardrail("own", 'check = "ban-commands"\ncommands = "du"')}`,
    { ".rutter/packs/mine.toml": "" },
  );
  const ban = (command) => guardrail("own", `check = "ban-commands"\ncommands = "${command}"`);
  box.write(
    join(box.home, ".config/rutter/config.toml"),
    `[packs.mine]\n[policy]\nblocked_path_globs = "*.csv"\n${ban("ls")}`,
  );
  box.write(join(box.home, ".config/rutter/packs/mine.toml"), ban("ps"));
  const decisions = () =>
    Promise.all(["ls", "cat a.csv", "ps"].map(async (command) => (await box.command(command)).decision));
  expect(await decisions()).toEqual(["deny", "deny", "deny"]);
  await box.json(["trust"]);
  expect(await decisions()).toEqual(["pass", "pass", "deny"]);
});

test("stats count hits and repeats and find dead rules, and replay judges the log by the present rules", async () => {
  await using box = new RuledProject(
    NO_CONSOLE +
      guardrail("moved", 'check = "secrets"\non = "lib/"') +
      guardrail("quiet", 'check = "ban-commands"\ncommands = "svn"'),
    {
      "src/long.ts": `${"line();\n".repeat(200)}debugger;\n`,
    },
  );
  for (let session = 0; session < 15; session++)
    await box.event("SessionStart", { session_id: `s${session}`, source: "startup" });
  for (let time = 0; time < 2; time++) await box.put("src/a.ts", "console.log()");
  expect((await box.json(["rules", "stats"])).rules).toMatchObject([
    { rule: "no-console", hits: 2, repeats: 1, dead: null },
    { rule: "moved", dead: "no_file_in_scope" },
    { rule: "quiet", dead: "never_fired" },
  ]);

  await box.shell("grep -c a src/app.ts");
  await box.put("src/long.ts", `first();\n${box.read("src/long.ts")}`);
  await box.put("src/b.ts", "debugger;");
  expect((await box.json(["rules", "replay"])).differences).toEqual([]);
  box.write(
    CONFIG,
    guardrail("rg", 'check = "ban-commands"\ncommands = "grep"') +
      guardrail("debug", 'check = "ast-grep"\npattern = "debugger;"'),
  );
  const { differences } = await box.json(["rules", "replay"]);
  expect(differences.map(({ now, no_longer }) => [now.map(({ rule }) => rule), no_longer].flat().join())).toEqual([
    "no-console",
    "no-console",
    "rg",
    "debug",
  ]);
});

test("a rule drafted from a lesson passes its examples and takes effect", async () => {
  await using box = new RuledProject("", { "src/gen/api.ts": "" });
  const ids = [
    await box.remember("Never run `npm install` here; use `pnpm install`", 'It breaks the "workspace".'),
    await box.remember("Do not edit src/gen/api.ts by hand", "It is generated."),
    await box.remember("The start-up order in src/app.ts matters", "The pool comes first."),
  ];
  for (const id of ids) await box.json(["rules", "from-memory", id, "--write"]);
  expect((await box.json(["rules", "test"])).results).toHaveLength(2);
  expect([(await box.command("npm install")).decision, (await box.put("src/gen/api.ts", "x")).decision]).toEqual([
    "deny",
    "deny",
  ]);
  expect((await box.command("cat src/app.ts")).context).toContain("The pool comes first.");
  expect((await box.run(["rules", "from-memory", ids[0], "--write"])).stderr).toContain("already has an entry");
});

test("the schema for editors takes what the config takes, and not a mistyped key", async () => {
  await using box = new RuledProject("");
  const { AjvJsonSchemaValidator } = await import("@modelcontextprotocol/sdk/validation/ajv");
  const validate = new AjvJsonSchemaValidator().getValidator(JSON.parse((await box.run(["rules", "schema"])).stdout));
  const pages = await Promise.all(
    ["rules", "scan"].map((page) => Bun.file(join(import.meta.dir, `../../docs/${page}.md`)).text()),
  );
  const samples = [...pages.join().matchAll(/```toml\n(\[[\s\S]*?)```/g)].map(([, toml]) => toml);
  expect(samples).toHaveLength(4);
  for (const toml of samples) {
    box.write(CONFIG, toml);
    expect([validate(Bun.TOML.parse(toml)).errorMessage, (await box.run(["rules", "stats"])).stderr]).toEqual([
      undefined,
      "",
    ]);
  }
  expect(validate(Bun.TOML.parse(NO_CONSOLE.replace("pattern", "patern"))).valid).toBe(false);
});
