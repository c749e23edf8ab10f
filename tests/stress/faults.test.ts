// Under each fault: a clear message, no broken turn, and nothing lost.
import { describe, expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { APART, canMount, canSetApart, DISKS, UNSHARE } from "../support/disks.ts";
import { judged, toolCall } from "../support/guarded-project.ts";
import { DATABASE, PARAPHRASE } from "../support/lessons.ts";
import { guardrail } from "../support/ruled-project.ts";
import { BINARY, MODEL_CACHE, nextVersion, until } from "../support/sandbox.ts";
import { ALL, WholeProject } from "../support/whole-project.ts";
import { sized } from "./size.ts";

const WRITES = [
  ["memory", "remember", "A gist.", "Content."],
  ["task", "create", "second"],
  ["knowledge", "add", "code", "--path", "src", "--description", "Code"],
  ["session", "start"],
];

async function expectWholeTurn(box, wrap) {
  const { opening, pushed, stops } = await box.turn(wrap);
  expect(opening.match(/<rutter-\w+>/g)).toEqual(expect.arrayContaining(["<rutter-policy>", "<rutter-guard>"]));
  expect(pushed).toContain(DATABASE.gist);
  expect(stops).toEqual(["deny"]);
}

/** Runs Rutter with mounts of its own. */
const mounted = (script, env) => (args) => ({
  binary: "unshare",
  args: [...UNSHARE, script, "sh", BINARY, ...args],
  env,
});
const runIn = (box, wrap, args, options = wrap(args)) => box.run(options.args, options);
const findsByMeaning = async (box) => expect((await box.search(PARAPHRASE))[0].key).toBe("currency");

describe.skipIf(!canMount)("with real mounts", () => {
  test.each(Object.entries(DISKS))("a %s disk", async (kind, script) => {
    await using box = await WholeProject.stocked();
    const before = await box.contents();
    const wrap = mounted(script, { STATE: box.state });
    await expectWholeTurn(box, wrap);
    for (const args of [...WRITES, ["restore", (await box.json(["backup"])).path, "--yes"]])
      expect([args, await runIn(box, wrap, args)]).toMatchObject([
        args,
        { code: 1, stderr: expect.stringContaining(kind) },
      ]);
    for (const args of [
      ["task", "list"],
      ["ledger", "verify"],
      ["knowledge", "search", "signing key"],
    ])
      expect([args, await runIn(box, wrap, args)]).toMatchObject([args, { code: 0 }]);
    expect((await runIn(box, wrap, ["backup"])).stdout).toContain("3 memories, 1 knowledge base");
    expect(await box.contents()).toEqual(before);
  });

  test.skipIf(!canSetApart)("a container on another kernel takes turns with this one", async () => {
    await using box = await WholeProject.stocked({ model: true });
    // Each call is on a kernel of its own.
    const there = (args) =>
      mounted(`${APART}; mount --bind "$BOOT_ID" /proc/sys/kernel/random/boot_id; "$@"`, {
        BOOT_ID: box.write(`../${crypto.randomUUID()}`, `${crypto.randomUUID()}\n`),
        STATE: box.state,
      })(args);
    await box.json(["service", "start"]);
    // On a busy machine the service may take longer to give way than one call waits.
    const theirs = await until(async () => {
      const result = await runIn(box, there, ["task", "create", "theirs"]);
      return !result.stderr.includes("another container") && result;
    }, "the service has given way");
    expect(theirs).toMatchObject({ code: 0 });

    const create = (wrap, name) => async (_, at) => [
      `${name}${at}`,
      await runIn(box, wrap, ["task", "create", `${name}${at}`]),
    ];
    const length = sized(6, 40);
    const results = await Promise.all([
      ...Array.from({ length }, create(there, "a")),
      ...Array.from(
        { length },
        create((args) => ({ args }), "b"),
      ),
    ]);
    const ids = (await box.contents()).tasks.map(({ id }) => id);
    for (const [id, { code, stderr }] of results)
      expect(code === 0 ? ids : stderr).toContain(code === 0 ? id : "another container");
    expect(box.sql("tasks.db", "PRAGMA integrity_check")).toEqual([["ok"]]);

    // One that was killed there cannot be asked after, whatever its id means here.
    const left = box.write(join(box.state, `in-use/1_0123abcd_1_${process.pid}_shared`), "");
    const before = readFileSync(join(box.state, "memory.db"));
    const [refusal, verdict] = await Promise.all([box.run(WRITES[0]), judged(box, "git push --force", { args: ALL })]);
    expect([refusal.code, refusal.stderr, verdict.decision]).toEqual([1, expect.stringContaining(left), "deny"]);
    expect(readFileSync(join(box.state, "memory.db"))).toEqual(before);
    utimesSync(left, new Date(0), new Date(0));
    await expectWholeTurn(box);
  });

  test("a container on this kernel, with its own /tmp, gets a service of its own", async () => {
    await using box = await WholeProject.stocked({ model: true });
    const { pid, socket } = await box.json(["service", "start"]);
    const there = mounted('mount -t tmpfs -o mode=700 none "$SOCKETS"; exec "$@"', { SOCKETS: join(socket, "..") });
    expect((await runIn(box, there, ["memory", "search", PARAPHRASE])).stdout).toContain("Invoice");
    expect(box.processes("service")).toEqual(expect.arrayContaining([pid, expect.not.stringMatching(`${pid}`)]));
  });
});

test("no network", async () => {
  const closed = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  const env = { HF_HUB_OFFLINE: "", HF_ENDPOINT: closed.url.origin };
  await closed.stop();
  await using box = await WholeProject.stocked({ env });
  expect(await box.run(["install", ...ALL])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("by their words alone"),
  });
  await expectWholeTurn(box);
  expect((await box.run(["knowledge", "search", "signing key"])).stdout).toContain("docs/runbook.md");
  expect(await box.run(["doctor"])).toMatchObject({ code: 0, stdout: expect.stringContaining("when online") });
});

