// Real Chromium on the compiled binary. The tests share a project and a tab, for speed.

import { Database } from "bun:sqlite";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import type { Browser } from "playwright-core";
import { layOut } from "../../src/entry/dashboard/page/evidence/map-layout.ts";
import { launchBrowser, openTab, startDashboard, startOpening } from "../support/dashboard.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Shop } from "./shop.ts";
import { PROMPTS } from "./shop-files.ts";

const MARKUP = '<img src="/x" id="planted"><b>bold</b>';

let browser: Browser;
let shop: Shop;
let server: Awaited<ReturnType<typeof startDashboard>>;
let tab: Awaited<ReturnType<typeof openTab>>;

beforeAll(async () => {
  shop = new Shop();
  [browser] = await Promise.all([launchBrowser(), shop.liveIn()]);
  server = await startDashboard(shop);
  tab = await openTab(browser, server, "overview", { permissions: ["clipboard-read", "clipboard-write"] });
});

afterEach(() => expect(tab.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await Promise.all([browser?.close(), server?.stop()]);
  await shop[Symbol.asyncDispose]();
});

const focusedText = () => tab.evaluate(() => document.activeElement.textContent);
const stored = (id) => shop.json(["memory", "show", id]);

function countsMarksAndLeases() {
  return ["usage.db tally", "sessions.db mark", "tasks.db task", "ledger.db entry"].map((place) => {
    const [file, table] = place.split(" ");
    using db = new Database(`${shop.state}/${file}`);
    return db.query(`SELECT * FROM ${table}`).all();
  });
}

describe("looking", () => {
  let before = [];
  beforeAll(() => {
    before = countsMarksAndLeases();
  });

  test("the overview is the status, and leads to what needs a person", async () => {
    await tab.sees("Needs you");
    const { needs } = await shop.json(["status"]);
    expect(needs.map(({ kind }) => kind)).toEqual(["failed", "stale", "undone", "flaky", "queued", "uninstalled"]);
    expect(await tab.texts(".need .command")).toEqual(needs.map(({ command }) => command));
    await tab.sees(/This week Rutter showed agents \d lessons/, ".page-head");
    await tab.sees("Stale: files have changed since the check ran.", ".tile");
    await tab.button("Copy rutter memory review").click();
    await tab.sees("Copied.", ".toast");
    expect(await tab.evaluate(() => navigator.clipboard.readText())).toBe("rutter memory review");
    await tab.getByText("about files that have changed").click();
    await tab.sees("Invoice totals", ".row");
    expect(await tab.texts(".row .badge")).toEqual(["stale"]);
  });

  test("memory: stale marks, history with diffs, filters and search", async () => {
    await tab.locator(".row").click();
    await tab.sees("packages/cart/tax.ts has changed", ".panel");
    await tab.sees("Refunds round the same way.", ".panel ins");
    for (const [filter, gist] of [
      ["Pinned", "Postgres"],
      ["Decisions", "whole cents"],
      ["Retired", "Node 18"],
    ]) {
      await tab.link(filter).click();
      await tab.sees(gist, ".row");
      expect(await tab.locator(".row").count()).toBe(1);
    }
    await tab.keys("/");
    await tab.keyboard.type("helm rollback");
    await tab.sees("Helm release", ".row");
    expect(tab.url()).toContain("q=helm+rollback");
  });

  test("memory: what was pushed and why, and what a prompt would bring", async () => {
    await tab.link("Pushed").click();
    await tab.sees("It matched a prompt.score", ".row");
    const reasons = new Set(await tab.texts(".row .reason"));
    expect(reasons).toContain("A call touched packages/payments/webhooks.ts.");
    expect(reasons).toContain("A session began, and it is pinned.");
    expect(reasons).toContain("It matched the error of a failed command.");
    expect(
      JSON.parse(shop.journal())[0]
        .map(({ notes }) => notes)
        .join(),
    ).not.toMatch(/invoice|postgres|helm/i);
    await tab.link("Try a prompt").click();
    await tab.getByLabel("Type a prompt").fill(PROMPTS[1]);
    await tab.sees(/Invoice totals.*pushedIt is the best match, and closer than chance/, ".row");
  });

  test("knowledge: bases, their progress, and matching lines", async () => {
    await tab.go("knowledge");
    await tab.sees(/Files read: 4 of 4.*Embedded: 0 of 5/);
    await tab.getByText("passed over").click();
    await tab.sees("diagram.png", "details[open]");
    await tab.getByRole("searchbox").fill("retrying idempotency");
    await tab.sees("docs/refunds.md:9–13", ".found");
    const found = tab.locator(".found").first();
    expect(await found.locator("mark").allTextContents()).toEqual(["Retries", "idempotency", "retried"]);
    expect(await found.locator(".hit .number").allTextContents()).toEqual(["9", "11", "12"]);
  });

  test("guards: decisions over time, overrides, dead rules and undone writes", async () => {
    await tab.go("guards");
    await tab.getByRole("img", { name: /Decisions by day.*4 denied, 2 asked, 1 overridden, 1 warned\.$/ }).waitFor();
    await tab.link("force-push").click();
    await tab.lacks(".decision:has-text('terraform')");
    expect(await tab.texts(".decision code")).toEqual(["git push --force origin main"]);
    await tab.link("Overrides").click();
    await tab.sees("one rename in 40 places", ".decision blockquote");
    await tab.link("Project rules").click();
    await tab.sees(/no-jquery.*dead: no file is in its scope/, "tbody tr");
    await tab.go("guards?tab=undone");
    await tab.locator(".row", { hasText: "packages/api/orders.ts" }).click();
    await tab.sees("console.log(order);", ".panel pre");
  });

  test("evidence: the map is the report, and leads to runs and their output", async () => {
    await tab.go("evidence");
    await tab.sees("flaky", ".check:has-text('web')");
    await tab.sees(/Refund single lines.*contradicted/, "[aria-label^=Claims]");
    await tab.sees("outside its claim", ".file:has-text('infra/flags.ts')");
    const { files } = await server.call("report");
    expect(new Set(files.map(({ state }) => state)).size).toBe(4);
    expect((await tab.texts(".map-tile > title")).map((title) => title.split(",")[0]).sort()).toEqual(
      files.map(({ path, state }) => `${path}: ${state}`).sort(),
    );
    await tab.locator(".map-tile", { hasText: "api.test.ts" }).click();
    await tab.sees("It weakens the tests", ".panel");
    await tab.locator(".folder", { hasText: "packages/payments/" }).locator("text").click();
    await tab.lacks(".map-tile.good");
    await tab.locator(".map-tile", { hasText: "refunds.ts" }).click();
    await tab.sees("A check that reads it fails.", ".panel");
    await tab.link("Its output").click();
    await tab.sees("Received: 2", ".panel pre");
  });

  test("tasks: the graph, leases, the queue and a task's notes", async () => {
    await tab.go("tasks?id=refund-api");
    await tab.getByRole("img", { name: /reports depends on gateway/ }).waitFor();
    await tab.sees("Round per line, as tax does.", ".panel");
    await tab.sees(/gateway.*\d:\d\d left/, "[aria-label=Leases]");
    await tab.sees(/emailsqueued.*schemaintegrated/, "[aria-label='Integration queue']");
    await tab.getByRole("searchbox").fill("finance");
    await tab.lacks(".node:has-text('a11y')");
    expect((await tab.texts(".node code")).sort()).toEqual(["gateway", "launch", "refund-api", "reports"]);
  });

  test("none of that moved a count, a mark or a lease", () => {
    expect(countsMarksAndLeases()).toEqual(before);
  });
});

