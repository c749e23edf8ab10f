import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Sandbox, until } from "../support/sandbox.ts";
import { builtRelease, unpackInto } from "./served-release.ts";

const QEMU = Bun.which("qemu-aarch64");
const LIBRARIES = "/usr/aarch64-linux-gnu";
const RULE = `[guardrails.no-print]
check = "ast-grep"
on = "*.py"
pattern = "print($A)"
message = "Use the logger."
pass = "log(1)"
block = "print(1)"
`;

test.skipIf(!QEMU || !existsSync(LIBRARIES))(
  "under qemu, the arm64 binary guards, matches syntax, and finds a lesson by meaning",
  async () => {
    await builtRelease();
    await using box = new Sandbox({ env: { QEMU_LD_PREFIX: LIBRARIES } });
    const binary = await unpackInto(join(box.base, "arm64"), "linux-arm64");
    const rutter = (args, stdin) => box.run([binary, ...args], { binary: QEMU, stdin });

    const call = {
      hook_event_name: "PreToolUse",
      cwd: box.repo,
      tool_name: "Bash",
      tool_input: { command: "git push --force origin main" },
    };
    expect((await rutter(["guard"], JSON.stringify(call))).stdout).toMatch(/"permissionDecision":"(deny|ask)"/);

    expect(await rutter(["init"])).toMatchObject({ code: 0 });
    // An emulated process cannot start another, so the test starts the service.
    await using service = Bun.spawn([QEMU, binary, "service", "--project", box.repo], { env: box.env });
    const gist = "The car will not start on cold mornings";
    expect(await rutter(["memory", "remember", gist, "Replace the battery."])).toMatchObject({ code: 0 });
    const finds = async () =>
      (await rutter(["memory", "search", "automobile engine dead during winter"])).stdout.includes(gist);
    await until(finds, "a search with no word in common finds the lesson", 90_000);
    expect(service.exitCode).toBeNull();
    await rutter(["service", "stop"]);

    box.write(".rutter/config.toml", RULE);
    box.write("app.py", "print(1)\n");
    expect(await rutter(["rules", "check", "--all"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("app.py"),
    });
  },
  300_000,
);