test("a damaged model, and libraries damaged at their own size", async () => {
  await using box = await WholeProject.stocked();
  const cache = join(box.home, ".cache/rutter");
  cpSync(join(MODEL_CACHE, "rutter/models"), join(cache, "models"), { recursive: true });
  box.write(".rutter/config.toml", guardrail("no-eval", "check = 'ast-grep'\non = 'src/'\npattern = 'eval($X)'"));
  const judgesCode = async () =>
    expect(
      (await judged(box, toolCall(box.repo, "Write", { file_path: box.path("src/a.py"), content: "eval(x)" })))
        .decision,
    ).toBe("deny");
  const spoil = async (glob) => {
    await box.json(["service", "stop"]);
    const files = [...new Bun.Glob(glob).scanSync({ cwd: cache, absolute: true })];
    for (const path of files) writeFileSync(path, readFileSync(path).fill(0xcc, 4096));
    return files.length;
  };
  await Promise.all([judgesCode(), box.json(["service", "start"])]);

  expect(await spoil("native/*/*")).toBe(12);
  await judgesCode();
  await expectWholeTurn(box);
  await until(async () => (await box.search(PARAPHRASE))[0]?.key === "currency", "the libraries are back");

  expect(await spoil("models/**/*.onnx")).toBe(1);
  await expectWholeTurn(box);
  expect((await box.run(["doctor"])).stdout).toMatch(/FAIL +model .*damaged/);
});

test("a deleted socket, a moved project, and paths with spaces and other letters", async () => {
  await using box = await WholeProject.stocked({ model: true, name: "mon dépôt 项目 #1 100%" });
  box.env.XDG_STATE_HOME = join(box.base, "état privé ?");
  await box.json(["install", ...ALL]);
  await box.json(["task", "claim", "first", "--worktree"]);
  const { memories } = await box.contents();
  await box.json(["backup"]);
  rmSync((await box.json(["service", "start"])).socket);
  await expectWholeTurn(box);
  await findsByMeaning(box);

  const moved = join(box.base, "ailleurs, l'été");
  renameSync(box.repo, moved);
  Object.assign(box, { repo: moved, state: join(moved, ".git/rutter") });
  await expectWholeTurn(box);
  await findsByMeaning(box);
  expect((await box.run(["knowledge", "search", "signing key"])).stdout).toContain("docs/runbook.md");
  // Claude Code keeps its servers by the project's path.
  expect(await box.run(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining("rutter doctor --fix") });
  const worktree = (await box.json(["task", "show", "first"])).workspace;
  for (const args of [
    ["doctor", "--fix"],
    ["restore", "--yes"],
  ]) {
    await box.json(args);
    expect(await box.contents({ cwd: worktree })).toMatchObject({
      memories,
      tasks: [{ state: "active", workspace: worktree }],
    });
  }
  const { permissions } = JSON.parse(box.read(".claude/settings.local.json"));
  expect(permissions.additionalDirectories).toContain(join(worktree, ".."));
});

test("two versions at once", async () => {
  await using box = await WholeProject.stocked({ model: true });
  const binaries = [BINARY, await nextVersion()];
  const ids = await Promise.all(
    binaries.map(async (binary) => {
      const own = [];
      for (let round = 0; round < sized(1, 20); round++) {
        await expectWholeTurn(box, (args) => ({ binary, args }));
        own.push((await box.json(["memory", "remember", `Round ${round}.`, binary], { binary })).id);
      }
      return own;
    }),
  );
  expect((await box.contents()).memories.map(({ id }) => id)).toEqual(expect.arrayContaining(ids.flat()));
  await findsByMeaning(box);
  // Each has a service of its own, which it keeps.
  const services = () => Promise.all(binaries.map((binary) => box.json(["service", "start"], { binary })));
  const first = await services();
  expect(first[1].version).toBe("99.0.0");
  expect((await services()).map(({ pids }) => pids)).toEqual(first.map(({ pids }) => pids));

  // The later one has migrated a store. The rest still works.
  await box.json(["backup"]);
  box.sql("tasks.db", "PRAGMA user_version = 99");
  await expectWholeTurn(box);
  expect((await box.run(["task", "list"])).stderr).toContain("newer Rutter");
  await box.run(["doctor", "--fix"]);
  expect([box.sql("tasks.db", "SELECT id FROM task"), readdirSync(box.state).includes("damaged")]).toEqual([
    [["first"]],
    false,
  ]);
  const { previous } = await box.json(["restore", "--only", "tasks", "--yes"]);
  expect([
    (await box.contents()).tasks.length,
    JSON.parse(box.read(`${previous}/backup.json`)).stores.tasks.format,
  ]).toEqual([1, 99]);
});
