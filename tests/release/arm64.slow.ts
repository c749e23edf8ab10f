import { expect, test } from "bun:test";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { shortHash } from "../../src/core/base/short-hash.ts";
import { socketDir } from "../../src/entry/service/address.ts";
import { MODEL_CACHE, Sandbox, until } from "../support/sandbox.ts";
import { askService } from "../support/service.ts";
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
    "Features\t: fp asimd asimddp\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd0c\nCPU revision\t: 3";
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
    // The processor that the file describes, whose dot products halve the time.
    box.env.QEMU_CPU = "neoverse-n1";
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
    await using service = Bun.spawn([QEMU, binary, "service", "--project", box.repo, "--part", "search"], {
      env: box.env,
    });
    // Emulated, the model takes longer than a command waits for it, and every start of one takes a second.
    const socket = `${socketDir()}/${shortHash(box.home, MODEL_CACHE, "", "")}-${shortHash(binary)}-search.sock`;
    await until(() => service.signalCode || existsSync(socket), "the service has loaded the model");
    const gist = "The car will not start on cold mornings";
    expect(await rutter(["memory", "remember", gist, "Replace the battery."])).toMatchObject({ code: 0 });

    const input = { query: "automobile engine dead during winter" };
    const job = { kind: "operation", operation: "memory_search", input, actor: "terminal" };
    const found = await askService(box, socket, { ...job, root: box.repo });
    expect(JSON.stringify(found)).toContain(gist);
    expect([service.exitCode, service.signalCode]).toEqual([null, null]);
    await box.json(["service", "stop"]);

    // This processor has SME, as Apple's M4 does.
    const lesson = box.write("../one.jsonl", '{"gist": "Tyres", "content": "Check them."}');
    const imported = await box.run([binary, "memory", "import", "--json", lesson], {
      binary: QEMU,
      env: { QEMU_CPU: "max" },
    });
    expect(JSON.parse(imported.stdout)).toMatchObject({ added: 1, text_only: null });

    box.write(".rutter/config.toml", RULE);
    box.write("app.py", "print(1)\n");
    expect(await rutter(["rules", "check", "--all"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("app.py"),
    });
  },
);
