import { expect, test } from "bun:test";
import { join } from "node:path";
import { claudeFolder, claudeSession } from "../support/past.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

const trap = (flag = "") => [
  { shell: `rtk bun run test${flag}`, output: "error: unrecognized subcommand 'bun'", exitCode: 2 },
  { shell: `bun run test${flag}`, output: " 12 pass\n 0 fail\nRan 12 tests across 2 files." },
];

const record = (number, title, status) =>
  `# ${number}. ${title}\n\nDate: 2025-01-0${number}\n\n## Status\n\n${status}\n\n## Context\n\nInvoices wait in a queue.\n\n## Decision\n\n${title}.\n`;

function project(flag) {
  const box = new Sandbox({ model: false });
  for (const day of [1, 2, 3])
    claudeSession(box, `s${day}`, [{ prompt: "Mend the invoice queue" }, ...trap(flag)], {
      start: `2026-03-0${day}T10:00:00Z`,
    });
  box.write("docs/adr/0001-redis.md", record(1, "Queue invoices in Redis", "Superseded by [2](0002-postgres.md)"));
  box.write("docs/adr/0002-postgres.md", record(2, "Queue invoices in Postgres", "Accepted"));
  box.write("CLAUDE.md", "# Rules\n\n- Always polish the brass doorknobs before a release.\n");
  const notes = join(claudeFolder(box.home, box.repo), "memory");
  box.write(
    join(notes, "staging.md"),
    "---\nname: staging\ndescription: Staging is reset on Mondays\n---\nSeed it again.\n",
  );
  box.write(join(notes, "MEMORY.md"), "- [Staging](staging.md)\n");
  return box;
}

const gists = async (box) => (await box.json(["memory", "list"])).results.map(({ gist }) => gist).join("\n");
const needs = async (box) => (await box.json(["status"])).needs.map(({ text }) => text);

/** Types `answer` at the first question, and gives all that the terminal showed. */
async function installAtTerminal(box, answer) {
  let screen = "";
  const { promise: closed, resolve: exit } = Promise.withResolvers();
  const data = (terminal, bytes) => {
    const wasAsked = screen.includes("[yes]");
    screen += bytes.toString();
    if (!wasAsked && screen.includes("[yes]")) terminal.write(`${answer}\n`);
  };
  const child = Bun.spawn([BINARY, "install"], { cwd: box.repo, env: box.env, terminal: { data, exit } });
  expect(await child.exited).toBe(0);
  await closed;
  return screen;
}

test("with nobody to ask, an install says what there is, keeps none of it, and leaves it in the status", async () => {
  await using box = project();
  const { stdout } = await box.run(["install"]);
  for (const line of ["3 past sessions of Claude Code", "2 decision records in docs/adr", "1 note that Claude Code"])
    expect(stdout).toContain(line);
  expect(stdout).toMatch(/3 files, with 3 documents[\s\S]*`rutter memory learn`/);
  expect((await box.run(["memory", "learn", "--print-only"])).stdout).toContain("3 past sessions");
  expect([await gists(box), (await box.run(["knowledge", "list"])).stdout.includes("past-")]).toEqual(["", false]);
  expect(await needs(box)).toEqual(["Not learned yet: 3 past sessions, 1 commit, 2 decisions, 1 note."]);

  await box.json(["memory", "learn", "--decline"]);
  expect([await gists(box), await needs(box)]).toEqual(["", []]);
  expect((await box.run(["install"])).stdout).not.toContain("past sessions");
});

test("--learn ends with the commonest traps, and the next session is warned", async () => {
  await using box = project();
  const { stdout } = await box.run(["install", "--learn"]);
  expect(stdout).toMatch(/`rtk bun.*worked instead\.\n +In 3 sessions: "error: unrecognized subcommand 'bun'"\n$/);
  expect(stdout).toContain("Imported 2 memories from docs/adr (1 no longer in force).");
  const known = await gists(box);
  expect(known).toMatch(/Postgres/);
  expect(known).toMatch(/Mondays/);
  expect(known).not.toMatch(/Redis|doorknobs/);
  expect(await needs(box)).toEqual([]);
  const { results } = await box.json(["knowledge", "search", "mend the invoice queue"]);
  expect(results.map(({ knowledge_base }) => knowledge_base)).toContain("past-sessions");
  const warning = await box.toolHook("PreToolUse", "Bash", { command: "rtk bun run lint" });
  expect(JSON.stringify(warning)).toContain("has failed here");

  const again = await box.json(["memory", "learn"]);
  expect(again.learned.imports.map(({ added, updated }) => added + updated)).toEqual([0, 0]);
  expect([again.learned.traps.map(({ times }) => times), await gists(box)]).toEqual([[3], known]);
});

test.each([
  ["", true],
  ["no", false],
])("at a terminal a person is asked once, and answers %p", async (answer, learns) => {
  await using box = project();
  const screen = await installAtTerminal(box, answer);
  expect(screen).toMatch(/3 past sessions[\s\S]*Learn from them now\?/);
  expect([screen.includes("rtk bun"), (await gists(box)) !== "", await needs(box)]).toEqual([learns, learns, []]);
  expect(await installAtTerminal(box, "yes")).not.toContain("Learn from");
});

test("a new project is asked nothing, and --learn without memory is refused", async () => {
  await using box = new Sandbox({ model: false });
  const refused = await box.run(["install", "--components", "guards", "--learn"]);
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("Install memory too")]);
  expect(await installAtTerminal(box, "yes")).not.toContain("Learn from");
});

test.each([true, false])("--learn works before a first commit, and in git: %p", async (inGit) => {
  await using box = new Sandbox({ model: false, git: false });
  if (inGit) box.git("init", "--quiet");
  claudeSession(box, "s", [{ prompt: "Start the shop" }]);
  expect((await box.json(["install", "--learn"])).learning.learned).toMatchObject({ sessions: 1, commits: 0 });
});

test("text that was erased before the yes is not learned", async () => {
  await using box = project(" --customer=ottilie-brandvold");
  await box.json(["install", "--components", "all"]);
  await box.json(["ledger", "erase", "--text", "ottilie-brandvold", "--yes"]);
  const { learned } = await box.json(["memory", "learn"]);
  expect(learned.sessions).toBe(3);
  const holding = Bun.spawnSync(["grep", "-rl", "ottilie", box.state]);
  expect([holding.exitCode, holding.stdout.toString()]).toEqual([1, ""]);
});
