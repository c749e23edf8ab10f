// The hooks as an install leaves them, with every component on and the starter rules. The commands are strings in
// payloads, and none is ever run.
import { appendFileSync, cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { casesIn, toolCall } from "../support/guarded-project.ts";
import { CONFIG } from "../support/ruled-project.ts";
import { BINARY, Sandbox, until } from "../support/sandbox.ts";
import { safetyNet } from "./guard.ts";
import { grownTo } from "./memory-speed.ts";
import { MIXED } from "./projects.ts";
import { readJsonl } from "./sets.ts";
import { emptyBinary, floorBinary, interleaved, median, quantile } from "./timing.ts";
import { shellCallsIn } from "./transcripts.ts";
import { PEERS, program } from "./zikaron.ts";

const TIMED_COMMANDS = 600;
const PASSED = { stdout: "ℹ tests 1\nℹ pass 1\nℹ fail 0\n", stderr: "" };

function generate(box, tracked, untracked = 0) {
  box.write("package.json", '{"scripts":{"build":"tsc","test":"node --test"}}');
  box.write(".gitignore", "dist/\n");
  for (let at = 0; at < tracked; at++)
    box.write(`src/m${at % Math.ceil(tracked / 50)}/f${at}.ts`, `export const value = ${at};\n`);
  return () => {
    for (let at = 0; at < untracked; at++) box.write(`data/d${at % 400}/r${at}.json`, `{"row":${at}}\n`);
  };
}

/** `fill` may return what to do once its files are committed. */
async function install(box, memories, fill, cwd = box.repo) {
  box.repo = cwd;
  mkdirSync(cwd, { recursive: true });
  box.git("init", "--quiet");
  const later = fill(box);
  // Git doubts the entries that are as new as its index.
  await Bun.sleep(1100);
  await box.json(["install", "--harness", "claude-code", "--components", "all"]);
  await box.json(["rules", "init"]);
  box.git("add", "--all");
  box.git("-c", "gc.auto=0", "commit", "--quiet", "--no-verify", "--message", "Add files");
  later?.();
  const files = box.git("ls-files").split("\n").slice(0, -1);
  await box.import(
    memories.map(({ gist, content }, at) => ({ gist, content, files: at % 10 ? [] : [files[at % files.length]] })),
  );
  await box.json(["service", "start"]);
  // Hooks beside an indexer have a row of their own.
  while (box.processes("indexer").length > 0) await Bun.sleep(200);
}

function installedHook(box, event) {
  const { command, args } = JSON.parse(box.read(".claude/settings.local.json")).hooks[event][0].hooks[0];
  return [command, ...args];
}

function timeOf(box, argv, payload) {
  const env = { ...box.env, PATH: process.env.PATH, CLAUDECODE: "1", CLAUDE_PROJECT_DIR: box.repo };
  const stdin = Buffer.from(JSON.stringify(payload));
  const startedAt = performance.now();
  Bun.spawnSync(argv, { cwd: box.repo, env, stdin });
  return performance.now() - startedAt;
}

const bash = (box, command) =>
  toolCall(box.repo, "Bash", { command }, { tool_use_id: crypto.randomUUID(), permission_mode: "default" });
const ms = (time) => `${time.toFixed(2)} ms`;
const times = (ratio) => `${ratio.toFixed(2)}x`;

async function beforeShellCalls(rows, { commands, memories, repo, withPeer }) {
  await using box = new Sandbox({ under: PEERS });
  await install(
    box,
    memories,
    repo
      ? () => cpSync(repo, box.repo, { recursive: true, filter: (path) => !/\/\.(?:git|claude)$/.test(path) })
      : () => generate(box, 1000),
  );
  for (const file of box.git("ls-files").split("\n").slice(20, 25)) appendFileSync(box.path(file), "\n");
  const sample = commands
    .filter((_, at) => at % Math.ceil(commands.length / TIMED_COMMANDS) === 0)
    .map(({ command, root }) => (root ? command.replaceAll(root, box.repo) : command));
  const by = (argv) => (command) => timeOf(box, argv, bash(box, command));
  const [hook, empty] = [by(installedHook(box, "PreToolUse")), by([await emptyBinary()])];

  async function against(job, inputs, targets, floors = {}) {
    const taken = await interleaved(inputs, { hook, empty, ...floors });
    for (const [share, target] of targets) {
      const [ours, floor] = [quantile(taken.hook, share), quantile(taken.empty, share)];
      rows.push({
        job: `${job}, ${share === 0.5 ? "median" : "95th percentile"}`,
        rutter: ms(ours),
        against: `empty binary, ${ms(floor)}`,
        ratio: times(ours / floor),
        target,
      });
    }
    for (const name of Object.keys(floors)) {
      const least = median(taken[name]);
      rows.push({ job: `Floor: ${name}`, rutter: ms(least), ratio: times(least / median(taken.empty)) });
    }
  }
  const both = [
    [0.5, "1.3x"],
    [0.95, "2.5x"],
  ];
  {
    const socket = join(box.base, "floor.sock");
    await using service = Bun.spawn([await floorBinary("service"), socket, box.base]);
    await service.stdout.getReader().read();
    await against(`Before ${sample.length} shell calls`, sample, both, {
      "a relay to a service that only parses": by([await floorBinary("relay"), socket]),
    });
  }

  const few = sample.filter((_, at) => at % 4 === 0);
  for (const [name, argv, target] of withPeer
    ? [
        ["zikaron-guard", [program("zikaron-guard")], "8x"],
        ["cc-safety-net", safetyNet(), "11x"],
      ]
    : []) {
    const taken = await interleaved(few, { hook, peer: by(argv) });
    const [ours, theirs] = [median(taken.hook), median(taken.peer)];
    rows.push({
      job: "The same, median",
      rutter: ms(ours),
      against: `${name}, ${ms(theirs)}`,
      ratio: `${times(theirs / ours)} faster`,
      target,
    });
  }

  const config = box.read(CONFIG);
  box.write(CONFIG, config + MIXED);
  await against("With 100 more rules", few, [[0.5, ""]]);
  box.write(CONFIG, config);

  box.write(join(box.home, ".config/rutter/config.toml"), "[service]\nenabled = false\n");
  await box.json(["service", "stop"]);
  const alone = await floorBinary("alone");
  await against("With no service", few, [[0.5, "3.5x"]], {
    "git, the parser and four stores": by([alone]),
    "the same, with the pipeline loaded and not run": by([alone, "with-code"]),
  });
  box.write(join(box.home, ".config/rutter/config.toml"), "");

  await box.import(grownTo(5000, memories, [{ memories }]).slice(memories.length));
  await box.json(["service", "start"]);
  for (const [at, { gist, content }] of grownTo(3000, memories, [{ memories }]).entries())
    box.write(join(box.base, `notes/${at}.md`), `# ${gist}\n\n${content}\n`);
  const { results } = await box.json(["memory", "list", "--limit", "100"]);
  const chores = {
    erases: () => box.run(["memory", "erase", results.pop().id, "--yes"]),
    "backs up": () => box.run(["backup"]),
    indexes: () =>
      box.run([
        "knowledge",
        "add",
        `n${results.pop().id}`,
        "--path",
        join(box.base, "notes"),
        "--description",
        "Notes",
        "--wait",
      ]),
  };
  for (const [name, chore] of Object.entries(chores)) {
    let isDone = false;
    const busy = (async () => {
      while (!isDone) await chore();
    })();
    // Each turn of the loop lets the chore start again.
    const taken = await interleaved(few, { hook, empty, pause: () => Bun.sleep(0) });
    isDone = true;
    await busy;
    const [ours, floor] = [median(taken.hook), median(taken.empty)];
    rows.push({
      job: `While Rutter ${name}, median`,
      rutter: ms(ours),
      against: `empty binary, ${ms(floor)}`,
      ratio: times(ours / floor),
      target: "1.3x",
    });
  }
}

/** An edit, then a build that writes ignored files, then a run of tests: the four hooks around those two. */
function round(box) {
  const [before, after] = ["PreToolUse", "PostToolUse"].map((event) => installedHook(box, event));
  const around = (call, effect) => {
    const first = timeOf(box, before, call);
    effect?.();
    return (
      first + timeOf(box, after, { ...call, hook_event_name: "PostToolUse", tool_response: PASSED, duration_ms: 100 })
    );
  };
  return async () => {
    const content = `export const value = ${Math.random()};\n`;
    around(toolCall(box.repo, "Write", { file_path: box.path("src/m0/f0.ts"), content }), () =>
      box.write("src/m0/f0.ts", content),
    );
    await Bun.sleep(50);
    const build = () => Array.from({ length: 20 }, (_, at) => box.write(`dist/f${at}.js`, content));
    return around(bash(box, "npm run build"), build) + around(bash(box, "npm test"));
  };
}

async function aroundBuilds(rows, { memories }) {
  await using small = new Sandbox({ under: PEERS });
  await using large = new Sandbox({ under: PEERS });
  await install(small, memories, () => generate(small, 100));
  await install(large, memories, () => generate(large, 100_000, 20_000));
  const taken = await interleaved(Array.from({ length: 41 }), { large: round(large), small: round(small) });
  const [ours, floor] = [median(taken.large), median(taken.small)];
  const job = "Around a build and a test run, 100,000 + 20,000 files";
  rows.push({ job, rutter: ms(ours), against: `100 files, ${ms(floor)}`, ratio: times(ours / floor), target: "1.5x" });
  rows.push({ job: "The first time", rutter: ms(taken.large[0]), against: `100 files, ${ms(taken.small[0])}` });
  if ((await large.run(["check", "status"])).code !== 0) throw new Error("The runs did not count.");
}

/** Each hook around a shell call and an edit that change one file. It gives their times by name. */
function keptRound(box) {
  const [before, after] = ["PreToolUse", "PostToolUse"].map((event) => installedHook(box, event));
  return async () => {
    const taken = {};
    for (const name of ["a shell call", "an edit"]) {
      const [old_string, new_string] = [box.read("src/m0/f0.ts"), `export const value = ${Math.random()};\n`];
      const edit = { file_path: box.path("src/m0/f0.ts"), old_string, new_string };
      const call =
        name === "an edit"
          ? toolCall(box.repo, "Edit", edit, { tool_use_id: crypto.randomUUID() })
          : bash(box, "node generate.js");
      taken[`Before ${name}`] = timeOf(box, before, call);
      box.write("src/m0/f0.ts", new_string);
      taken[`After ${name}`] = timeOf(box, after, { ...call, hook_event_name: "PostToolUse", tool_response: PASSED });
      await Bun.sleep(50);
    }
    return taken;
  };
}

async function withCheckpoints(rows, { memories }) {
  await using boxes = new AsyncDisposableStack();
  const states = {
    clean: () => {},
    "1,000 dirty files": (box) => {
      for (const file of box.git("ls-files", "src").split("\n").slice(0, 1000))
        appendFileSync(box.path(file), "// work\n");
    },
    "a 1 GB untracked file": (box) => {
      const piece = crypto.getRandomValues(Buffer.alloc(2 ** 20));
      for (let at = 0; at < 1024; at++) appendFileSync(box.path("video.bin"), piece);
    },
  };
  const rounds = {};
  for (const [name, dirty] of Object.entries(states)) {
    const box = boxes.use(new Sandbox({ under: PEERS }));
    await install(box, memories, () => generate(box, 2000));
    dirty(box);
    rounds[name] = keptRound(box);
  }
  const { clean, ...others } = await interleaved(Array.from({ length: 42 }), rounds);
  for (const [name, taken] of Object.entries(others)) {
    const add = (job, timeIn) => {
      const [ours, floor] = [timeIn(taken), timeIn(clean)];
      rows.push({
        job: `${job}, ${name}`,
        rutter: ms(ours),
        against: `clean, ${ms(floor)}`,
        ratio: times(ours / floor),
      });
    };
    add("Before the first call", ([first]) => first["Before a shell call"]);
    add("After the first call", ([first]) => first["After a shell call"]);
    for (const hook of Object.keys(taken[0])) add(hook, (all) => median(all.slice(1).map((one) => one[hook])));
  }
}

const pssOf = (pid) => Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) / 1024;

