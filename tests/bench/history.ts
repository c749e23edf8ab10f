// How soon a project's real transcripts are searchable, and in how much memory.
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { agree, claudeFolder } from "../support/past.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { interleaved, median } from "./timing.ts";
import { transcriptsIn } from "./transcripts.ts";
import { PEERS } from "./zikaron.ts";

const RUNS = 7;
const QUESTION = "why did the tests fail after the rename";

/** Where each agent keeps them, as if every session had been in the sandbox's repository. */
export function placeTranscripts(box, folder) {
  box.write(join(box.home, ".gemini/tmp/repo/.project_root"), box.repo);
  const folders = {
    "claude-code": claudeFolder(box.home, box.repo),
    codex: join(box.home, ".codex/sessions/2026/01/01"),
    "gemini-cli": join(box.home, ".gemini/tmp/repo/chats"),
  };
  return transcriptsIn(folder).reduce((total, { harness, file, cwd, bytes }) => {
    const text = readFileSync(file, "utf8");
    const name = `${{ codex: "rollout-", "gemini-cli": "session-" }[harness] ?? ""}${basename(file)}`;
    box.write(join(folders[harness], name), cwd === "/" ? text : text.replaceAll(cwd, box.repo));
    return total + bytes;
  }, 0);
}

async function measured(box, command) {
  const startedAt = performance.now();
  const child = Bun.spawn(command, { cwd: box.repo, env: box.env, stdout: "ignore", stderr: "ignore" });
  if ((await child.exited) !== 0) throw new Error(`${command.join(" ")} failed.`);
  const { cpuTime, maxRSS } = child.resourceUsage();
  return { ms: performance.now() - startedAt, cpuMs: Number(cpuTime.total) / 1000, maxRSS };
}

function contendersIn(box, deja) {
  const rutter = (...args) => measured(box, [BINARY, "knowledge", ...args]);
  const afresh = (name) => {
    rmSync(join(box.state, "history"), { recursive: true, force: true });
    agree(box);
    return rutter("refresh", ...name);
  };
  return {
    "rutter, sessions": () => afresh(["past-sessions"]),
    "rutter, sessions and commits": () => afresh([]),
    "rutter, nothing new": () => rutter("refresh", "past-sessions"),
    "rutter, a search": () => rutter("search", QUESTION),
    ...(deja && {
      "deja-vu, sessions"() {
        rmSync(join(box.home, ".cache/deja"), { recursive: true, force: true });
        return measured(box, [deja, "index"]);
      },
    }),
  };
}

/** `folder` has one for each project. `repo` gives the commits, and `deja` is a build of deja-vu. */
export async function historyBench(folder, { repo, deja, only }) {
  mkdirSync(PEERS, { recursive: true });
  const rows = [];
  for (const project of only?.split(",") ?? readdirSync(folder)) {
    await using box = new Sandbox({ model: false, under: PEERS });
    box.write(join(box.home, ".config/rutter/config.toml"), "[service]\nenabled = false\n");
    if (repo) box.git("fetch", "--quiet", "--update-head-ok", repo, "+HEAD:refs/heads/main");
    const megabytes = Math.round(placeTranscripts(box, join(folder, project)) / 1e6);
    const taken = await interleaved(Array.from({ length: RUNS }), contendersIn(box, deja));
    for (const [what, runs] of Object.entries(taken)) {
      const [ms, cpuMs, maxRSS] = ["ms", "cpuMs", "maxRSS"].map((key) => runs.map((run) => run[key]));
      const peak = Math.round(Math.max(...maxRSS) / 1e6);
      rows.push({
        project,
        megabytes,
        what,
        ms: Math.round(median(ms)),
        "CPU ms": Math.round(median(cpuMs)),
        "peak MB": peak,
      });
    }
  }
  console.log("\nHistory. Targets: half of deja-vu's time, and under 500 MB. CPU and memory are of the first process.");
  console.table(rows);
}
