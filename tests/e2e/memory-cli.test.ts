import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CURRENCY, DATABASE, DEPLOY, GITHUB_TOKEN, LESSONS, PARAPHRASE } from "../support/lessons.ts";
import { Sandbox } from "../support/sandbox.ts";

const asAgent = (session) => ({ env: { CLAUDE_CODE_SESSION_ID: session } });
const fetched = async (box, id, options) => (await box.json(["memory", "fetch", id], options)).records[0];

describe("remember, search and fetch", () => {
  test("a lesson is found by meaning, and comes back whole", async () => {
    await using box = new Sandbox();
    const content = `${CURRENCY.content}\r\n\ttabs, a NUL \0, 'quotes' and 🙂\n`;
    await box.remember(DATABASE.gist, DATABASE.content);
    const id = await box.remember(CURRENCY.gist, content);

    expect((await box.search(PARAPHRASE))[0]).toMatchObject({
      id,
      gist: CURRENCY.gist,
      state: "live",
      tier: "journal",
    });
    const { records, missing } = JSON.parse(
      (await box.run(["memory", "fetch", "--json", id.toUpperCase(), id.slice(0, 5), "zzzzzzzz"])).stdout,
    );
    expect(records).toMatchObject([{ id, version: 1, content }]);
    expect(missing).toEqual(["zzzzzzzz"]);
    expect(statSync(box.state).mode & 0o777).toBe(0o700);
    expect(box.git("status", "--porcelain")).toBe("");
  });

  test.each([true, false])("identifiers, stems and unspaced scripts are found (model: %p)", async (model) => {
    await using box = new Sandbox({ model });
    await box.import([
      { key: "max", gist: "RETRY_MAX counts attempts.", content: "Zero means for ever." },
      { key: "ms", gist: "RETRY_MAX_MS caps the delay.", content: "It overflows past 24 days." },
      { key: "camel", gist: "parseInvoiceDate assumes UTC.", content: "PgBouncer is not involved." },
      { key: "zh", gist: "导出的发票中文显示为方块", content: "镜像里缺少字体。" },
      { key: "ja", gist: "コンビニ決済の期限は翌日まで", content: "注文を取り消さないこと。" },
      { key: "ru", gist: "Миграции падают без прокси", content: "Café naïve." },
      ...LESSONS,
    ]);
    const queries = {
      RETRY_MAX: "max",
      retryMaxMs: "ms",
      "parse date": "camel",
      pgbouncer: "camel",
      deploying: "deploy",
      发票: "zh",
      镜: "zh",
      コンビニで払った: "ja",
      миграции: "ru",
      cafe: "ru",
    };
    for (const [query, key] of Object.entries(queries))
      expect([query, (await box.search(query))[0]?.key]).toEqual([query, key]);
  });

  test("a point deep inside a long record is found", async () => {
    await using box = new Sandbox();
    const filler = "The meeting covered hiring, the office move and the holiday rota.\n\n".repeat(200);
    await box.import([
      ...LESSONS,
      {
        key: "long",
        gist: "Notes from March.",
        content: `${filler}The printer jams when the paper is damp.\n\n${filler}`,
      },
    ]);
    expect((await box.search("wet sheets clog the photocopier"))[0].key).toBe("long");
  });

  test.each([true, false])("a long record does not crowd out the others (model: %p)", async (model) => {
    await using box = new Sandbox({ model });
    const runbook = {
      gist: "Postgres container runbook.",
      // More passages than a search's first look takes in. With the model, each must be embedded.
      content: "Check that the Postgres container is up.\n\n".repeat(model ? 1100 : 4000),
    };
    await box.import([...LESSONS, runbook]);
    expect((await box.search("postgres container")).map(({ key }) => key)).toContain("database");
  });

  test.each([true, false])("a near duplicate is stored, with advice (model: %p)", async (model) => {
    await using box = new Sandbox({ model });
    const id = await box.remember(DATABASE.gist, DATABASE.content);
    const remember = (gist, content) => box.json(["memory", "remember", gist, content]);
    expect((await remember(DEPLOY.gist, DEPLOY.content)).near_duplicates).toEqual([]);
    const again = await remember(
      "Integration tests hang if the Postgres container is down; run make db-up.",
      DATABASE.content,
    );
    expect(again.near_duplicates).toMatchObject([{ id }]);
    expect((await box.json(["memory", "list"])).total).toBe(3);
  });

  test("a credential is refused by kind, never echoed and never stored", async () => {
    await using box = new Sandbox({ model: false });
    const id = await box.remember(DATABASE.gist);
    for (const args of [
      ["remember", "CI login", GITHUB_TOKEN],
      ["amend", id, "--gist", GITHUB_TOKEN],
      ["retire", id, "--reason", GITHUB_TOKEN],
    ]) {
      const { code, stderr } = await box.run(["memory", ...args]);
      expect([code, stderr.includes("GitHub token"), stderr.includes(GITHUB_TOKEN)]).toEqual([1, true, false]);
    }
    expect((await box.run(["memory", "export"])).stdout).not.toContain(GITHUB_TOKEN);
  });

  test("reading creates nothing", async () => {
    await using box = new Sandbox({ model: false });
    expect(await box.search("anything")).toEqual([]);
    expect(await box.push("anything")).toBe("");
    expect([existsSync(box.state), box.processes()]).toEqual([false, []]);
  });

  test("list pages, newest first", async () => {
    await using box = new Sandbox({ model: false });
    for (const { gist } of LESSONS) await box.remember(gist);
    expect((await box.run(["memory", "list", "--limit", "2"])).stdout).toContain("1 more: pass --offset 2.");
    expect((await box.json(["memory", "list", "--offset", "2"])).results).toMatchObject([{ gist: DATABASE.gist }]);
  });
});

