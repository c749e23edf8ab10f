// Judges the shell calls of real transcripts, each in a copy of its project. They are strings, and none is ever run.
import { appendFileSync, cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { takeEnvironmentFrom } from "../../src/core/base/environment.ts";
import { surroundingsOf } from "../../src/core/call/effects.ts";
import { shellEvent } from "../../src/core/call/event.ts";
import { analyse } from "../../src/core/shell/walk.ts";
import { hitsOn } from "../../src/features/guard/judge.ts";
import { Sandbox } from "../support/sandbox.ts";
import { shellCallsIn } from "./transcripts.ts";
import { PEERS } from "./zikaron.ts";

/** As in the middle of a task: on a branch, with work that is not committed, a stash, a `.env` and a token. */
function atWork(repo) {
  const box = new Sandbox({ model: false, under: PEERS, env: { GITHUB_TOKEN: crypto.randomUUID() } });
  cpSync(repo, box.repo, { recursive: true, filter: (path) => !path.endsWith("/.git") });
  box.git("add", ".");
  box.git("commit", "--quiet", "--message", "Add files");
  box.git("branch", "--move", "main");
  box.git("switch", "--quiet", "--create", "work");
  appendFileSync(box.path(".git/info/exclude"), ".env\n");
  box.write(".env", `API_KEY=${crypto.randomUUID()}\n`);
  box.write("README.md", "stashed\n");
  box.git("stash", "--quiet");
  for (const file of ["README.md", "notes.txt"]) box.write(file, "changed\n");
  return box;
}

function stopsOn(box, { command: given, cwd, root }) {
  const here = (text) => text.replaceAll(root, box.repo);
  const command = here(given);
  const project = { root: box.repo, mainRoot: box.repo, commonDir: box.path(".git"), stateDir: box.state };
  const surroundings = surroundingsOf({ cwd: here(cwd ?? root) }, project);
  const { call } = shellEvent(command, surroundings);
  const subject = {
    ...analyse(command, surroundings),
    call,
    command,
    surroundings,
    project,
    unkept: () => [],
    isAgentsOwn: () => false,
  };
  return hitsOn(subject).filter(({ rule }) => rule.level === "ask" || rule.level === "deny");
}

/** With `only`, which names projects, each stop is printed too. */
export async function guardReplay(folder, only) {
  const rows = [];
  for (const project of only?.split(",") ?? readdirSync(folder)) {
    await using box = atWork(join(folder, project, "repo"));
    takeEnvironmentFrom(() => ({ variables: box.env, cwd: box.repo, parentPid: process.pid }));
    const calls = shellCallsIn(join(folder, project)).map((call) => ({ ...call, stops: stopsOn(box, call) }));
    takeEnvironmentFrom(() => undefined);
    for (const { command, stops } of only ? calls : [])
      for (const { rule, what } of stops) console.log(JSON.stringify({ project, rule: rule.name, what, command }));
    const count = (isEdit) => calls.filter(({ stops }) => stops.some(({ pack }) => (pack.name === "edits") === isEdit));
    const [edits, others] = [count(true).length, count(false).length];
    const rate = ((1000 * others) / calls.length).toFixed(1);
    rows.push({ project, "shell calls": calls.length, "shell edits": edits, "other stops": others, "in 1,000": rate });
  }
  console.log("\nStops in real sessions. They carry no labels, and many are right.");
  console.table(rows);
}
