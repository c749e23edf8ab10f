import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT, Sandbox } from "../support/sandbox.ts";

const REVIEWER = ".claude/agents/rutter-reviewer.md";
const SKILL = ".claude/skills/rutter-plan/SKILL.md";
const offered = (box, ...where) => box.git(...where, "status", "--porcelain", "--untracked-files=all");
const installed = (box) => [...new Bun.Glob(".claude/**/*.md").scanSync({ cwd: box.repo, dot: true })].sort();

test.each([
  ["claude-code", ".claude/settings.local.json"],
  ["codex", ".codex/config.toml"],
  ["gemini-cli", ".gemini/settings.json"],
  ["kiro", ".kiro/settings/mcp.json"],
  ["cursor", ".cursor/mcp.json"],
])(
  "%s: a file that is left with something new stays ignored, and one that is as it was does not",
  async (harness, file) => {
    await using box = new Sandbox({ model: false });
    const isToml = file.endsWith(".toml");
    const run = (verb) => box.json([verb, "--harness", harness]);
    box.write(file, isToml ? 'mine = "old"\n' : '{"mine": "old"}\n');
    await run("install");
    await run("uninstall");
    expect(offered(box)).toBe(`?? ${file}\n`);

    await run("install");
    box.write(file, box.read(file).replace('"old"', '"a token"'));
    await run("install");
    expect((await run("uninstall")).notes).toEqual([expect.stringContaining(`still ignores ${box.path(file)}`)]);
    expect([offered(box), box.read(file).includes("a token")]).toEqual(["", true]);
  },
);

test("an uninstall in one worktree leaves another's files ignored", async () => {
  await using box = new Sandbox({ model: false });
  const cwd = join(box.base, "other");
  box.git("worktree", "add", "--quiet", cwd);
  for (const options of [{}, { cwd }]) await box.json(["install", "--harness", "cursor"], options);
  await box.json(["uninstall"]);
  expect([existsSync(box.path(".cursor")), offered(box, "-C", cwd)]).toEqual([false, ""]);
});

test("an install keeps what a person set on one of its hooks, for all projects too", async () => {
  await using box = new Sandbox({ model: false });
  const install = (list) => box.json(["install", "--user", "--harness", "codex", "--components", list]);
  const file = join(box.home, ".codex/hooks.json");
  await install("memory");
  const settings = JSON.parse(box.read(file));
  Object.assign(settings.hooks.SessionStart[0].hooks[0], { timeout: 77, statusMessage: "Mine" });
  box.write(file, JSON.stringify(settings));
  await install("guards");
  expect(JSON.parse(box.read(file)).hooks.SessionStart).toMatchObject([
    { hooks: [{ command: expect.stringContaining("memory,guards"), timeout: 77, statusMessage: "Mine" }] },
  ]);
});

test.each(["this release", "0.1.0"])(
  "roles from %s are upgraded and removed, unless a person edited them",
  async (from) => {
    await using box = new Sandbox({ model: false });
    const install = (...flags) => box.json(["install", "--components", "all", ...flags]);
    await install();
    const current = installed(box).map((file) => box.read(file));
    if (from === "0.1.0")
      await new Bun.Archive(await Bun.file(`${ROOT}/tests/fixtures/roles-0.1.0.tar.gz`).bytes()).extract(box.repo);
    const edited = [REVIEWER, SKILL].map((file) => box.read(box.write(file, `${box.read(file)}My own step.\n`)));
    const resaved = ".claude/agents/rutter-builder.md";
    box.write(resaved, `\ufeff${box.read(resaved).replaceAll("\n", "\r\n")}`);

    expect((await install("--force")).notes).toEqual(Array(2).fill(expect.stringContaining("you have edited it")));
    expect(installed(box).filter((file, at) => box.read(file) !== current[at])).toEqual([REVIEWER, SKILL]);
    if (from === "0.1.0") await box.run(["doctor", "--fix"]);
    await box.json(["uninstall", "--components", "memory"]);
    expect((await box.json(["uninstall"])).notes).toContain(`${box.path(REVIEWER)} stays, since you have edited it.`);
    expect([installed(box).map((file) => box.read(file)), offered(box)]).toEqual([edited, ""]);
  },
);

test("an install record with no format is read, and a later one is refused and kept", async () => {
  await using box = new Sandbox({ model: false });
  const [settings, record] = [
    box.write(".claude/settings.local.json", '{"hooks": { }}'),
    `${box.state}/install-claude-code.json`,
  ];
  await box.json(["install"]);
  const { format, ...files } = JSON.parse(box.read(record));
  const later = box.read(box.write(record, JSON.stringify({ format: 2, files: [] })));
  for (const verb of ["install", "uninstall"])
    expect(await box.run([verb])).toMatchObject({ code: 1, stderr: expect.stringContaining("has format 2") });
  expect([format, box.read(record)]).toEqual([1, later]);
  box.write(record, JSON.stringify(files));
  await box.json(["uninstall"]);
  expect(box.read(settings)).toBe('{"hooks": { }}');
});

test("a trust file with no format is read, and a later one grants nothing and is kept", async () => {
  await using box = new Sandbox({ model: false });
  box.write(".rutter/write-policy.md", "Write in haiku.");
  const isTrusted = async () => (await box.hook({ hook_event_name: "SessionStart" })).context.includes("haiku");
  await box.json(["init"]);
  await box.json(["trust"]);
  const folder = join(box.home, ".local/state/rutter/trust");
  const file = join(folder, readdirSync(folder)[0]);
  const [heading, ...digests] = box.read(file).split("\n");
  box.write(file, digests.join("\n"));
  expect([heading, await isTrusted()]).toEqual(['{"format":1}', true]);

  const later = box.read(box.write(file, ['{"format":2}', ...digests].join("\n")));
  for (const args of [["trust"], ["trust", "--revoke"]])
    expect(await box.run(args)).toMatchObject({ code: 1, stderr: expect.stringContaining("has format 2") });
  expect([await isTrusted(), box.read(file)]).toEqual([false, later]);
});
