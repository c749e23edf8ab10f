import { expect, test } from "bun:test";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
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

/** qemu looks here first for every file. Without an Arm /proc/cpuinfo, ONNX Runtime crashes as it loads. */
function armRoot(box) {
  const root = join(box.base, "root");
  const cores = readdirSync("/sys/devices/system/cpu").flatMap((name) => /^cpu(\d+)$/.exec(name)?.[1] ?? []);
  const facts =
    "Features\t: fp asimd\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3";
  box.write(join(root, "proc/cpuinfo"), cores.map((core) => `processor\t: ${core}\n${facts}\n\n`).join(""));
  symlinkSync(join(LIBRARIES, "lib"), join(root, "lib"));
  return root;
}

test.skipIf(!QEMU || !existsSync(LIBRARIES))(
  "under qemu, the arm64 binary guards, matches syntax, and finds a lesson by meaning",
  async () => {
    await builtRelease();
    await using box = new Sandbox();
    box.env.QEMU_LD_PREFIX = armRoot(box);
    // The processor that the file describes. With qemu's emulation of SME, the model gives wrong vectors.
    box.env.QEMU_CPU = "cortex-a72";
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
      service.signalCode ||
      (await rutter(["memory", "search", "automobile engine dead during winter"])).stdout.includes(gist);
    await until(finds, "a search with no word in common finds the lesson", 60_000);
    expect([service.exitCode, service.signalCode]).toEqual([null, null]);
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
