// A write says what it will change, is made once, and shows why if it is refused.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { useBrowser } from "../support/dashboard.ts";
import { Sandbox } from "../support/sandbox.ts";

const lookAt = useBrowser();

const GIST = "Coupon codes ignore case.";

test("a refused edit shows its error in a short window, each time", async () => {
  await using box = new Sandbox({ model: false });
  await using tab = await lookAt(box, `memory?id=${await box.remember(GIST)}`, [1366, 660]);
  await tab.button("Edit").click();
  for (const words of [70, 80]) {
    await tab.getByLabel("Gist").fill("word ".repeat(words));
    await Promise.all([tab.waitForResponse("**/api/memory_amend"), tab.keys("Control+Enter")]);
    await tab.sees("at most 64 words", ".panel [role=alert]");
    await tab.showsWhole(".panel [role=alert]");
  }
});

test("restoring a version shows what will change, and a double click writes once", async () => {
  await using box = new Sandbox({ model: false });
  const id = await box.remember(GIST, "The index is on the lower case code.");
  await box.json(["memory", "amend", id, "--content", "The index is on the upper case code."]);
  await using tab = await lookAt(box, `memory?id=${id}`);
  let writes = 0;
  tab.on("request", (request) => (writes += Number(request.url().endsWith("memory_restore"))));
  await tab.button("Restore version 1").click();
  await tab.sees("This becomes version 3.", "dialog");
  expect([await tab.texts("dialog del"), await tab.texts("dialog ins")]).toEqual([["upper"], ["lower"]]);
  await tab.button("Restore").dblclick();
  await tab.sees("version 3", ".timeline");
  expect([writes, (await box.json(["memory", "show", id])).version]).toEqual([1, 3]);
});

test("pinning a shared memory names the file that it rewrites", async () => {
  await using box = new Sandbox({ model: false });
  const id = await box.remember(GIST);
  await box.json(["memory", "share", id]);
  const { shared } = await box.json(["memory", "show", id]);
  const before = box.read(shared);
  await using tab = await lookAt(box, `memory?id=${id}`);
  await tab.button("Pin").click();
  await tab.sees(`This rewrites ${shared}.`, "dialog");
  expect(box.read(shared)).toBe(before);
  await tab.button("Pin").dblclick();
  await tab.button("Unpin").waitFor();
  expect(box.read(shared)).toContain("pinned: true");
});

test("a memory whose shared file was deleted says why it is retired, and can be brought back", async () => {
  await using box = new Sandbox({ model: false });
  const id = await box.remember(GIST);
  await box.json(["memory", "share", id]);
  box.git("add", "--all");
  box.git("commit", "--quiet", "--message", "Share a memory");
  rmSync(box.path((await box.json(["memory", "show", id])).shared));
  await using tab = await lookAt(box, `memory?id=${id}`);
  await tab.sees("Its shared file was deleted", ".panel .notice");
  await tab.button("Bring it back").click();
  await tab.sees("It comes back as a private memory", "dialog");
  await tab.button("Restore").click();
  await tab.button("Share").waitFor();
  expect(await box.json(["memory", "show", id])).toMatchObject({ state: "live", gist: GIST });
});