describe("amend and retire", () => {
  test("a change needs a receipt for the current version, and history keeps the old text", async () => {
    await using box = new Sandbox({ model: false });
    const id = await box.remember(DATABASE.gist, "First.");
    const amend = (content, session, ...more) =>
      box.run(["memory", "amend", id, "--json", "--content", content, ...more], asAgent(session));

    await box.json(["memory", "search", "postgres"], asAgent("a"));
    expect(JSON.parse((await amend("Unread.", "a")).stdout).error.code).toBe("no_read_receipt");
    for (const session of ["a", "b"]) await fetched(box, id, asAgent(session));
    expect(JSON.parse((await amend("Second.", "a")).stdout).version).toBe(2);
    expect(JSON.parse((await amend("Blind.", "b")).stdout).error.code).toBe("no_read_receipt");

    const conflict = await amend("Stale.", "b", "--version", "1");
    expect([conflict.code, JSON.parse(conflict.stdout)]).toMatchObject([
      1,
      { conflict: true, current: { content: "Second." } },
    ]);
    expect((await amend("Third.", "b", "--version", "2")).code).toBe(0);
    const { versions } = await box.json(["memory", "history", id]);
    expect(versions.map(({ content }) => content)).toEqual(["First.", "Second.", "Third."]);
  });

  test("of racing amendments to one version, one wins", async () => {
    await using box = new Sandbox({ model: false });
    const id = await box.remember(DATABASE.gist);
    const results = await Promise.all(
      Array.from({ length: 8 }, (_, at) =>
        box.run(["memory", "amend", id, "--version", "1", "--content", `Writer ${at}.`]),
      ),
    );
    expect(results.filter(({ code }) => code === 0)).toHaveLength(1);
    expect((await fetched(box, id)).version).toBe(2);
  });

  test("an amended memory is found by its new meaning alone", async () => {
    await using box = new Sandbox();
    const id = await box.remember(CURRENCY.gist, CURRENCY.content);
    await box.json(["memory", "amend", id, "--gist", DEPLOY.gist, "--content", DEPLOY.content]);
    expect(await box.search("invoice tax cent")).toEqual([]);
    expect(await box.search("kubernetes rollout blocked")).toMatchObject([{ id }]);
  });

  test("a retired memory is found only on request, and keeps its reason", async () => {
    await using box = new Sandbox({ model: false });
    const id = await box.remember(DATABASE.gist);
    await box.json(["memory", "retire", id, "--reason", "Tests start their own database."]);
    expect(await box.search("postgres")).toEqual([]);
    expect(await box.search("postgres", "--include-retired")).toMatchObject([{ id, state: "retired" }]);
    expect((await fetched(box, id)).reason).toBe("Tests start their own database.");
    expect((await box.run(["memory", "amend", id, "--gist", "Back."])).stderr).toContain("is retired");
  });

  test("a replacement goes ahead of what it replaced, and bad links are refused", async () => {
    await using box = new Sandbox();
    const [old, middle, latest, gone] = [
      await box.remember(DATABASE.gist),
      await box.remember(DEPLOY.gist),
      await box.remember(CURRENCY.gist),
      await box.remember("Gone."),
    ];
    const link = (id, to) => box.run(["memory", "retire", id, "--superseded-by", to]);
    await box.json(["memory", "retire", gone]);
    await link(old, middle);
    expect((await link(middle, middle)).stderr).toContain("itself");
    expect((await link(middle, old)).stderr).toContain("cycle");
    expect((await link(middle, gone)).stderr).toContain("is retired");
    expect((await link(old, latest)).stderr).toContain(`superseded by ${middle}`);
    expect((await link(middle, latest)).code).toBe(0);

    expect((await box.search(DATABASE.gist)).slice(0, 2).map(({ id }) => id)).toEqual([latest, old]);
    expect(await fetched(box, old)).toMatchObject({
      superseded_by: middle,
      superseded_by_latest: latest,
      superseded_by_latest_state: "live",
    });
  });
});

