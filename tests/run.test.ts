// The runner itself, on small suites of its own.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { ALLOWED_SKIPS } from "./allowed-skips.ts";
import { ROOT, Sandbox } from "./support/sandbox.ts";

const PASSING = 'test("passes", () => expect(1).toBe(1));';
const skipping = (name) => `${PASSING} test.skip(${JSON.stringify(name)}, () => {});`;

async function run(files, env) {
  await using box = new Sandbox({ git: false });
  for (const [file, text] of Object.entries(files)) box.write(file, `import { expect, test } from "bun:test"; ${text}`);
  const { code, stdout, stderr } = await box.run([join(ROOT, "tests/run.ts")], {
    binary: process.execPath,
    env: { RUTTER_MODEL_PRIMED: "1", ...env },
  });
  return { code, stderr, closing: stdout.trimEnd().split("\n").at(-1) };
}

test("a skip passes at a desk, and in CI only if it is listed for that file and platform", async () => {
  const anywhere = ALLOWED_SKIPS.find(({ on }) => !on);
  const onMac = ALLOWED_SKIPS.find(({ on }) => on === "darwin");
  const listed = { [anywhere.file]: skipping(anywhere.test) };
  const unlisted = { [anywhere.file]: skipping("another name"), "other.test.ts": skipping(anywhere.test) };
  const CI = { CI: "true" };
  expect(await run(unlisted)).toMatchObject({ code: 0, closing: "2 passed, 0 failed, 2 skipped" });
  expect(await run(listed, CI)).toMatchObject({ code: 0, closing: "1 passed, 0 failed, 1 skipped" });
  expect(await run(unlisted, CI)).toMatchObject({
    code: 1,
    closing: "2 passed, 2 failed",
    stderr: expect.stringContaining(`lists it: ${anywhere.file}: another name`),
  });
  expect((await run({ [onMac.file]: skipping(onMac.test) }, CI)).code).toBe(process.platform === "darwin" ? 0 : 1);
});

test.each([
  ["a failed test", { "a.test.ts": `${PASSING} test("fails", () => expect(1).toBe(2));` }, "1 passed, 1 failed"],
  ["a file that does not load", { "a.test.ts": PASSING, "b.test.ts": "not ( code" }, "1 passed, 1 failed"],
  ["a suite with no files", {}, "0 passed, 1 failed"],
])("%s fails the run, and is counted", async (_, files, closing) => {
  expect(await run(files)).toMatchObject({ code: 1, closing });
});

// A Mac's browser is found in /Applications, whatever the PATH.
if (process.platform === "linux")
  test("without Chromium it says how to get it", async () => {
    const { stderr } = await run({ "a.test.ts": PASSING }, { PATH: "/nowhere" });
    expect(stderr).toMatch(/apt-get install chromium\n.*brew install/);
  });
