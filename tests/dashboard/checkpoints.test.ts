import { expect, test } from "bun:test";
import { useBrowser } from "../support/dashboard.ts";
import { KeptProject } from "../support/kept-project.ts";

const lookAt = useBrowser();

const LONG_FILE = Array.from({ length: 400 }, (_, at) => `step(${at});\n`).join("");
const RULED = {
  ".rutter/config.toml": `[guardrails.no-console]\ncheck = "text-ban"\npattern = 'console\\.log'\non = "src/"\nmessage = "Use the logger."\n`,
  "src/app.ts": LONG_FILE,
  "traced.txt": LONG_FILE.replace("step(200);\n", "$&console.log(1);\nconsole.log(2);\nconsole.log(3);\n"),
  "trace.sh": "cat traced.txt > src/app.ts\n",
};

async function withUndoneWrite() {
  const box = await KeptProject.with(RULED);
  await box.agent("sh trace.sh");
  return box;
}

/** As a person does who copies it from the panel. */
async function runOffered(box, tab, label) {
  const command = await tab.locator(`.facts div:has(dt:text-is("${label}")) code`).textContent();
  await box.json(command.split(" ").slice(1));
}

test("an undone write opens as a diff, with the rule's message, the command and the worktree", async () => {
  await using box = await withUndoneWrite();
  await using tab = await lookAt(box, "overview");
  await tab.getByText("1 undone write is kept").click();
  for (const fact of ["no-console", "Use the logger.", "sh trace.sh", box.repo]) await tab.sees(fact, ".panel dd");
  expect(await tab.texts(".panel ins")).toEqual([1, 2, 3].map((at) => `+console.log(${at});\n`));
  const [diff] = await tab.texts(".panel pre");
  expect([diff.includes("step(200)"), diff.includes("step(100)")]).toEqual([true, false]);
});

test("once restored it is marked as done, is listed once and needs nobody, until that is taken back", async () => {
  await using box = await withUndoneWrite();
  const needs = async () => (await box.json(["status"])).needs.filter(({ kind }) => kind === "undone").length;
  await using tab = await lookAt(box, "checkpoints");
  await tab.locator(".row").click();
  await runOffered(box, tab, "To restore");
  await tab.reload();
  await tab.sees("It has been restored.", ".panel");
  await tab.sees("src/app.ts", ".row");
  expect(await tab.texts(".row .badge")).toEqual(["undone", "done"]);
  expect(await tab.texts(".facts dt")).not.toContain("To restore");
  expect(await needs()).toBe(0);

  await runOffered(box, tab, "To take it back");
  await tab.reload();
  await tab.sees("To restore", ".panel dt");
  expect([box.read("src/app.ts"), await needs()]).toEqual([LONG_FILE, 1]);
});

test("lost work is listed with its call and can be searched, and a secret file's copy is not shown", async () => {
  await using box = await KeptProject.with({ ".gitignore": ".env\n", "clean.sh": "rm .env Überweisung.txt\n" });
  box.write(".env", "PASSWORD=correct-horse\n");
  box.write("Überweisung.txt", "<b>an hour of work</b>\n");
  await box.agent("sh clean.sh");
  await using tab = await lookAt(box, "checkpoints?q=nowhere");
  await tab.sees("No checkpoint matches");
  await tab.getByRole("searchbox").fill("überweisung");
  await tab.locator(".row", { hasText: "sh clean.sh" }).click();
  await tab.sees("+<b>an hour of work</b>", ".panel ins");
  await tab.sees(".env: holds secrets, and is not shown", ".panel");
  const [{ id }] = await box.entries();
  expect(JSON.stringify(await tab.server.call("undo_show", { id }))).not.toContain("correct-horse");

  await runOffered(box, tab, "To restore");
  await tab.reload();
  await tab.sees("done", ".row .badge");
  expect(await tab.locator(".row").count()).toBe(1);
});
