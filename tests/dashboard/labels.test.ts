// A thing has one name in every view and on the command line, and the name is explained where it stands.
import { expect, test } from "bun:test";
import { TRUSTED } from "../support/checked-project.ts";
import { useBrowser } from "../support/dashboard.ts";
import { MINUTE, TeamProject } from "../support/team-project.ts";

const lookAt = useBrowser();

test("a task that is held up is called the same on the overview, the graph, its panel and the command line", async () => {
  await using box = new TeamProject();
  await box.create("dropped", "--scope", "old");
  await box.create("after", "--scope", "new", "--depends-on", "dropped");
  await box.json(["task", "cancel", "dropped"]);
  await box.queue("s1", "broken", "src", { "src/sum.ts": "export const sum = () => 0;\n" });
  await box.run(["task", "integrate", "run"]);
  await box.start("s2", "slow", "api", "--lease-ms", `${MINUTE}`);
  await box.age(2 * MINUTE);
  await using tab = await lookAt(box, "overview");
  for (const [id, label] of Object.entries({ after: "stranded", broken: "sent back", slow: "lease ran out" })) {
    await tab.locator(".need a", { hasText: new RegExp(`${id}.*${label}`) }).click();
    await tab.sees(label, ".node[aria-current] .badge");
    await tab.sees(new RegExp(`^${label}\\w.+\\.$`), ".panel .legend > div");
    expect((await box.run(["task", "list"])).stdout).toMatch(new RegExp(`${id} .*${label}`));
    await tab.goBack();
  }
  await tab.go("tasks");
  await tab.sees("brokensent back", "[aria-label='Integration queue'] .row");
});

test("the overview counts tasks by the states that the graph shows, and the queue uses them too", async () => {
  await using box = new TeamProject();
  await box.queue("s1", "first", "api", { "api/a.ts": "two\n" });
  await box.json(["task", "integrate", "run", "--advance"]);
  await box.queue("s1", "second", "web", { "web/w.ts": "two\n" });
  await using tab = await lookAt(box, "overview");
  await tab.sees("integrated", ".tile");
  const counted = await tab.texts(".tile[aria-label=Tasks] .figures li:not(.zero) span");
  await tab.go("tasks");
  await tab.sees("firstintegrated", "[aria-label='Integration queue'] .row");
  expect(await tab.texts(".node .badge")).toEqual(counted);
});

test("a dark file says what is missing, and denies no check that passed on it", async () => {
  const config = ["quick", "slow"].map((name) => `[checks.${name}]\nrun = "bun test"\ninputs = "api/"\n`);
  await using box = new TeamProject({ ".rutter/config.toml": config.join("") }, TRUSTED);
  for (const file of ["api/a.ts", "web/w.ts"]) box.write(file, "two\n");
  await box.json(["check", "quick"]);
  await using tab = await lookAt(box, "evidence?id=file:api/a.ts");
  await tab.sees("passedquick", ".panel .standing");
  expect(await tab.texts(".panel .notice")).toEqual(["There is no result from slow."]);
  const [meaning] = await tab.texts(".panel .legend dd");
  expect((await box.run(["report"])).stdout.replace(/\s+/g, " ")).toContain(
    `"dark" means that ${meaning.toLowerCase()}`,
  );
  await tab.go("evidence?id=file:web/w.ts");
  await tab.sees("No check is known to read it.", ".panel .notice");
});
