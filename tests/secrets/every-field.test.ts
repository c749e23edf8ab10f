// Puts a text into every text field of every operation and hook event, and then looks for it in all that Rutter has
// written and said. The fields come from the registry, so a new one is tried without being listed here.
import { expect, test } from "bun:test";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inputSchemaOf } from "../../src/core/operation/fields.ts";
import { isTool } from "../../src/core/operation/operation.ts";
import { inventory } from "../../src/entry/registry/components.ts";
import { argsOf, COMMANDS, hookCalls } from "../support/calls.ts";
import { idsIn } from "../support/sandbox.ts";
import { ALL, WholeProject } from "../support/whole-project.ts";

const TOKEN = ["ghp", "Zk3Qm9Tx7Lp2Vb8Nw4Rs6Yd1Hf5Jc0AaEeUu"].join("_");
const PASSWORD = "correcthorsebattery";
const MARKER = "zq81mvx0pelican47";
const CONFIG = `[checks.values]\nrun = "grep -q value src/m1/f1.ts"\ntests = false\n[claims]\nlock_on_prompt = true\n`;

const isText = ({ type, items, enum: choices }) => (items ? isText(items) : type === "string" && !choices);
const textFieldsOf = (operation) =>
  Object.entries(inputSchemaOf(operation).properties).filter(([, schema]) => isText(schema));

/** For an operation that stores what it is given: what makes a call of it succeed. `tag` is new each time. */
function samplesIn(box, mcp) {
  const run = async (name, input) => (await mcp.call(name, input)).text;
  const memory = async (tag) => ({
    id: idsIn(await run("memory_remember", { gist: `On ${tag}`, content: "More." }))[0],
  });
  const corpus = async (name) => {
    await run("knowledge_add", { name, path: "docs", description: "Runbooks" });
    return { name };
  };
  const task = async (id, ...steps) => {
    for (const step of ["create", ...steps]) await run(`task_${step}`, { id });
    return { id };
  };
  const completed = async (id) => {
    await task(id);
    await run("task_claim", { id, worktree: true });
    const [, workspace] = new RegExp(`^worktree (.*/${id})$`, "m").exec(box.git("worktree", "list", "--porcelain"));
    box.git("-C", workspace, "commit", "--quiet", "--no-verify", "--allow-empty", "--message", "feat: work");
    await run("task_complete", { id });
    return { id };
  };
  const claim = () => ({ intent: "Change it", scope_path: ["src"], falsifiers: ["values"] });
  return {
    memory_remember: (tag) => ({ gist: `A lesson about ${tag}`, content: "More." }),
    memory_amend: memory,
    memory_retire: memory,
    knowledge_add: (name) => ({ name, path: "docs", description: "Runbooks" }),
    knowledge_edit: corpus,
    knowledge_rename: async (name) => ({ ...(await corpus(name)), new_name: `${name}x` }),
    check: () => ({ command: ["true"] }),
    claim_lock: claim,
    claim_validate: claim,
    session_start: () => box.run(["session", "end"]).then(() => ({})),
    task_create: (id) => ({ id }),
    task_edit: (id) => task(id),
    task_claim: (id) => task(id),
    task_release: (id) => task(id, "claim"),
    task_cancel: (id) => task(id),
    task_complete: async (id) => ({ ...(await task(id, "claim")), in_place: true }),
    task_reopen: async (id) => ({ ...(await completed(id)), reason: "Once more" }),
    task_integrate_enqueue: completed,
    control_message: async (id) => ({ task: (await task(id)).id, text: "Hello" }),
    loop_start: () => ({ checks: ["values"] }),
  };
}

/** Each copy of some data that has the text added to one of its texts. */
function* withEachText(data, text) {
  for (const [key, value] of Object.entries(data)) {
    const changed = typeof value === "string" ? [`${value} ${text()}`] : withEachText(Object(value), text);
    for (const one of changed) yield Array.isArray(data) ? data.with(key, one) : { ...data, [key]: one };
  }
}

