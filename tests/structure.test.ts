import { expect, test } from "bun:test";
import { join } from "node:path";
import { layerProblems } from "../build/layers.ts";
import { REFERENCE_PAGE, renderReference } from "../build/reference.ts";
import { allCommands, wordsOf } from "../src/cli/commands.ts";
import { ROOT, Sandbox } from "./support/sandbox.ts";

test("the layer check finds an import that points up", async () => {
  await using box = new Sandbox({ git: false });
  box.write("store/a.ts", 'import type { B } from "../memory/b.ts";\nconst c = import("../base/c.ts");');
  expect(layerProblems(box.repo)).toEqual(["src/store/a.ts: the import of ../memory/b.ts points up the layers"]);
});

test("every command has its own name, real fields in its flags, and help", async () => {
  await using box = new Sandbox({ git: false });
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
