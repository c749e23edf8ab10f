// How soon a project's real transcripts are searchable, and in how much memory.
import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { agree, claudeFolder } from "../support/past.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { interleaved, median } from "./timing.ts";
import { shellCallsIn, transcriptsIn } from "./transcripts.ts";
import { PEERS } from "./zikaron.ts";

const RUNS = 7;
const ERRORS_SOUGHT = 100;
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
    // A child's peak memory is never below that of the process which started it.
    Bun.gc(true);
    return total + bytes;
  }, 0);
}

/** Without copying them, since no file's content is needed. */
export function borrowCommits(box, repo) {
  const asked = ["rev-parse", "--path-format=absolute", "--git-path", "objects", "HEAD"];
  const [objects, head] = box.git("-C", repo, ...asked).split("\n");
  box.write(".git/objects/info/alternates", `${objects}\n`);
  box.git("update-ref", "HEAD", head);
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

/** Asks for lines that failed commands printed, and counts those that one of five results quotes. */
async function errorsFound(box, folder) {
  const isError = (line) => /error|fail/i.test(line) && /^[^\p{Cc}]{30,200}$/u.test(line);
  const lines = shellCallsIn(folder).flatMap(({ exitCode, output, root }) =>
    exitCode ? output.split("\n").filter((line) => isError(line.trim()) && !line.includes(root)) : [],
  );
  const distinct = [...new Set(lines.map((line) => line.trim()))];
  const sought = distinct.filter((_, at) => at % Math.ceil(distinct.length / ERRORS_SOUGHT) === 0);
  let found = 0;
  for (const line of sought) {
    const { results } = await box.json(["knowledge", "search", "--", `where did we see this error? ${line}`]);
    if (results.some(({ snippet }) => snippet.includes(line))) found++;
  }
  return `${found} of ${sought.length}`;
}

/** `folder` has one for each project. `repo` gives the commits, and `deja` is a build of deja-vu. */
export async function historyBench(folder, { repo, deja, only }) {
  mkdirSync(PEERS, { recursive: true });
  const [rows, recall] = [[], {}];
  for (const project of only?.split(",") ?? readdirSync(folder)) {
    await using box = new Sandbox({ model: false, under: PEERS });
    box.write(join(box.home, ".config/rutter/config.toml"), "[service]\nenabled = false\n");
    if (repo) borrowCommits(box, repo);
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
    recall[project] = await errorsFound(box, join(folder, project));
  }
  console.log("\nHistory. Targets: half of deja-vu's time, and under 500 MB. CPU and memory are of the first process.");
  console.table(rows);
  console.log("Error lines found:", recall);
}
