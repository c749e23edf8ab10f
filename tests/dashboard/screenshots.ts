// `npm run screenshot` makes the README's picture. `npm run screenshot -- FOLDER` also puts every view there.
import { Database } from "bun:sqlite";
import { join } from "node:path";
import { launchBrowser, startDashboard } from "../support/dashboard.ts";
import { agree } from "../support/past.ts";
import { MODEL_CACHE, primeModelCache, ROOT, Sandbox } from "../support/sandbox.ts";
import { Shop } from "./shop.ts";
import { RISKY_COMMANDS } from "./shop-files.ts";

const DAY_MS = 86_400_000;
/** For each of the earlier days, oldest first. */
const SESSIONS_A_DAY = [1, 2, 2, 3, 1, 0, 0, 2, 3, 2, 4, 2, 1];
const DESKTOP = { width: 1360, height: 850 };

/** Real sessions, whose lines in the journal are then dated back, since the hooks know only today. */
async function addEarlierDays(shop) {
  using db = new Database(join(shop.state, "sessions.db"));
  let turn = 0;
  for (const [day, sessions] of SESSIONS_A_DAY.entries()) {
    const [[last]] = db.query("SELECT max(seq) FROM journal").values();
    for (let session = 0; session < sessions; session++, turn++) {
      const id = crypto.randomUUID();
      await shop.beReminded(id);
      await shop.beStopped(
        id,
        RISKY_COMMANDS.filter((_, at) => (turn * 5 + at * at) % (2 + (at % 4)) === 0),
      );
    }
    db.run("UPDATE journal SET at = ? WHERE seq > ?", [Date.now() - (SESSIONS_A_DAY.length - day) * DAY_MS, last]);
  }
}

async function shoot(server, views, options, pathOf) {
  const context = await browser.newContext({ viewport: DESKTOP, ...options });
  const page = await context.newPage();
  await page.goto(server.url);
  for (const [name, view] of Object.entries(views)) {
    const [place, key] = [view].flat();
    await page.goto(`${server.origin}/#/${place}`);
    await page.waitForTimeout(250);
    await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
    if (key) await page.keyboard.press(key, { delay: 100 });
    await page.screenshot({ path: pathOf(name) });
    if (key) await page.keyboard.press("Escape");
  }
  await context.close();
}

const [folder] = process.argv.slice(2);
await primeModelCache();
await using browser = await launchBrowser();
await using shop = new Shop({ XDG_CACHE_HOME: MODEL_CACHE });
await shop.json(["install", "--components", "all"]);
await shop.liveIn({ checkRounds: 14 });
await shop.json(["knowledge", "add", "code", "--path", "packages", "--description", "The shop's source", "--wait"]);
await addEarlierDays(shop);
await using server = await startDashboard(shop);
await shoot(server, { overview: "overview" }, { deviceScaleFactor: 1.5 }, () => join(ROOT, "docs/dashboard.png"));

if (folder) {
  agree(shop);
  const plain = Object.fromEntries(
    ["overview", "memory", "knowledge", "guards", "evidence", "tasks", "checkpoints", "lessons", "history"].map(
      (name) => [name, name],
    ),
  );
  const [undone] = (await server.call("undo_list")).entries;
  const { checks } = await server.call("check_history");
  const opened = {
    "memory-open": `memory?id=${shop.ids.tax}`,
    "memory-retire": [`memory?id=${shop.ids.deploy}`, "x"],
    "memory-edit": [`memory?id=${shop.ids.webhooks}`, "e"],
    help: ["overview", "?"],
    "memory-pushed": "memory?tab=pushes",
    "memory-why": "memory?tab=why&q=bill amounts differ by one penny because of VAT",
    "knowledge-search": "knowledge?q=when is a refund retried",
    "guards-overrides": "guards?tab=overrides",
    "guards-rules": "guards?tab=rules",
    "history-search": "history?q=work",
    "checkpoints-open": `checkpoints?id=${undone.id}`,
    "evidence-run": `evidence?id=run:${checks.find(({ name }) => name === "payments").runs.at(-1).seq}`,
    "tasks-open": "tasks?id=refund-api",
  };
  await using blank = new Sandbox({ name: "new-project" });
  await using blankServer = await startDashboard(blank);
  for (const colorScheme of ["light", "dark"]) {
    await shoot(server, { ...plain, ...opened }, { colorScheme }, (name) => join(folder, `${name}-${colorScheme}.png`));
    await shoot(blankServer, plain, { colorScheme }, (name) => join(folder, `${name}-empty-${colorScheme}.png`));
  }
  await shoot({ ...server, url: server.origin }, { "no-token": "" }, {}, (name) => join(folder, `${name}.png`));
  const phone = { viewport: { width: 400, height: 850 } };
  await shoot(server, { ...plain, "memory-open": opened["memory-open"] }, phone, (name) =>
    join(folder, `${name}-narrow.png`),
  );
}