async function project() {
  const box = new WholeProject({
    env: { RUTTER_TRUST: "1", DB_PASSWORD: PASSWORD },
  });
  for (const file of ["src/m1/f1.ts", "src/m3/f3.ts"]) box.write(file, "value\n");
  box.write(".rutter/config.toml", CONFIG);
  await box.json(["rules", "init"]);
  await box.json(["install", ...ALL]);
  box.git("add", ".");
  box.git("commit", "--quiet", "--no-verify", "--message", "chore: set up");
  return box;
}

/** Gives what was said, and the fields whose calls succeeded. */
async function fillOperations(box, text) {
  await using mcp = await box.mcp({ args: [...ALL, "--allow-execute"] });
  const [said, taken, samples] = [[], [], samplesIn(box, mcp)];
  for (const [name, operation] of COMMANDS)
    for (const [field, { type }] of textFieldsOf(operation)) {
      const sample = { ...(await samples[name]?.(`t${said.length}`)) };
      const value = text();
      const input = { ...sample, [field]: type === "array" ? [...(sample[field] ?? []), value] : value };
      const asTool = isTool(operation) && !operation.cli?.only?.includes(field);
      const {
        text: answer,
        isError,
        stdout,
        stderr,
        code,
      } = await (asTool
        ? mcp.call(name, input)
        : box.run([...(said.length % 2 ? ["--json"] : []), ...argsOf(name, input)]));
      said.push(`${name} ${field}: ${answer ?? stdout + stderr}`);
      if (!isError && !code) taken.push(`${name} ${field}`);
    }
  const event = { schema_version: "rutter.event/v1", event_id: "e", run_id: "r", tool: { name: "Read" } };
  const more = { meta: { model: "m" }, body: { text: "Hello" } };
  const fixed = { ts: new Date(), step_index: 0, actor: "agent", kind: "tool_call" };
  const line = { key: "k", gist: "An imported lesson", content: "More.", files: ["a"], author: "me", reason: "why" };
  for (const [args, inputs] of [
    [
      ["event", "record", "--full-body", "--policy"],
      [...withEachText({ ...event, ...more }, text), { ...event, [text()]: 1 }].map((one, at) => ({
        ...one,
        ...fixed,
        event_id: one.event_id + at,
      })),
    ],
    [["memory", "import", "-"], withEachText(line, text)],
  ])
    for (const input of inputs) {
      const { stdout, stderr } = await box.run(args, { stdin: JSON.stringify(input) });
      said.push(stdout + stderr);
    }
  return { said, taken };
}

async function fillHooks(box, text) {
  const said = [];
  const fire = async (payload) => said.push(JSON.stringify((await box.hook(payload, { args: ALL })).output));
  const payloads = Object.values(hookCalls(box, "s", "Please mend the database test"));
  const [start, , , , , look] = payloads;
  payloads.push(
    { ...start, model: "m" },
    { ...look, agent_id: "a", agent_type: "helper", tool_input: { command: "rutter task list" } },
    { ...look, tool_input: { command: "rm -rf src # why" } },
    { ...look, tool_name: "WebFetch", tool_input: { url: "https://example.com/?q=" } },
    { ...look, tool_name: "Write", tool_input: { file_path: box.path("new.txt"), content: "Text" } },
  );
  // What the session leaves is given to the next.
  payloads.push(...payloads.filter(({ hook_event_name: name }) => name === "SessionEnd"), start);
  const tried = new Set();
  for (const { hook_event_name, ...fields } of payloads) {
    for (const payload of withEachText(fields, text)) {
      // The fields that all calls share are tried once for each event.
      const changed = Object.keys(fields).find((key) => payload[key] !== fields[key]);
      const key = `${hook_event_name} ${changed}`;
      if (changed === "tool_input" || !tried.has(key)) await fire({ hook_event_name, ...payload });
      tried.add(key);
    }
    await fire({ hook_event_name, ...fields });
  }
  return said;
}

