// Each line under "Needs you" opens the thing that it is about.
import { expect, test } from "bun:test";
import { BROKEN_SUM } from "../support/checked-project.ts";
import { useBrowser } from "../support/dashboard.ts";
import { toolCall } from "../support/guarded-project.ts";
import { BINARY } from "../support/sandbox.ts";
import { TeamProject } from "../support/team-project.ts";

const lookAt = useBrowser();

test("a failing check opens its output", async () => {
  await using box = new TeamProject({ "src/sum.ts": BROKEN_SUM });
  await box.run(["check"]);
  await using tab = await lookAt(box, "overview");
  await tab.getByText("1 check fails").click();
  await tab.sees("Received:", ".panel:focus pre");
});

test("a stale memory opens its panel, and each of several has a link of its own", async () => {
  await using box = new TeamProject();
  const gists = {};
  for (const file of ["api/a.ts", "web/w.ts"]) {
    const gist = `Mind ${file}.`;
    gists[(await box.json(["memory", "remember", "--gist", gist, "--content", file, "--file", file])).id] = gist;
    box.write(file, "changed\n");
  }
  await using tab = await lookAt(box, "overview");
  await tab.getByText("2 memories are about files that have changed").click();
  await tab.sees("This may no longer hold.", ".panel:focus");
  for (const [id, gist] of Object.entries(gists)) {
    await tab.goBack();
    await tab.link(id).click();
    await tab.sees(gist, ".panel h2");
  }
});

test("a call that waits for approval is shown with the command that approves it", async () => {
  await using box = new TeamProject();
  const call = toolCall(box.repo, "Bash", { command: "terraform destroy" }, { permission_mode: "bypassPermissions" });
  await box.hook(call, { binary: `${BINARY}-guard`, args: ["--harness", "codex", "--components", "guards"] });
  const [{ command }] = (await box.json(["status"])).needs;
  await using tab = await lookAt(box, "overview");
  await tab.getByText("A call waits for approval").click();
  await tab.sees("terraform destroy", ".approval:focus");
  expect(await tab.texts(".approval .command")).toEqual([command]);
});
