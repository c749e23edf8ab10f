import { expect, test } from "bun:test";
import { join } from "node:path";
import { layerProblems } from "../build/layers.ts";
import { REFERENCE_PAGE, renderReference } from "../build/reference.ts";
import { allCommands, wordsOf } from "../src/entry/cli/commands.ts";
import { ROOT, Sandbox } from "./support/sandbox.ts";

test.each([
  ["core/store/a.ts", "../../features/memory/index.ts", "points up the layers"],
  ["features/guard/a.ts", "../rules/index.ts", "points up the layers"],
  ["features/rules/a.ts", "../guard/judge.ts", "goes past the feature's index"],
  ["entry/cli/a.ts", "../../features/guard/judge.ts", "goes past the feature's index"],
  ["entry/hook/a.ts", "../../features/guard/index.ts", "ties entry/hook to a feature"],
])("the layer check refuses %s importing %s", async (file, target, problem) => {
  await using box = new Sandbox({ model: false, git: false });
  box.write(file, `import type { B } from "${target}";\nconst c = import("../../core/base/c.ts");`);
  expect(layerProblems(box.repo)).toEqual([`src/${file}: the import of ${target} ${problem}`]);
});

test("every command has its own name, real fields in its flags, and help", async () => {
  await using box = new Sandbox({ model: false, git: false });
  const commands = await allCommands();
  expect(new Set(commands.map(({ name }) => name)).size).toBe(commands.length);
  for (const command of commands) {
    const { positionals = [], flags = {}, help = {} } = command.cli ?? {};
    expect(Object.keys(command.input.entries)).toEqual(
      expect.arrayContaining([...positionals, ...Object.keys({ ...flags, ...help })]),
    );
    expect(await box.run([...wordsOf(command), "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(command.summary),
    });
  }
});

test("the reference page is current: `npm run docs` writes it", async () => {
  expect(await Bun.file(join(ROOT, REFERENCE_PAGE)).text()).toBe(await renderReference());
});