async function readers(box) {
  const plain = [...COMMANDS].filter(([name]) =>
    /_(?:list|log|stats|messages|snapshot|handoff|pushes|history|export)$|^(?:status|report|receipt)$/.test(name),
  );
  const all = await Promise.all(plain.map(([name]) => box.run([...argsOf(name, {}), "--json"])));
  return all.map(({ stdout, stderr }) => stdout + stderr);
}

const ownFiles = ({ state, home }) =>
  [state, home]
    .flatMap((cwd) => [...new Bun.Glob("**").scanSync({ cwd, dot: true, absolute: true })])
    .filter((path) => lstatSync(path).isFile());

const holding = (box, ...texts) =>
  ownFiles(box).filter((path) => {
    const bytes = readFileSync(path, "latin1").toLowerCase();
    return texts.some((text) => bytes.includes(text.toLowerCase()));
  });

test("a token or a secret variable's value, in any text field, reaches no file and no output", async () => {
  await using box = await project();
  let turn = 0;
  const text = () => (turn++ % 3 ? TOKEN : PASSWORD);
  const said = [...(await fillOperations(box, text)).said, ...(await fillHooks(box, text))];
  await box.json(["backup"]);
  said.push(...(await readers(box)));
  await box.settled();
  expect(turn).toBeGreaterThan(200);
  expect(said.filter((one) => one.includes(TOKEN) || one.includes(PASSWORD))).toEqual([]);
  // An index keeps the parts of a word.
  expect(holding(box, TOKEN.slice(4), PASSWORD)).toEqual([]);
});

test("a text in every field is erased from every file, each of which is in the inventory", async () => {
  await using box = await project();
  let turn = 0;
  const text = () => `${MARKER}-${turn++}`;
  const { taken } = await fillOperations(box, text);
  await fillHooks(box, text);
  await box.json(["backup"]);
  await box.json(["restore", "--yes"]);
  await box.settled();
  // The samples are good ones, or the test above would prove little.
  expect(Object.keys(samplesIn(box)).filter((name) => !taken.some((one) => one.startsWith(`${name} `)))).toEqual([]);
  const { durable, expendable, scratch, bookkeeping } = await inventory();
  const databases = [...durable.flatMap(({ database }) => database?.file ?? []), "sessions.db"];
  expect(holding(box, MARKER)).toEqual(expect.arrayContaining(databases.map((file) => join(box.state, file))));

  const listed = [
    ...durable.flatMap(({ database, companions = [], folder }) =>
      [database?.file ?? [], companions, folder ?? []].flat(),
    ),
    ...expendable.map(({ file }) => file),
    ...scratch.flatMap(({ folder, ending }) => (ending ? [] : folder)),
    ...bookkeeping,
  ];
  const inState = ownFiles(box).flatMap((path) => (path.startsWith(box.state) ? path.slice(box.state.length + 1) : []));
  expect(inState.filter((name) => !listed.some((start) => name.startsWith(start)))).toEqual([]);

  // Some calls made files of that name, which are the person's.
  box.git("clean", "--force", "-d");
  box.git("clean", "--force", "-dx", `${MARKER}*`);
  const count = async () => Object.values(await box.contents()).map(({ length }) => length);
  const before = await count();
  await box.json(["ledger", "erase", "--text", "-", "--yes"], { stdin: MARKER });
  expect(holding(box, MARKER)).toEqual([]);
  expect(await count()).toEqual(before);
  expect((await readers(box)).filter((one) => one.includes(MARKER))).toEqual([]);
  expect(await box.json(["ledger", "verify"])).toMatchObject({ sound: true });
  // The backup is still whole, and so is its chain.
  await box.json(["restore", "--yes"]);
  expect(await box.json(["ledger", "verify"])).toMatchObject({ sound: true });
  expect(await count()).toEqual(before);
});
