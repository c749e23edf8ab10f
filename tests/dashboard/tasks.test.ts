import { expect, test } from "bun:test";
import { useBrowser } from "../support/dashboard.ts";
import { until } from "../support/sandbox.ts";
import { TeamProject } from "../support/team-project.ts";

const lookAt = useBrowser();

const nodeOf = (id) => `.node:has(code:text-is("${id}"))`;

test("among 13 tasks in a chain, the active one is in view at once, and again when chosen from the leases", async () => {
  await using box = new TeamProject();
  for (let at = 1; at <= 13; at++)
    await box.create(`t${at}`, "--scope", `part${at}`, ...(at > 1 ? ["--depends-on", `t${at - 1}`] : []));
  for (let at = 1; at <= 6; at++) {
    const { workspace } = await box.as("s1", "task", "claim", `t${at}`, "--worktree");
    box.commitIn(workspace, { [`part${at}/done.txt`]: "done\n" });
    await box.as("s1", "task", "complete", `t${at}`);
    await box.json(["task", "integrate", "enqueue", `t${at}`]);
    await box.json(["task", "integrate", "run", "--advance"]);
  }
  await box.as("s1", "task", "claim", "t7");
  await using tab = await lookAt(box, "tasks", [1280, 720]);
  await tab.showsWhole(nodeOf("t7"));
  await tab.locator(nodeOf("t13")).scrollIntoViewIfNeeded();
  await tab.locator("[aria-label=Leases] .row").click();
  await tab.showsWhole(nodeOf("t7"));
  await tab.showsWhole(".panel h2");
});

test("a suspended server is reported, and what happened meanwhile shows once it goes on", async () => {
  await using box = new TeamProject();
  await box.create("cart", "--scope", "web");
  await using tab = await lookAt(box, "tasks");
  await tab.clock.install();
  await tab.reload();
  await tab.sees("pending", nodeOf("cart"));
  tab.server.child.kill("SIGSTOP");
  try {
    await until(async () => {
      await tab.clock.fastForward(5000);
      return tab.getByText("server is not answering").isVisible();
    }, "the page says so");
    await tab.clock.fastForward(40_000);
  } finally {
    tab.server.child.kill("SIGCONT");
  }
  await tab.lacks(".overdue .notice");
  await box.as("s1", "task", "claim", "cart");
  // A rest in proportion to the wait would be over seven minutes, and outlast the test.
  await tab.sees("active", nodeOf("cart"));
  expect(await tab.texts("[aria-label=Leases] strong")).toEqual(["cart"]);
});
