import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { loadFeatures } from "../../src/entry/registry/components.ts";
import { ROLES } from "../../src/features/tasks/roles.ts";
import { TeamProject } from "../support/team-project.ts";

test("the roles name only tools that exist", async () => {
  const tools = (await loadFeatures()).flatMap(({ operations }) => operations.map(({ name }) => name));
  const named = JSON.stringify(ROLES).match(/\b(?:task|control|memory|knowledge|loop)_\w+/g);
  expect(named.filter((name) => !tools.includes(name))).toEqual([]);
});

test("an install ships them, the doctor audits agent files, and an uninstall leaves nothing", async () => {
  await using box = new TeamProject();
  await box.json(["install", "--components", "tasks"]);
  expect([readdirSync(box.path(".claude/agents")).length, readdirSync(box.path(".claude/skills")).length]).toEqual([
    6, 5,
  ]);
  expect(box.git("status", "--porcelain")).toBe("");
  await box.json(["check"]);
  expect(await box.run(["doctor"])).toMatchObject({ code: 0, stdout: expect.not.stringContaining("warn") });
  const key = ["ghp", "R8x2Lq9Zt4Vw7Yb1Nc6Md3Kf5Hg0Js2Pa8Ue"].join("_");
  box.write("docs/agent.md", "");
  const file = box.write(
    ".claude/agents/look.md",
    `\ufeff---\r\nname: look\r\ndescription: Read-only: looks\r\ntools:\r\n  - Read\r\n  - Edit\r\n---\r\nUse ${key}\r\n`,
  );
  const { code, stdout } = await box.run(["doctor"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/look\.md:8 seems to hold a credential[\s\S]*meant to read, yet has Edit/);
  expect(stdout).not.toContain(key);
  await Bun.file(file).delete();
  await box.json(["uninstall"]);
  expect(existsSync(box.path(".claude"))).toBe(false);
});
