import { expect, test } from "bun:test";
import { rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { findProject } from "../../src/core/project/project.ts";
import { Tree } from "../../src/core/worktree/tree.ts";
import { Sandbox } from "../support/sandbox.ts";

test("a second look reuses the first only while no file has changed", async () => {
  await using box = new Sandbox();
  for (const name of ["dirty", "hidden", "gone"]) box.write(name, "one");
  box.git("add", "-A");
  box.git("commit", "-qm", "Files");
  box.write("dirty", "two");
  await Bun.sleep(100);
  const project = await findProject(box.path("."));
  const first = await Tree.of(project);
  const again = () => Tree.of(project, undefined, first);
  expect(await again()).toBe(first);

  box.git("update-index", "--assume-unchanged", "hidden");
  box.write("hidden", "two");
  expect((await again()).files.get("hidden")).not.toBe(first.files.get("hidden"));
  box.write("hidden", "one");
  box.git("update-index", "--no-assume-unchanged", "hidden");

  const second = await Tree.of(project);
  const { atime, mtime } = statSync(box.path("dirty"));
  writeFileSync(box.path("dirty"), "six");
  utimesSync(box.path("dirty"), atime, mtime);
  expect((await Tree.of(project, undefined, second)).files.get("dirty")).not.toBe(second.files.get("dirty"));
  rmSync(box.path("gone"));
  expect((await Tree.of(project, undefined, second)).files.has("gone")).toBe(false);
});
