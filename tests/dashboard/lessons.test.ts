import { expect, test } from "bun:test";
import { useBrowser } from "../support/dashboard.ts";
import { Sandbox } from "../support/sandbox.ts";

const lookAt = useBrowser();

/** Only the hooks fire. Nothing is run. */
async function report(box, command, error) {
  const call = { tool_use_id: crypto.randomUUID() };
  await box.toolHook("PreToolUse", "Bash", { command }, call);
  await (error
    ? box.toolHook("PostToolUseFailure", "Bash", { command }, { ...call, error: `Exit code 2\n${error}` })
    : box.toolHook("PostToolUse", "Bash", { command }, { ...call, tool_response: { stdout: "Checked 3 files." } }));
}

async function withLesson() {
  const box = new Sandbox({ model: false });
  await box.remember("A person wrote this one.");
  await report(box, "wrap bun run lint", "error: unrecognized subcommand 'bun' <b>here</b>");
  await report(box, "bun run lint");
  return box;
}

test("only observed lessons are listed, with their counts, and one that stops failing is listed as retired", async () => {
  await using box = await withLesson();
  await using tab = await lookAt(box, "lessons");
  await tab.sees(/`bun run lint` worked instead.*<b>here<\/b>/s, ".row");
  expect(await tab.texts(".row")).toEqual([expect.stringMatching(/once|1 time/)]);
  await tab.getByRole("searchbox").fill("nowhere");
  await tab.sees("No lesson matches");
  await tab.getByRole("searchbox").fill("UNRECOGNIZED");
  await tab.sees("worked instead", ".row");

  await report(box, "wrap bun run lint");
  await tab.link("Retired").click();
  await tab.locator("main:has(.legend :text-is('retired')) .row").click();
  await tab.sees("The command has since worked.", ".panel .notice");
});

test("confirming a lesson says that it becomes the person's own, and moves it to the memories", async () => {
  await using box = await withLesson();
  await using tab = await lookAt(box, "lessons");
  await tab.locator(".row").click();
  await tab.button("Confirm").click();
  await tab.sees("It becomes yours", "dialog");
  await tab.keys("Enter");
  await tab.sees("No lesson has been observed yet");
  await tab.go("memory");
  await tab.sees("worked instead", ".row");
});
