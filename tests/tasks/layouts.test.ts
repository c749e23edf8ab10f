import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { TRUSTED, withChecks } from "../support/checked-project.ts";
import { SEED } from "../support/random.ts";
import { TeamProject } from "../support/team-project.ts";
import { LAYOUTS } from "./layouts.ts";

const ROUNDS = process.env.RUTTER_STRESS === "full" ? 12 : 1;

/** In a random order, with at least one task that is sound and one that is not. */
const plans = (names) =>
  fc
    .tuple(fc.shuffledSubarray(names, { minLength: names.length }), fc.infiniteStream(fc.boolean()))
    .map(([order, coins]) => order.map((name) => ({ name, isSound: coins.next().value })))
    .filter((tasks) => new Set(tasks.map(({ isSound }) => isSound)).size === 2);

async function project(layout) {
  const box = new TeamProject({}, { bare: true, ...TRUSTED });
  const check = `[checks.test]\nrun = ${JSON.stringify(layout.test)}\ninputs = ${JSON.stringify(layout.inputs ?? [])}\n`;
  const files = { ...(await layout.create(box)), ...layout.module("a", 1, "first"), ...layout.module("b", 1, "first") };
  for (const [file, text] of Object.entries({ ...files, ...withChecks(check) })) box.write(file, text);
  await box.sh(layout.install);
  box.commit();
  return box;
}

async function build(box, layout, { name, isSound }, isFirst) {
  await box.create(name);
  const { workspace } = await box.json(["task", "claim", name, "--worktree"]);
  const [files, command = "true"] =
    name === "bump" ? layout.bump(isSound ? 2 : 3) : [layout.module(name, Number(isSound), "changed")];
  for (const [file, text] of Object.entries(files)) box.write(join(workspace, file), text);
  await box.sh(command, workspace);
  box.commitIn(workspace, {});
  // The worktree works at once, and on its own code.
  if (isFirst)
    expect([name, (await box.ask(["check"], { cwd: workspace })).outcome]).toEqual([
      name,
      isSound ? "passed" : "failed",
    ]);
  await box.json(["task", "complete", name], { cwd: workspace });
  await box.json(["task", "integrate", "enqueue", name]);
  return workspace;
}

for (const [at, [title, layout]] of Object.entries(LAYOUTS).entries()) {
  const names = ["a", "b", ...(layout.bump ? ["bump"] : [])];
  for (const tasks of fc.sample(plans(names), { seed: SEED + at, numRuns: ROUNDS })) {
    const plan = tasks.map(({ name, isSound }) => `${isSound ? "sound" : "broken"} ${name}`).join(", ");
    const isMissing = layout.tool !== "pnpm" && layout.tool !== "bun" && !Bun.which(layout.tool);
    test.skipIf(isMissing)(`with ${title}, just the sound tasks land, and a fresh clone passes: ${plan}`, async () => {
      await using box = await project(layout);
      const workspaces = [];
      for (const task of tasks) workspaces.push(await build(box, layout, task, task === tasks[0]));
      const base = box.git("rev-parse", "main").trim();

      const { results } = await box.ask(["task", "integrate", "run", "--advance"]);
      const told = results.map(({ item }) => item.detail).join("\n");
      const states = Object.fromEntries(results.map(({ item }) => [item.task, item.state]));
      expect(states, told).toEqual(
        Object.fromEntries(tasks.map(({ name, isSound }) => [name, isSound ? "passed" : "failed"])),
      );
      if (layout.bump) expect(await box.sh(layout.installedVersion)).toBe("1");
      // A submodule's new commit is only in its task's worktree, until the main checkout has it too.
      const stays = ({ name, isSound }) => !isSound || (title === "submodules" && name === "bump");
      expect(workspaces.map(existsSync)).toEqual(tasks.map(stays));

      const moves = box.git("reflog", "--format=%H", "main").split("\n");
      for (const commit of moves.slice(0, moves.indexOf(base))) {
        await box.sh(`git clone -q . ../${commit} && cd ../${commit} && git checkout -q ${commit}`);
        await box.sh(`${layout.frozen ?? layout.install} && ${layout.test}`, join(box.base, commit));
      }
    });
  }
}
