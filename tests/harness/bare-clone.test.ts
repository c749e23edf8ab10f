import { expect, test } from "bun:test";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { claude, toolResults } from "./claude-code.ts";

test("an install in one worktree of a bare clone at project/.git guards Claude Code in all of them", async () => {
  await using box = new Sandbox({ model: false });
  const project = join(box.base, "project");
  box.git("clone", "--quiet", "--bare", ".", `${project}/.git`);
  for (const name of ["one", "two"]) box.git("-C", project, "worktree", "add", "--quiet", name);
  await box.json(["install", "--components", "guards"], { cwd: `${project}/one` });
  box.write(`${project}/two/.env`, "PORT=1\n");
  const replies = [{ tool: "Read", input: { file_path: `${project}/two/.env` } }];
  const { requests } = await claude(box, "Look.", { cwd: `${project}/two`, replies });
  expect(toolResults(requests.at(-1))[0]).toContain("Rutter");
});
