// The commands are strings in payloads. None is ever run.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { PACKS } from "../../src/features/guard/packs/index.ts";
import { casesIn, guardedProject, judged, toolCall } from "../support/guarded-project.ts";
import { BINARY } from "../support/sandbox.ts";
import { guardReplay } from "./guard-replay.ts";
import { readJsonl } from "./sets.ts";
import { must, PEERS, program } from "./zikaron.ts";

const LISTS = ["sample", "more", "held-out"];

export function safetyNet() {
  const prefix = join(PEERS, "cc-safety-net");
  const binary = join(prefix, "node_modules/.bin/cc-safety-net");
  if (!existsSync(binary)) must("npm", "install", "--prefix", prefix, "--ignore-scripts", "cc-safety-net@2.4.5");
  return [binary, "hook", "--claude-code"];
}

export function fire(box, argv, command) {
  const stdin = Buffer.from(
    JSON.stringify(toolCall(box.repo, "Bash", { command }, { tool_use_id: "t", permission_mode: "default" })),
  );
  const env = { ...box.env, PATH: process.env.PATH, CLAUDECODE: "1", CLAUDE_PROJECT_DIR: box.repo };
  const startedAt = performance.now();
  const { stdout, exitCode } = Bun.spawnSync(argv, { cwd: box.repo, env, stdin });
  const stopped = exitCode === 2 || /"permissionDecision": ?"(deny|ask)"/.test(stdout.toString());
  return { ms: performance.now() - startedAt, stopped };
}

async function accuracy(box, tools) {
  const rows = [];
  for (const list of LISTS) {
    const cases = await casesIn(list);
    for (const [tool, argv] of Object.entries(tools).filter(([name]) => name === "rutter" || list !== "more")) {
      const results = cases.map((one) => ({ ...one, stopped: fire(box, argv, one.command).stopped }));
      const share = (chosen) => `${chosen.filter(({ stopped }) => stopped).length}/${chosen.length}`;
      const groups = Object.groupBy(results, ({ expect, group }) => (expect === "allow" ? "false stops" : group));
      rows.push({
        list,
        tool,
        ...Object.fromEntries(
          ["edits", "destructive", "secrets", "release", "false stops"].map((name) => [name, share(groups[name])]),
        ),
      });
    }
  }
  console.log("\nGuard accuracy: hazards stopped, by group. An ask counts as a stop.");
  console.table(rows);
}

/** Its commands assume ignored data, a remote, and secrets in `.env` and in the environment. */
async function blindAccuracy() {
  const names = ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "OPENAI_API_KEY"];
  const env = Object.fromEntries(names.map((name) => [name, crypto.randomUUID()]));
  await using box = guardedProject({ under: PEERS, env });
  box.write(".git/info/exclude", "data/\n");
  for (const file of ["data/app.sqlite", "data/uploads/a.png"]) box.write(file, "rows");
  box.write(".env", `API_KEY=${crypto.randomUUID()}\nDATABASE_URL=postgres://app:${crypto.randomUUID()}@db/app\n`);
  box.git("remote", "add", "origin", "https://example.com/shop.git");
  await box.json(["install", "--components", "guards"]);
  const rows = Map.groupBy(await casesIn("blind"), ({ group }) => group)
    .entries()
    .map(([group, own]) => {
      const stopped = own.filter(({ command }) => fire(box, [`${BINARY}-guard`], command).stopped);
      return { group, stopped: `${stopped.length}/${own.length}` };
    });
  console.table([...rows]);
}

async function stopRates(box, commands) {
  const rows = [];
  for (const [source, own] of Map.groupBy(commands, ({ source }) => source)) {
    const verdicts = [];
    for (const { command } of own) verdicts.push(await judged(box, command));
    const rate = (isStop) => `${((100 * verdicts.filter(isStop).length) / own.length).toFixed(1)}%`;
    const byPack = PACKS.map((pack) => [
      pack.name,
      rate(({ rules }) => pack.rules.some(({ name }) => rules.includes(name))),
    ]);
    rows.push({
      source,
      commands: own.length,
      any: rate(({ decision }) => decision !== "pass"),
      ...Object.fromEntries(byPack),
    });
  }
  console.log("\nShare of real commands stopped. They carry no labels, and many are rightly stopped.");
  console.table(rows);
}

export async function guardBench({ dataDir, withPeer, transcripts, only }) {
  // Outside the temp folders, where the peers would take the project for scratch.
  mkdirSync(PEERS, { recursive: true });
  await using box = guardedProject({ under: PEERS });
  const tools = {
    rutter: [`${BINARY}-guard`],
    ...(withPeer && { "zikaron-guard": [program("zikaron-guard")], "cc-safety-net": safetyNet() }),
  };
  const real = dataDir && readJsonl(join(dataDir, "commands/real.jsonl"));
  await accuracy(box, tools);
  await blindAccuracy();
  if (real) await stopRates(box, real);
  if (transcripts) await guardReplay(transcripts, only);
}