async function openProjects(rows, { memories, prompts, commands }) {
  await using box = new Sandbox({ under: PEERS });
  await using servers = new AsyncDisposableStack();
  const pids = [];
  for (let at = 0; at < 8; at++) {
    await install(box, memories, () => generate(box, 1000), join(box.base, `project-${at}`));
    const server = servers.use(await box.mcp({ command: BINARY, args: ["mcp", "--components", "all"] }));
    pids.push(server.client.transport.pid);
    await server.client.listTools();
    timeOf(box, installedHook(box, "SessionStart"), {
      hook_event_name: "SessionStart",
      session_id: "s",
      cwd: box.repo,
    });
    for (const { text } of prompts.slice(0, 10))
      await box.push(text, { session_id: "s" }, { args: ["--components", "all"] });
    await server.call("memory_search", { query: prompts[0].text });
    for (const { command } of commands.slice(0, 50)) timeOf(box, installedHook(box, "PreToolUse"), bash(box, command));
    await round(box)();
  }
  await until(() => box.processes("indexer").length === 0, "the indexers have ended");
  await Bun.sleep(3000);
  const [service, mcp] = [box.processes(), pids].map((own) => own.reduce((sum, pid) => sum + pssOf(pid), 0));
  const parts = `service ${service.toFixed(0)} MB, MCP servers ${mcp.toFixed(0)} MB`;
  rows.push({
    job: "Eight open projects, PSS",
    rutter: `${(service + mcp).toFixed(0)} MB`,
    against: parts,
    target: "300 MB",
  });
}

export async function hooksBench([{ memories, prompts }], { dataDir, transcripts, repo, withPeer, only }) {
  mkdirSync(PEERS, { recursive: true });
  const commands = transcripts
    ? shellCallsIn(transcripts)
    : dataDir
      ? readJsonl(join(dataDir, "commands/real.jsonl"))
      : await casesIn("sample");
  const parts = {
    calls: beforeShellCalls,
    builds: aroundBuilds,
    checkpoints: withCheckpoints,
    ...(process.platform === "linux" && { memory: openProjects }),
  };
  const rows = [];
  for (const name of only?.split(",") ?? Object.keys(parts))
    await parts[name](rows, { commands, memories, prompts, repo, withPeer });
  console.table(rows);
}