test("keys: views, rows, the panel, help and the theme", async () => {
  await tab.keys("Escape", "2");
  await tab.sees("Invoice totals", ".row");
  const rows = await tab.texts(".row .headline");
  await tab.keys("j", "j", "ArrowDown", "k");
  expect(await focusedText()).toContain(rows[1]);
  await tab.keys("Enter");
  await tab.sees(rows[1], ".panel h2");
  await tab.keys("j");
  await tab.sees(rows[2], ".panel h2");
  await tab.keys("Escape");
  await tab.lacks(".panel");
  expect(await focusedText()).toContain(rows[2]);

  await tab.keys("?");
  await tab.sees("Next and previous row", "dialog");
  await tab.keys("4", "Escape");
  await tab.lacks("dialog");
  expect(await tab.title()).toBe("Memory · shop · Rutter");

  const ground = () => tab.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  const light = await ground();
  await tab.keys("t");
  await tab.reload();
  await tab.sees("Invoice totals", ".row");
  expect(await ground()).not.toBe(light);
  await tab.keys("t");
  expect(await ground()).toBe(light);
  await tab.emulateMedia({ colorScheme: "dark" });
  await tab.button("Light theme").waitFor();
});

test("a live view follows other processes, keeps the focus, and rests while hidden", async () => {
  const watched = await openTab(browser, server);
  await watched.clock.install();
  await watched.goto(server.url);
  await watched.getByRole("link", { name: "Tasks" }).first().click();
  await watched.locator(".node", { hasText: "node-22" }).focus();
  await shop.as("s9", "task", "claim", "a11y");
  await watched.clock.fastForward(3000);
  await watched.sees("active", ".node:has-text('a11y')");
  await watched.sees("node-22", ".node:focus");

  const setHidden = (value) =>
    watched.evaluate((isHidden) => {
      Object.defineProperty(document, "hidden", { value: isHidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await setHidden(true);
  const calls = await watched.evaluateHandle(() => {
    const [urls, original] = [[], fetch];
    window.fetch = (url, options) => urls.push(url) && original(url, options);
    return urls;
  });
  await watched.clock.fastForward(600_000);
  expect(await calls.jsonValue()).toEqual([]);
  await Promise.all([watched.waitForRequest("**/api/task_graph"), setHidden(false)]);
  await watched.context().close();
});

describe("changing a memory", () => {
  const open = async (id) => {
    await tab.go(`memory?id=${id}`);
    await tab.sees(id, ".panel:has(.actions)");
  };

  test("confirm, pin and share", async () => {
    const { tax } = shop.ids;
    await open(tax);
    await tab.keys("s");
    await tab.button("Share").click();
    await tab.sees("may be out of date", "dialog");
    await tab.keys("Escape");
    await tab.lacks("dialog");
    await tab.keys("c");
    await tab.button("Confirm").click();
    await tab.lacks(".panel .notice");
    await tab.keys("p");
    await tab.button("Pin").click();
    await tab.button("Unpin").waitFor();
    await tab.keys("s");
    await tab.button("Share").click();
    await tab.sees("Shared in", ".panel");
    const { stale, pinned, shared } = await stored(tax);
    expect([stale, pinned, existsSync(shop.path(shared))]).toEqual([[], true, true]);
  });

  test("an edit outlasts a reload and a refusal, and keeps another's change to another field", async () => {
    const { coupons } = shop.ids;
    await open(coupons);
    await tab.keys("e");
    await tab.getByLabel("Gist").fill("word ".repeat(70));
    await tab.button("Save").click();
    await tab.sees("at most 64 words", ".panel");
    await tab.getByLabel("Gist").fill("Coupon codes ignore case.");
    tab.once("dialog", (leaving) => leaving.accept());
    await tab.reload();
    expect(await tab.getByLabel("Gist").inputValue()).toBe("Coupon codes ignore case.");
    await shop.json(["memory", "amend", coupons, "--content", "Theirs."]);
    await tab.getByLabel("Gist").press("Control+Enter");
    await tab.sees("Coupon codes ignore case.", ".panel h2");
    expect(await stored(coupons)).toMatchObject({ gist: "Coupon codes ignore case.", content: "Theirs.", version: 3 });
  });

  test("a change to the same field is shown, and is overwritten only on purpose", async () => {
    const { sandbox } = shop.ids;
    const { shared } = await stored(sandbox);
    const theyWrite = (from, to) => shop.write(shared, shop.read(shared).replace(from, to));
    // A shared file can change again and again with no new version.
    theyWrite("documented", "known");
    await open(sandbox);
    await tab.keys("e");
    await tab.getByLabel("Content").fill("Mine.");
    theyWrite("known", "famous");
    await tab.getByLabel("Content").press("Control+Enter");
    await tab.sees("famous", ".notice ins");
    expect([await tab.getByLabel("Content").inputValue(), shop.read(shared)]).toEqual([
      "Mine.",
      expect.stringContaining("famous"),
    ]);
    await tab.button("Save mine over that").click();
    await tab.lacks(".panel form");
    expect(shop.read(shared)).toContain("Mine.");
  });

  test("retiring and discarding ask first, and a version can be restored", async () => {
    const { deploy } = shop.ids;
    await open(deploy);
    await tab.keys("e");
    await tab.getByLabel("Content").fill("A slip.");
    await tab.button("Cancel").click();
    await tab.button("Discard").click();
    await tab.button("Retire").click();
    await tab.sees("Retire this memory?", "dialog");
    expect(await stored(deploy)).toMatchObject({ state: "live", version: 1 });
    await tab.getByLabel("Why it no longer holds").fill("We left Helm.");
    await tab.keys("Enter");
    await tab.sees("We left Helm.", ".timeline");
    expect(await stored(deploy)).toMatchObject({ state: "retired", reason: "We left Helm." });
    await tab.button("Restore version 1").click();
    await tab.button("Restore").click();
    await tab.sees("Brought back", ".timeline");
  });
});

test("stored markup is shown as text in every view", async () => {
  shop.write("docs/planted.md", `# ${MARKUP}\n\nplanted ${MARKUP}\n`);
  shop.write("<b>planted.ts", "");
  const [id, { checks }] = await Promise.all([
    shop.remember(MARKUP, MARKUP),
    shop.json(["check", "--", "echo", MARKUP]),
    shop.json(["task", "create", "constructor", MARKUP, "--note", MARKUP, "--depends-on", "schema"]),
    shop.beStopped("s", [`git push --force # ${MARKUP}`]),
  ]);
  for (const [place, selector] of [
    [`memory?id=${id}`, ".panel h2"],
    ["knowledge?q=planted", ".excerpt"],
    ["guards", ".decision"],
    ["tasks?id=constructor", ".node"],
    [`evidence?id=run:${checks[0].seq}`, ".panel pre"],
  ]) {
    await tab.go(place);
    await tab.sees(MARKUP, selector);
    expect(await tab.locator("#planted, main b").count()).toBe(0);
  }
  await tab.sees("<b>planted.ts", ".file");
});

test("a long list is paged, and a narrow window never scrolls sideways", async () => {
  await shop.import(Array.from({ length: 60 }, (_, at) => ({ gist: `Lesson ${at}`, content: "More." })));
  await tab.setViewportSize({ width: 380, height: 800 });
  for (const [view, selector] of Object.entries({
    overview: ".tile",
    knowledge: ".tile",
    guards: ".day",
    evidence: ".map-tile",
    tasks: ".node",
    checkpoints: ".row",
    memory: ".pager",
  })) {
    await tab.go(view);
    await tab.locator(`main:has(h1:text-matches("${view}", "i")) ${selector}`).first().waitFor();
    expect([view, await tab.evaluate(() => document.documentElement.scrollWidth <= innerWidth)]).toEqual([view, true]);
  }
  await tab.link("Next").click();
  await tab.sees("51–68 of 68", ".pager");
  await tab.locator(".row").first().click();
  await tab.locator(".panel:focus").waitFor();
  await tab.keys("Escape");
  await tab.locator(".row:focus").waitFor();
});

test("an empty project says how to begin; a missing token, a stop and a restart each get a clear page", async () => {
  await using box = new Sandbox({ model: false });
  await using first = await startDashboard(box);
  const blank = await openTab(browser, first);
  await blank.goto(first.origin);
  await blank.sees("This page needs its token");
  await blank.goto(first.url);
  await blank.sees("No memories yet.");
  expect(blank.url()).toBe(`${first.origin}/#/`);
  for (const [place, words] of Object.entries({
    memory: "rutter memory remember",
    "memory?tab=pushes": "Nothing has been pushed yet",
    knowledge: "rutter knowledge add",
    guards: "rutter install --components guards",
    "guards?tab=rules": "rutter rules init",
    "guards?tab=undone": "Nothing has been lost or undone",
    evidence: "rutter check init",
    tasks: "rutter task create",
    lessons: "No lesson has been observed yet",
    history: "History is off",
  })) {
    await blank.go(place);
    await blank.sees(words, ".empty");
  }
  expect([existsSync(box.state), await blank.context().cookies()]).toEqual([false, []]);

  await first.stop();
  await blank.keys("2");
  await blank.sees("The dashboard has stopped");
  await using second = await startOpening(box, first.port);
  await blank.reload();
  await blank.sees("This token is from another run");
  await blank.goto(second.opened);
  await blank.sees("No memories yet.");
  expect(blank.faults).toEqual([]);
});

test("a question is about the text that was seen, an erased memory leaves the screen, and its draft can be discarded", async () => {
  const id = await shop.remember("A passing remark.", "As it was seen.");
  await tab.go(`memory?id=${id}`);
  await tab.button("Share").click();
  await shop.json(["memory", "amend", id, "--content", "Unseen text."]);
  await tab.button("Share").click();
  await tab.sees("changed meanwhile", "dialog");
  await tab.sees("Unseen text.", ".panel");
  await tab.button("Share").click();
  expect((await stored(id)).shared).toBeUndefined();
  await tab.button("Cancel").click();

  await tab.button("Edit").click();
  await tab.locator("[name=gist]").fill("Typed and unsaved.");
  await shop.json(["memory", "erase", id, "--yes"]);
  await tab.sees("Typed and unsaved.", ".panel pre");
  expect(await tab.locator(".panel").textContent()).not.toContain("Unseen text.");
  await tab.button("Discard it").click();
  await tab.lacks(".panel pre");
  expect(await tab.evaluate(() => sessionStorage.drafts)).not.toContain(id);
});

test("a folder of one file can be seen beside one of hundreds", () => {
  const files = ["src/pay.ts", ...Array.from({ length: 1200 }, (_, at) => `docs/${at}.md`)].map((path) => ({ path }));
  const [{ x0, x1, y0, y1 }] = layOut(files, "", 1000, 400).at(-1).leaves();
  expect(Math.min(x1 - x0, y1 - y0)).toBeGreaterThan(30);
});
