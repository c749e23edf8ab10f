// The real commands are strings in payloads. None is ever run.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { casesIn, toolCall } from "../support/guarded-project.ts";
import { CONFIG, guardrail } from "../support/ruled-project.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { documentSet } from "./document-sets.ts";
import { readJsonl } from "./sets.ts";
import { interleaved, median } from "./timing.ts";
import { PEERS, pythonPeer } from "./zikaron.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("");
const BANNED = [
  "npm install",
  "yarn",
  "pip install",
  "git rebase",
  "git tag",
  "docker system prune",
  "make deploy",
  "poetry add",
  "grep -P",
  "find /",
];

export const commandRules = (count) =>
  times(count, (at) =>
    guardrail(
      `command-${at}`,
      `check = "ban-commands"\n${at < 10 ? `commands = "${BANNED[at]}"` : at % 2 ? `commands = "tool${at} run"` : `pattern = '\\b(old|legacy)-cli${at}\\s'`}`,
    ),
  );

export const MIXED =
  commandRules(30) +
  times(40, (at) =>
    guardrail(
      `text-${at}`,
      `check = "text-ban"\non = "${at % 2 ? "*.ts" : `src/m${at}/`}"\npattern = '\\blegacyCall${at}\\('`,
    ),
  ) +
  times(10, (at) => guardrail(`path-${at}`, `check = "protected-path"\non = "generated/part${at}/"`)) +
  times(5, (at) => guardrail(`tree-${at}`, `check = "ast-grep"\non = "src/"\npattern = 'unsafe${at}($$$)'`)) +
  times(
    15,
    (at) =>
      `[breadcrumbs.note-${at}]\nat = "touch"\non = "${["src/", "tests/", "docs/"][at] ?? `services/s${at}/`}"\ntext = "A note."\n`,
  );

export function repository(files, config, lines = 40) {
  const box = new Sandbox({ model: false, under: PEERS });
  for (let at = 0; at < files; at++)
    box.write(`src/m${at % 200}/f${at}.ts`, `export const value${at} = ${at};\n`.repeat(lines));
  if (config) box.write(CONFIG, config);
  // Git doubts the entries that are as new as its index.
  Bun.sleepSync(1100);
  box.git("add", ".");
  box.git("-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message", "Add files");
  return box;
}

export function msOf(box, argv, payload) {
  const stdin = payload && Buffer.from(JSON.stringify(payload));
  const startedAt = performance.now();
  Bun.spawnSync(argv, { cwd: box.repo, env: { ...box.env, CLAUDE_PROJECT_DIR: box.repo }, stdin });
  return performance.now() - startedAt;
}

const guard = (box, name, input, more) =>
  msOf(box, [`${BINARY}-guard`], toolCall(box.repo, name, input, { tool_use_id: "t", ...more }));
const AFTER = { hook_event_name: "PostToolUse", tool_response: {} };
const shown = (ms) => `${ms.toFixed(1)} ms`;

async function hundredRules(commands) {
  const sample = commands.filter((_, at) => at % Math.ceil(commands.length / 400) === 0).map(({ command }) => command);
  await using none = repository(200);
  await using ofCommands = repository(200, commandRules(100));
  await using mixed = repository(200, MIXED);
  const rounds = Array.from({ length: 100 }, (_, at) => at);
  const file = (box, at) => box.path(`src/m${at}/f${at}.ts`);
  const calls = {
    "before a real command": [sample, (box, command) => guard(box, "Bash", { command })],
    "before a command that only looks": [
      rounds,
      (box, at) => guard(box, "Bash", { command: `grep -n value ${file(box, at)} | head` }),
    ],
    "after it": [
      rounds,
      (box, at) =>
        guard(box, "Bash", { command: `grep -n value ${file(box, at)} | head` }, { ...AFTER, tool_use_id: "u" }),
    ],
    "before Read": [rounds, (box, at) => guard(box, "Read", { file_path: file(box, at) })],
    "before Edit": [
      rounds,
      (box, at) => guard(box, "Edit", { file_path: file(box, at), old_string: "= ", new_string: "= 1 + " }),
    ],
  };
  const rows = [];
  for (const [call, [inputs, measure]] of Object.entries(calls)) {
    const boxes = Object.entries({ none, ofCommands, mixed });
    const taken = await interleaved(
      inputs,
      Object.fromEntries(boxes.map(([name, box]) => [name, (input) => measure(box, input)])),
    );
    const against = (name) =>
      `${shown(median(taken[name]))} (${(median(taken[name]) / median(taken.none)).toFixed(2)}x)`;
    rows.push({
      call,
      "no rules": shown(median(taken.none)),
      "100 on commands": against("ofCommands"),
      "100 of all kinds": against("mixed"),
    });
  }
  console.log("\nThe guard with 100 rules. Target: at most 1.3x its time with none.");
  console.table(rows);
}

async function shellWrite(files) {
  await using plain = repository(0);
  await using box = repository(files, MIXED);
  const rows = [];
  for (const command of ["make build", "python3 tools/generate.py > src/m1/f1.ts"]) {
    const taken = await interleaved(Array.from({ length: 40 }), {
      hooks: () => {
        box.git("checkout", "--quiet", "src/m1/f1.ts");
        const before = guard(box, "Bash", { command });
        appendFileSync(box.path("src/m1/f1.ts"), "more();\n");
        return before + guard(box, "Bash", { command }, AFTER);
      },
      status: () => msOf(box, ["git", "--no-optional-locks", "status", "--porcelain"]),
      guard: () => guard(plain, "Bash", { command: "ls" }),
    });
    const floor = 2 * median(taken.status) + 2 * median(taken.guard);
    rows.push({
      command,
      "before and after": shown(median(taken.hooks)),
      "2 git status, 2 plain guards": shown(floor),
      ratio: (median(taken.hooks) / floor).toFixed(2),
    });
  }
  console.log(`\nA shell call that writes, among ${files} files, with 100 rules. Target: at most 1.5.`);
  console.table(rows);
}

async function scan(dataDir, withPeer) {
  const hyodo = withPeer && pythonPeer("hyodo", "4.22.4");
  const rows = [];
  for (const name of ["gitbugs", "scifact"]) {
    await using box = new Sandbox({ model: false, under: PEERS });
    const { files } = documentSet(name, dataDir);
    for (const { path, text } of files) box.write(`files/${path}`, text);
    const taken = await interleaved(Array.from({ length: 7 }), {
      rutter: () => msOf(box, [BINARY, "scan", "files"]),
      hyodo: () => (hyodo ? msOf(box, [hyodo, "safe", "files", "--max-files", "0"]) : Number.NaN),
    });
    rows.push({
      set: name,
      files: files.length,
      rutter: shown(median(taken.rutter)),
      hyodo: shown(median(taken.hyodo)),
      ratio: (median(taken.hyodo) / median(taken.rutter)).toFixed(1),
    });
  }
  console.log("\nScanning a folder. Target: 10 times as fast.");
  console.table(rows);
}

export async function rulesBench({ dataDir, withPeer }) {
  await hundredRules(dataDir ? readJsonl(join(dataDir, "commands/real.jsonl")) : await casesIn("sample"));
  await shellWrite(10_000);
  if (dataDir) await scan(dataDir, withPeer);
}
