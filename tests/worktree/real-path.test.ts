import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { realPath } from "../../src/core/base/real-path.ts";
import { Sandbox } from "../support/sandbox.ts";

const anyPath = fc.array(fc.constantFrom("a", "b", "file", "l0", "l1", "l2", ".."), { minLength: 1, maxLength: 3 });
const layout = fc.tuple(
  fc.array(fc.tuple(fc.constantFrom(".", "a", "a/b"), anyPath), { minLength: 3, maxLength: 3 }),
  fc.array(anyPath, { minLength: 20, maxLength: 20 }),
);
const ASK_SYSTEM =
  "import os, sys; [print(os.path.realpath(p) if os.path.exists(p) else 'none') for p in sys.argv[1:]]";

function answerFor(path) {
  try {
    return realPath(path);
  } catch {
    return "none";
  }
}

test("links are followed as the system follows them", async () => {
  await using box = new Sandbox({ model: false, git: false });
  const paths = fc.sample(layout, { seed: 3, numRuns: 100 }).flatMap(([links, asked], at) => {
    const root = box.path(`${at}/x/y/z`);
    mkdirSync(`${root}/a/b`, { recursive: true });
    for (const folder of [".", "a", "a/b"]) box.write(`${root}/${folder}/file`, "");
    for (const [index, [folder, target]] of links.entries())
      symlinkSync(target.join("/"), `${root}/${folder}/l${index}`);
    return asked.map((parts) => `${root}/${parts.join("/")}`);
  });
  const { stdout } = await box.run(["-c", ASK_SYSTEM, ...paths], { binary: Bun.which("python3") });
  const expected = stdout.trimEnd().split("\n");
  expect(expected.filter((real, at) => real !== "none" && /\/l\d/.test(paths[at])).length).toBeGreaterThan(20);
  expect(paths.map(answerFor)).toEqual(expected);
});
