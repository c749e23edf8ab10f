import { appendFileSync } from "node:fs";
import { findProject } from "../../src/core/project/project.ts";
import { Tree } from "../../src/core/worktree/tree.ts";
import { Worktree } from "../../src/core/worktree/worktree.ts";
import { WHOLE_TREE } from "../../src/features/evidence/checks/inputs.ts";
import { Ledger } from "../../src/features/evidence/ledger/ledger.ts";
import { BINARY } from "../support/sandbox.ts";
import { msOf, repository } from "./projects.ts";
import { floorBinary, interleaved, median, timed } from "./timing.ts";
import { pythonPeer } from "./zikaron.ts";

const rounds = (length) => Array.from({ length });
const shown = (ms) => `${ms.toFixed(1)} ms`;

export async function compare(
  rows,
  job,
  count,
  own,
  other,
  target,
  asRatio = (a, b) => `${(a / b).toFixed(2)}x its time`,
) {
  const taken = await interleaved(rounds(count), { own, other });
  const [a, b] = [median(taken.own), median(taken.other)];
  rows.push({ job, rutter: shown(a), against: shown(b), result: asRatio(a, b), target });
}

const faster = (a, b) => `${(b / a).toFixed(1)}x faster`;

async function besideChimera(rows) {
  const chimera = pythonPeer("chimera-memory", "0.26.4");
  await using box = repository(2000, '[checks.values]\nrun = "grep -rq value src"');
  msOf(box, [chimera, "init"]);
  box.git("commit", "--quiet", "--all", "--allow-empty", "--message", "Ignore");
  await box.json(["trust"]);
  for (let at = 0; at < 20; at++) appendFileSync(box.path(`src/m${at}/f${at}.ts`), "more();\n");
  await compare(
    rows,
    "check -- true / chimera wrap",
    20,
    () => msOf(box, [BINARY, "check", "--", "true"]),
    () => msOf(box, [chimera, "wrap", "--", "true"]),
    "8x",
    faster,
  );
  const floor = [await floorBinary("check"), box.path("../floor.db")];
  for (const [job, argv] of [
    ["Floor: four runs of git and one row", floor],
    ["Floor: the same, with the command loaded and not run", [...floor, "with-code"]],
    ["Floor: the same, with a hash for each file of the index", [...floor, "with-digest"]],
  ])
    await compare(
      rows,
      job,
      20,
      () => msOf(box, argv),
      () => msOf(box, [chimera, "wrap", "--", "true"]),
      "",
      faster,
    );
  await box.json(["check"]);
  const output = ["--output", box.path("../PR_EVIDENCE.md")];
  await compare(
    rows,
    "report on the terminal / chimera xray generate",
    20,
    () => msOf(box, [BINARY, "report"]),
    () => msOf(box, [chimera, "xray", "generate", ...output]),
    "8x",
    faster,
  );
  await compare(
    rows,
    "report in Markdown, with dependents / chimera xray generate",
    20,
    () => msOf(box, [BINARY, "report", ...output]),
    () => msOf(box, [chimera, "xray", "generate", ...output]),
    "8x",
    faster,
  );
}

async function atScale(rows) {
  await using large = repository(100_000, "# None\n", 1);
  appendFileSync(large.path("src/m1/f1.ts"), "more();\n");
  const project = findProject(large.repo);
  const status = () => msOf(large, ["git", "--no-optional-locks", "status", "--porcelain"]);
  await compare(
    rows,
    "digest of 100,000 files / git status",
    9,
    () => timed(async () => (await Tree.of(new Worktree(project))).digest(WHOLE_TREE)),
    status,
    "at most 2x",
  );

  await using full = repository(20);
  await using empty = repository(20);
  for (const box of [full, empty]) await box.json(["check", "--json", "--", "true"]);
  const ledger = new Ledger(findProject(full.repo));
  const [run] = ledger.entries("kind = 'run'", []);
  ledger.append(
    rounds(100_000).map((_, at) =>
      at % 10 ? { kind: "call", actor: "a", facts: { tool: "Bash" } } : { ...run, text: { output: "x".repeat(500) } },
    ),
  );
  ledger.close();
  const check = (box) => () => msOf(box, [BINARY, "check", "--", "true"]);
  await compare(rows, "check -- true, 100,000 entries / a few", 30, check(full), check(empty), "no slower");
}

export async function evidenceBench({ withPeer }) {
  const rows = [];
  if (withPeer) await besideChimera(rows);
  await atScale(rows);
  console.log("\nEvidence: medians, interleaved.");
  console.table(rows);
}