describe("erase", () => {
  test("leaves no trace in any state file, with the service holding the store open", async () => {
    await using box = new Sandbox();
    await box.import(LESSONS);
    await box.json(["service", "start"]);
    const id = await box.remember("The zanzibarqux account is special.", `${"Padding. ".repeat(2000)} quokkaphrase`);
    await box.json(["memory", "amend", id, "--gist", "The wombatqux account is special."]);
    expect((await box.search("quokkaphrase"))[0].id).toBe(id);
    const holders = () =>
      [...new Bun.Glob("**").scanSync(box.state)].filter((file) =>
        /zanzibar|quokka|wombat/.test(readFileSync(join(box.state, file), "latin1")),
      );

    const preview = await box.run(["memory", "erase", id]);
    expect([preview.code, holders().length > 0]).toEqual([1, true]);
    await box.json(["memory", "erase", id, "--yes"]);
    expect(holders()).toEqual([]);
    expect((await box.search("quokkaphrase wombatqux account")).map((result) => result.id)).not.toContain(id);
    expect((await box.search(PARAPHRASE))[0].key).toBe("currency");
  });

  test("what the erased memory replaced stays out of use", async () => {
    await using box = new Sandbox({ model: false });
    await box.import([{ ...DATABASE, superseded_by: "deploy" }, DEPLOY]);
    await box.json(["memory", "erase", (await box.search("helm"))[0].id, "--yes"]);
    expect((await box.json(["memory", "list", "--state", "all"])).results).toMatchObject([
      { key: "database", state: "retired", superseded_by: null },
    ]);
  });
});

describe("the command line", () => {
  test.each([
    [["memory", "serch"], "Choose from: remember, search"],
    [["memory", "search"], "QUERY is required"],
    [["memory", "search", "x", "--limit", "51"], "--limit must be at most 50"],
    [["memory", "search", "x", "--limit", "many"], "--limit must be a number"],
    [["memory", "search", "x", "--limt", "3"], "--limt is not a flag"],
    [["memory", "remember", "--gist", "--content", "x"], "--gist needs a value"],
    [["memory", "remember", " ", "x"], "GIST must not be blank"],
    [["memory", "remember", "word ".repeat(65), "x"], "at most 64 words"],
    [["memory", "remember", "unquoted", "text", "here"], "Put quotes around"],
    [["memory", "list", "--project", "missing"], "missing is not a folder"],
  ])("%j is bad usage", async (args, message) => {
    await using box = new Sandbox({ model: false });
    const { code, stdout, stderr } = await box.run(args);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toContain(message);
  });

  test("text that looks like flags stays text, and controls never reach a terminal", async () => {
    await using box = new Sandbox({ model: false });
    await box.json(["memory", "remember", "--gist", "--no-verify skips \x1b[2J hooks", "--content", "--help"]);
    expect((await box.run(["memory", "search", "--", "--no-verify"])).stdout).toContain(
      "--no-verify skips \\x1b[2J hooks",
    );
  });
});

test("a pin keeps the receipt of whoever had read the memory, and shows in the history", async () => {
  await using box = new Sandbox({ model: false });
  const id = await box.remember("A lesson.");
  await box.json(["memory", "pin", id]);
  await box.json(["memory", "amend", id, "--content", "Better."]);
  expect((await box.run(["memory", "history", id])).stdout).toContain("version 2, live, pinned");
});
