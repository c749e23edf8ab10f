import { describe, expect, test } from "bun:test";
import { appendFileSync, mkdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { takeEnvironmentFrom } from "../../src/core/base/environment.ts";
import { findProject } from "../../src/core/project/project.ts";
import { findTranscripts } from "../../src/entry/registry/transcripts.ts";
import { harnessNamed } from "../../src/harness/index.ts";
import { claudeFolder, claudeRecords, claudeSession, codexRecords, geminiRecords, jsonLines } from "../support/past.ts";
import { anyText, holds } from "../support/property.ts";
import { Sandbox } from "../support/sandbox.ts";
import { claude } from "./claude-code.ts";
import { codex, gemini } from "./other-agents.ts";

const WRITERS = { "claude-code": claudeRecords, codex: codexRecords, "gemini-cli": geminiRecords };

/** Through the variables that move each agent's folder. */
async function foundIn({ home, repo }, folder = repo) {
  const variables = { CLAUDE_CONFIG_DIR: `${home}/.claude`, CODEX_HOME: `${home}/.codex`, GEMINI_CLI_HOME: home };
  takeEnvironmentFrom(() => ({ variables, cwd: folder }));
  try {
    return await findTranscripts(findProject(folder));
  } finally {
    takeEnvironmentFrom(() => undefined);
  }
}

/** As the writers take it. */
function brief({ kind, text, command, output, exitCode, path }) {
  return kind === "shell" ? { shell: command, output, exitCode } : { [kind]: text ?? path };
}

async function stepsOf(harness, records) {
  await using box = new Sandbox({ git: false });
  const file = box.write("session.jsonl", jsonLines(records));
  return [...(await harnessNamed(harness).transcripts()).open(file).steps()];
}

describe.each(Object.keys(WRITERS))("%s", (harness) => {
  test("reads what the agent itself writes", async () => {
    await using box = new Sandbox();
    const [prompt, shell, text] = ["Mend the build", "echo broken; exit 3", "It is mended."];
    const replies = [{ shell }, { write: "a.txt", input: "x" }, { text }];
    if (harness === "claude-code")
      await claude(box, prompt, {
        args: ["--allowedTools", "Bash,Write"],
        replies: [
          { tool: "Bash", input: { command: shell } },
          { tool: "Write", input: { file_path: box.path("a.txt"), content: "x" } },
          { text },
        ],
      });
    else await { codex, "gemini-cli": gemini }[harness](box, prompt, replies);
    const found = await foundIn(box);
    expect(found).toMatchObject([{ harness, cwd: box.repo }]);
    const steps = [...found[0].steps()].filter(({ typedByPerson }) => typedByPerson !== false);
    expect(steps.map(brief)).toEqual([
      { prompt },
      { shell, output: expect.stringMatching(/^broken\s*$/), exitCode: 3 },
      { edit: box.path("a.txt") },
      { reply: text },
    ]);
    expect(steps[1].cwd).toBe(box.repo);
    if (harness !== "gemini-cli") expect(steps[0].branch).toBe(box.git("branch", "--show-current").trim());
  });

  test("gives each step once, among broken lines and wherever the file had ended before", async () => {
    await using box = new Sandbox({ git: false });
    const reader = await harnessNamed(harness).transcripts();
    const words = fc
      .tuple(anyText, fc.constantFrom(0, 0, 0, 40_000))
      .map(([text, more]) => `w${text}${"x".repeat(more)}.`);
    const step = fc.oneof(
      fc.record({ prompt: words }),
      fc.record({ reply: words }),
      fc.record({ shell: words, output: words, exitCode: fc.nat(3) }),
      fc.record({ edit: fc.constantFrom("/p/a.ts", "/p/ü b.md") }),
    );
    const odd = { type: fc.constantFrom("user", "assistant", "progress", "gemini", "response_item", "new") };
    const noise = fc.oneof(
      fc.json(),
      anyText.map((text) => `{"type":"user",${text}`),
      fc
        .record({ ...odd, message: fc.jsonValue(), payload: fc.jsonValue(), toolCalls: fc.jsonValue() })
        .map(JSON.stringify),
    );
    const property = fc.property(fc.array(step), fc.array(fc.tuple(fc.nat(), noise)), fc.nat(), (steps, junk, cut) => {
      const all = [{ prompt: "Begin" }, ...steps];
      const [first, ...lines] = WRITERS[harness](all, { cwd: "/p" }).map((record) => JSON.stringify(record));
      for (const [at, line] of junk) lines.splice(at % (lines.length + 1), 0, line);
      const bytes = Buffer.from([first, ...lines].join("\n"));
      const file = box.write("session.jsonl", bytes);
      expect([...reader.open(file).steps()].map(brief)).toEqual(all);

      const size = first.length + (cut % (bytes.length - first.length + 1));
      truncateSync(file, size);
      const before = [...reader.open(file).steps()];
      appendFileSync(file, bytes.subarray(size));
      expect([...before, ...reader.open(file).steps(size)].map(brief)).toEqual(all);
    });
    holds(property, 150);
  });
});

test("a subagent of Claude Code belongs to its session", async () => {
  await using box = new Sandbox();
  await claude(box, "Look around", {
    args: ["--allowedTools", "Bash,Agent"],
    replies: [{ tool: "Agent", input: { description: "Look", prompt: "List it", subagent_type: "general-purpose" } }],
    subagentReplies: [{ tool: "Bash", input: { command: "echo inner" } }],
  });
  const found = await foundIn(box);
  expect([found.length, new Set(found.map(({ session }) => session)).size]).toEqual([2, 1]);
  const steps = found.flatMap((transcript) => [...transcript.steps()]);
  expect(steps.filter(({ typedByPerson }) => typedByPerson).map(brief)).toEqual([{ prompt: "Look around" }]);
  expect(steps.find(({ command }) => command)).toMatchObject({ output: "inner", subagent: expect.any(String) });
});

test("finds sessions of subfolders and worktrees, and none of a neighbour", async () => {
  await using box = new Sandbox({ name: "my-shop" });
  const [linked, nested] = [join(box.base, "elsewhere"), box.path("vendor/other")];
  box.git("worktree", "add", "--quiet", linked);
  box.git("init", "--quiet", nested);
  const ours = [box.repo, box.path("api"), linked, join(linked, "web")];
  const others = [join(box.base, "my/shop"), `${box.repo}-admin`, `${box.repo}2`, box.base, nested];
  for (const [at, cwd] of [...ours, ...others].entries()) {
    const [steps, given] = [[{ prompt: "Hello" }], { cwd, session: `s${at}` }];
    claudeSession(box, given.session, steps, { cwd });
    box.write(`${box.home}/.codex/sessions/2026/03/04/rollout-${at}.jsonl`, jsonLines(codexRecords(steps, given)));
    box.write(`${box.home}/.gemini/tmp/p${at}/.project_root`, cwd);
    box.write(`${box.home}/.gemini/tmp/p${at}/chats/session.jsonl`, jsonLines(geminiRecords(steps, given)));
  }
  const folder = claudeFolder(box.home, box.repo);
  box.write(`${folder}/stray.jsonl`, jsonLines(claudeRecords([{ prompt: "Whose?" }], { cwd: "/gone" })));
  box.write(`${folder}/empty.jsonl`, "");
  mkdirSync(`${folder}/folder.jsonl`);
  Bun.spawnSync(["mkfifo", `${folder}/pipe.jsonl`]);
  for (const from of [box.repo, linked])
    expect((await foundIn(box, from)).map(({ harness, cwd }) => `${harness} ${cwd}`).sort()).toEqual(
      Object.keys(WRITERS)
        .flatMap((harness) => ours.map((cwd) => `${harness} ${cwd}`))
        .sort(),
    );
});

test("finds sessions that moved with the project, and Gemini CLI's older documents", async () => {
  await using box = new Sandbox();
  const records = claudeRecords([{ prompt: "Before the move" }], { cwd: "/gone/shop" });
  box.write(`${claudeFolder(box.home, box.repo)}/moved.jsonl`, jsonLines(records));
  const [header, ...messages] = geminiRecords([{ prompt: "Old" }, { shell: "ls", output: "a", exitCode: 2 }], {});
  const chats = `${box.home}/.gemini/tmp/${Bun.SHA256.hash(box.repo, "hex")}/chats`;
  box.write(`${chats}/session-1.json`, JSON.stringify({ ...header, messages }, null, 2));
  const steps = (await foundIn(box)).flatMap((transcript) => [...transcript.steps()].map(brief));
  expect(steps).toEqual([{ prompt: "Before the move" }, { prompt: "Old" }, { shell: "ls", output: "a", exitCode: 2 }]);
});

test("Claude Code: a refused call is no step, and the harness's own words are not a person's", async () => {
  const records = claudeRecords(
    [
      { prompt: "<command-name>/clear</command-name>" },
      { prompt: "<ide_opened_file>a.ts</ide_opened_file>\nMend this" },
      { shell: "sleep 900", output: "Command running in background with ID: b1" },
      { shell: "make deploy" },
    ],
    { cwd: "/p" },
  );
  Object.assign(records.at(-1).message.content[0], { is_error: true, content: "The user doesn't want to proceed." });
  expect(await stepsOf("claude-code", records)).toMatchObject([
    { typedByPerson: false },
    { typedByPerson: true, text: "Mend this" },
    { command: "sleep 900", exitCode: undefined },
  ]);
});

test("Codex: a command that outlasts its call ends in a later one, or never", async () => {
  const turn = (name, call_id, values, output) =>
    [
      { type: "function_call", name, call_id, arguments: JSON.stringify(values) },
      { type: "function_call_output", call_id, output },
    ].map((payload) => ({ type: "response_item", payload }));
  const steps = await stepsOf("codex", [
    ...codexRecords([], { cwd: "/p" }),
    ...turn("exec_command", "a", { cmd: "make", workdir: "api" }, "Process running with session ID 5\nOutput:\none\n"),
    ...turn("exec_command", "b", { cmd: "serve" }, "Process running with session ID 6\nOutput:\nup\n"),
    ...turn("exec_command", "c", { cmd: "refused" }, "aborted by user"),
    ...turn("write_stdin", "d", { session_id: 5 }, "Process exited with code 2\nOutput:\ntwo\n"),
  ]);
  expect(steps).toMatchObject([
    { id: "a", command: "make", cwd: "/p/api", output: "one\ntwo\n", exitCode: 2 },
    { command: "serve", output: "up\n", exitCode: undefined },
  ]);
});
