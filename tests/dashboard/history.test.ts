import { expect, test } from "bun:test";
import { useBrowser } from "../support/dashboard.ts";
import { agree, claudeSession } from "../support/past.ts";
import { Sandbox } from "../support/sandbox.ts";

const lookAt = useBrowser();

const REASON = "We removed Redis because its <b>failover</b> lost queued invoices.";

function withPast() {
  const box = new Sandbox({ model: false });
  const chatter = Array.from({ length: 40 }, (_, at) => ({ prompt: `Now tidy module number ${at} for me` }));
  const steps = [{ prompt: "Take the cache out" }, { reply: REASON }, { edit: box.path("src/queue.ts") }, ...chatter];
  claudeSession(box, "first", steps, { branch: "no-cache" });
  box.write("package.json", "{}");
  box.git("add", ".");
  box.git("commit", "--quiet", "--message", "Pin the PDF renderer\n\nVersion 9 garbles ligatures.");
  return box;
}

test("until the person agrees, the view says how to turn history on, and reads none of it", async () => {
  await using box = withPast();
  await using tab = await lookAt(box, "history?q=Redis");
  await tab.sees(/History is off.*rutter memory learn/, ".empty");
  expect((await tab.server.call("knowledge_show", { id: "first" })).error.message).toContain("History is off");
});

test("a search finds what was said and committed, and a result opens among the steps around it", async () => {
  await using box = withPast();
  agree(box);
  await using tab = await lookAt(box, "history");
  for (const base of ["past-sessions", "past-commits"]) await tab.sees(base, ".tile h2");
  await tab.getByRole("searchbox").fill("why did we drop Redis?");
  await tab.locator(".found", { hasText: REASON }).click();
  await tab.sees(REASON, ".panel [aria-current=step]");
  for (const text of ["on no-cache", "Take the cache out", "src/queue.ts"]) await tab.sees(text, ".panel");
  await tab.link("Later steps").click();
  await tab.link("Earlier steps").waitFor();

  await tab.getByRole("searchbox").fill("ligatures");
  await tab.locator(".found", { hasText: "Version 9" }).click();
  await tab.sees("package.json", ".panel");
  await tab.sees(`git show ${box.git("rev-parse", "HEAD").slice(0, 12)}`, ".panel .command");
});
