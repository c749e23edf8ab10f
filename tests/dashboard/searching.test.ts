// Searches and rankings in the views that have no index behind them.
import { expect, test } from "bun:test";
import { useBrowser } from "../support/dashboard.ts";
import { judged, toolCall } from "../support/guarded-project.ts";
import { TeamProject } from "../support/team-project.ts";

const lookAt = useBrowser();

const SESSION = "3fa85f64-5717-4562-b3fc-2c963f66afa6";
const OTHER = "e4d909c2-90d0-4fb1-a0a6-8ffaddf22cbd";

/** The guard only judges the command. Nothing is run. */
const attempt = (box, session_id, command) => judged(box, toolCall(box.repo, "Bash", { command }, { session_id }));

async function search(tab, text, selector, wanted) {
  await tab.getByRole("searchbox").fill("nowhere");
  await tab.lacks(selector);
  await tab.getByRole("searchbox").fill(text);
  await tab.sees(wanted, selector);
  expect(await tab.locator(selector).count()).toBe(1);
}

test("a search ignores case and accents, and finds an agent by its id as the page prints it", async () => {
  await using box = new TeamProject();
  await box.json(["task", "create", "pay", "Überweisung prüfen", "--scope", "api"]);
  await box.as(SESSION, "task", "claim", "pay");
  await box.start(OTHER, "other", "web");
  await attempt(box, SESSION, "git push --force origin Überweisung");
  await attempt(box, OTHER, "git push --force origin main");
  await box.remember("Eine Überweisung braucht eine IBAN.");
  box.write("api/Überweisung.ts", "");
  await using tab = await lookAt(box, "overview");
  const names = [];
  for (const [view, rows, agent] of [
    ["tasks", ".node", ".small"],
    ["guards", ".decision", ".reason + span"],
    ["evidence", ".file"],
    ["memory", ".row"],
  ]) {
    await tab.go(view);
    await tab.sees(new RegExp(view, "i"), "h1");
    await tab.sees("Überweisung", rows);
    for (const text of ["überweisung", "UBERWEISUNG", "u\u0308berweisung"])
      await search(tab, text, rows, "Überweisung");
    if (!agent) continue;
    const [printed] = await tab.texts(`${rows} ${agent}`);
    expect(printed).toEndWith("3fa85f64");
    names.push(printed);
    for (const name of names) await search(tab, name, rows, "Überweisung");
  }
});

test("rules are ranked by the calls that they stopped, however often another warned", async () => {
  const rule = (name, command, level) =>
    `[guardrails.${name}]\ncheck = "ban-commands"\ncommands = ["${command}"]\nlevel = "${level}"\nmessage = "No."\n`;
  const rules = [rule("chatty", "pnpm add", "warn"), rule("seldom", "bower", "deny"), rule("often", "yarn", "deny")];
  await using box = new TeamProject({ ".rutter/config.toml": rules.join("") });
  for (const command of ["pnpm add a", "pnpm add b", "pnpm add c && yarn", "yarn add d", "bower install"])
    await attempt(box, crypto.randomUUID(), command);
  await using tab = await lookAt(box, "guards");
  await tab.sees("often", ".ranking");
  expect(await tab.texts(".ranking li > :is(a, span)")).toEqual(["often", "2", "seldom", "1"]);
  await tab.link("Project rules").click();
  await tab.sees(/^oftenguardrail2/, "tbody tr");
  expect(await tab.texts("tbody th")).toEqual(["often", "seldom", "chatty"]);
});
