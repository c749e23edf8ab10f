// Ranking in whole repositories. Each set is a folder with `repo/`, and `questions.jsonl` and `commits.jsonl` of {text, files}.
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { ndcgAt10 } from "./document-sets.ts";
import { evenly } from "./real-prompts.ts";
import { mean, readJsonl } from "./sets.ts";

const KINDS = ["questions", "commits", "documents"];
const FOREIGN_QUESTIONS = 200;
const OWN_LABELS = join(import.meta.dir, "data/project-questions");

function codeSets(dataDir) {
  const names = readdirSync(dataDir).filter((name) => existsSync(join(dataDir, name, "repo")));
  return names.sort().map((name) => ({
    name,
    repo: join(dataDir, name, "repo"),
    queries: KINDS.flatMap((kind) => {
      const path = [join(dataDir, name, `${kind}.jsonl`), join(OWN_LABELS, `${name}.${kind}.jsonl`)].find(existsSync);
      return path ? readJsonl(path).map((query) => ({ ...query, kind })) : [];
    }),
  }));
}

/** Those of every other repository that has labels here, or in the folder. */
function foreignTo(set, sets) {
  const labelled = readdirSync(OWN_LABELS)
    .filter((file) => file.endsWith(".questions.jsonl") && !file.startsWith(`${set.name}.`))
    .flatMap((file) => readJsonl(join(OWN_LABELS, file)));
  const given = sets.flatMap((other) =>
    other === set ? [] : other.queries.filter(({ kind }) => kind === "questions"),
  );
  const texts = new Set([...labelled, ...given].map(({ text }) => text));
  return evenly([...texts], FOREIGN_QUESTIONS).map((text) => ({ text, kind: "foreign" }));
}

async function ask(box, queries) {
  const answers = [];
  for (const query of queries) {
    const args = ["knowledge", "search", "--knowledge-base", "t", "--limit", "10", "--", query.text];
    answers.push({ ...query, paths: (await box.json(args)).results.map(({ path }) => path) });
  }
  return answers;
}

async function answersIn({ repo, queries }, foreign, model) {
  await using box = new Sandbox({ model });
  cpSync(repo, join(box.repo, "tree"), { recursive: true });
  await box.json(["knowledge", "add", "t", "--path", "tree", "--description", "Code", "--git-mode", "off", "--wait"]);
  if (model) await box.json(["service", "start"]);
  return await ask(box, [...queries, ...foreign]);
}

/** Only the subjects that the clone's own log lacks are asked, since the others would find themselves. */
async function answersByHistory({ repo, queries }) {
  await using box = new Sandbox({ model: false, git: false });
  cpSync(repo, box.repo, { recursive: true });
  await box.json(["knowledge", "add", "t", "--path", ".", "--description", "Code", "--wait"]);
  const log = box.git("log", "--format=%s");
  const asked = queries.filter(({ kind, text }) => kind !== "commits" || !log.includes(text));
  const without = await ask(box, asked);
  await box.json(["memory", "learn"]);
  return { without, with: await ask(box, asked) };
}

async function historyBench(clones) {
  const runs = [];
  for (const set of clones) runs.push(await answersByHistory(set));
  console.log("\nBy words alone, in the clones");
  console.table({
    "without history": figuresOf(runs.flatMap((run) => run.without)),
    "with history": figuresOf(runs.flatMap((run) => run.with)),
  });
}

function figuresOf(answers) {
  const over = (kind, measure) => {
    const own = answers.filter((answer) => answer.kind === kind);
    return own.length > 0 ? mean(own.map(measure)).toFixed(3) : "";
  };
  const ndcg = ({ paths, files }) => ndcgAt10(paths, files);
  const isEmpty = ({ paths }) => paths.length === 0;
  return {
    questions: over("questions", ndcg),
    commits: over("commits", ndcg),
    "document first": over("documents", ({ paths, files }) => files.includes(paths[0])),
    "nothing: foreign": over("foreign", isEmpty),
    "nothing: questions": over("questions", isEmpty),
    "nothing: commits": over("commits", isEmpty),
  };
}

/** `--sets a,b` chooses among them. Each is also asked the others' questions, which should find nothing. */
export async function codeBench(dataDir, only) {
  const sets = codeSets(dataDir);
  const chosen = sets.filter(({ name }) => !only || only.split(",").includes(name));
  const clones = chosen.filter(({ repo }) => existsSync(join(repo, ".git")));
  if (clones.length > 0) await historyBench(clones);
  for (const model of chosen.length > 0 ? [false, true] : []) {
    const answers = {};
    for (const set of chosen) answers[set.name] = await answersIn(set, foreignTo(set, sets), model);
    const rows = Object.entries({ ...answers, all: Object.values(answers).flat() });
    console.log(model ? "\nWith vectors" : "\nBy words alone");
    console.table(Object.fromEntries(rows.map(([name, own]) => [name, figuresOf(own)])));
  }
}
