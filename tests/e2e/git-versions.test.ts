import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { headMovesSince, reflogSize } from "../../src/core/project/head.ts";
import { findProject } from "../../src/core/project/project.ts";
import { ROOT } from "../support/sandbox.ts";
import { TeamProject } from "../support/team-project.ts";

const GITS = [
  ["the oldest git", "git-oldest", /^2\.34\./, []],
  ["the newest git, with reftable", "git-newest", /^(?!2\.3)\d/, ["refs", "migrate", "--ref-format=reftable"]],
];

for (const [title, folder, version, preparation] of GITS) {
  const bin = join(ROOT, ".cache", folder, "bin");
  test.skipIf(!existsSync(bin))(`with ${title}, the queue does not move a branch that is being rebased`, async () => {
    await using box = new TeamProject();
    box.env.PATH = `${bin}:${box.env.PATH}`;
    if (preparation.length > 0) box.git(...preparation);
    await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
    box.git("-c", "sequence.editor=sed -i.bak s/^pick/edit/", "rebase", "--quiet", "--interactive", "HEAD~1");
    expect(await box.ask(["task", "integrate", "run", "--advance"])).toMatchObject({ advanced: false });
    box.git("rebase", "--continue");
  });

  test.skipIf(!existsSync(bin))(`with ${title}, branches and commits are seen, and a task lands`, async () => {
    await using box = new TeamProject();
    box.env.PATH = `${bin}:${box.env.PATH}`;
    if (preparation.length > 0) box.git(...preparation);
    await box.json(["install", "--components", "all"]);
    expect((await box.ask(["doctor"])).checks).toContainEqual({
      name: "git",
      level: "ok",
      detail: expect.stringMatching(version),
    });
    box.git("switch", "--quiet", "--create", "other");
    expect((await box.json(["status"])).project.branch).toBe("other");
    box.git("switch", "--quiet", "main");

    const project = findProject(box.repo);
    const { PATH } = process.env;
    using restore = new DisposableStack();
    restore.defer(() => Object.assign(process.env, { PATH }));
    process.env.PATH = box.env.PATH;
    const [size, from] = [reflogSize(project), box.git("rev-parse", "HEAD").trim()];
    box.commit();
    box.git("reset", "--quiet", "HEAD~1");
    expect(headMovesSince(project, size)).toMatchObject([{ verb: "commit", from }, { verb: "reset" }]);
    expect(headMovesSince(project, reflogSize(project))).toEqual([]);

    await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
    box.commitIn(box.repo, { "web/w.ts": "two\n" });
    expect(await box.ask(["task", "integrate", "run", "--advance"])).toMatchObject({ code: 0, advanced: true });
    expect(box.read("api/a.ts")).toBe("two\n");
  });
}
