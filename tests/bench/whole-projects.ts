// A new project, and one ten times the usual size, each with every component on.
import { Database } from "bun:sqlite";
import { findProject } from "../../src/core/project/project.ts";
import { Ledger } from "../../src/features/evidence/ledger/ledger.ts";
import { NO_CONSOLE } from "../support/ruled-project.ts";
import { MODEL_CACHE } from "../support/sandbox.ts";
import { addTasks } from "../support/task-race.ts";
import { ALL } from "../support/whole-project.ts";
import { grownTo } from "./memory-speed.ts";
import { repository } from "./projects.ts";

const EMBEDDED = 3000;
const CONFIG = `[checks.values]\nrun = "grep -q value src/m1/f1.ts"\n${NO_CONSOLE}`;

/** Embedding them all would take twenty minutes. Past the first few thousand, each borrows an earlier one's vector. */
async function addMemories(box, memories) {
  await box.import(memories.slice(0, EMBEDDED));
  if (memories.length <= EMBEDDED) return;
  await box.json(["service", "stop"]);
  const stdin = memories
    .slice(EMBEDDED)
    .map((memory) => JSON.stringify(memory))
    .join("\n");
  await box.json(["memory", "import", "-"], { stdin, env: { XDG_CACHE_HOME: box.home } });
  using db = new Database(`${box.state}/memory.db`);
  db.run(`PRAGMA busy_timeout = 60000;
    CREATE TEMP TABLE lender AS SELECT id, 1 + id % ${EMBEDDED} AS vector FROM passage WHERE id > (SELECT max(passage) FROM passage_vector);
    INSERT INTO passage_vector SELECT lender.id, model, lender.id, whole, title, token_ids FROM lender JOIN passage_vector ON passage_vector.id = vector;
    INSERT INTO passage_tokens SELECT lender.id, tokens FROM lender JOIN passage_tokens ON passage_tokens.id = vector`);
}

/** As agents leave it: sessions of a hundred entries, nine in ten of them tool calls. */
async function addEntries(box, count) {
  await box.json(["check"]);
  const ledger = new Ledger(findProject(box.repo));
  const [run] = ledger.entries("kind = 'run'", []);
  const entries = Array.from({ length: count }, (_, at) => {
    const actor = `claude-code:s${Math.floor(at / 100)}`;
    const time = Date.now() - (count - at) * 60_000;
    if (at % 100 === 0) return { kind: "session", actor, at: time, facts: { phase: "start" } };
    if (at % 10) return { kind: "call", actor, at: time, facts: { tool: "Bash" } };
    const facts = { ...run.facts, outcome: at % 70 ? "passed" : "failed" };
    return {
      kind: "run",
      actor,
      at: time,
      subject: run.subject,
      facts,
      text: { ...ledger.textOf(run), output: "x".repeat(500) },
    };
  });
  ledger.append(entries);
  ledger.close();
}

/** `size` files, memories and ledger entries; a tenth as many tasks; and one memory in twenty anchored to a file. */
export async function projectOf(size, sets) {
  const box = repository(size, CONFIG, 1);
  box.env.XDG_CACHE_HOME = MODEL_CACHE;
  const files = box.git("ls-files", "src").trim().split("\n");
  const memories = grownTo(size, sets[0].memories.slice(0, size), sets);
  for (const [at, { gist, content }] of memories.slice(0, size / 50).entries())
    box.write(`docs/${at}.md`, `# ${gist}\n\n${content}\n`);
  box.git("add", "docs");
  box.git("commit", "--quiet", "--message", "Add documents");
  await addMemories(
    box,
    memories.map(({ gist, content }, at) => ({ gist, content, files: at % 20 === 19 ? [files[at]] : [] })),
  );
  await box.json(["install", ...ALL]);
  await box.json(["trust"]);
  await addEntries(box, size);
  await addTasks(box, size / 10, (at) => `lib/m${at}/`);
  await box.json(["knowledge", "add", "docs", "--path", "docs", "--description", "Notes", "--wait"]);
  return box;
}
