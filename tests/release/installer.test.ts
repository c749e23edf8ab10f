import { beforeAll, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { sha256 } from "../../src/core/base/digest.ts";
import { ROLES } from "../../src/entry/roles.ts";
import { ROOT, runProcess, Sandbox } from "../support/sandbox.ts";
import { doesMainJob } from "./main-job.ts";
import { archiveName, BASE_URL, builtRelease, installer, RELEASE, servedWith } from "./served-release.ts";

beforeAll(builtRelease, 300_000);

const piped = (box, args = [], options = {}) =>
  box.run(["-s", "--", ...args], { binary: "/bin/sh", stdin: installer(), ...options });
const binOf = (box) => join(box.home, ".local/bin");

function withOldBinary() {
  const box = new Sandbox({ git: false });
  box.write(join(binOf(box), "rutter"), "the old binary");
  return box;
}

function expectUntouched(box) {
  expect(readdirSync(binOf(box))).toEqual(["rutter"]);
  expect(box.read(join(binOf(box), "rutter"))).toBe("the old binary");
}

test("piped from curl it installs, explains PATH, does the main job, and uninstalls", async () => {
  await using box = new Sandbox();
  const line = `curl -fsSL ${BASE_URL}/v${version}/install.sh | sh`;
  const { code, stderr } = await box.run(["-c", line], { binary: "/bin/sh", env: { SHELL: "/bin/zsh" } });
  expect({ code, stderr }).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`export PATH="${binOf(box)}:$PATH"`),
  });
  for (const role of Object.keys(ROLES)) expect(readlinkSync(join(binOf(box), `rutter-${role}`))).toBe("rutter");
  expect(box.read(join(box.home, ".local/share/zsh/site-functions/_rutter"))).toStartWith("#compdef rutter");
  await doesMainJob(box, join(binOf(box), "rutter"));

  box.write(join(binOf(box), "rutter-mine"), "not Rutter's");
  expect(await piped(box, ["--uninstall"])).toMatchObject({ code: 0 });
  expect(
    [...new Bun.Glob("**").scanSync({ cwd: join(box.home, ".local"), onlyFiles: true })].filter((file) =>
      /^(bin|share)\//.test(file),
    ),
  ).toEqual(["bin/rutter-mine"]);
  expect(readdirSync(binOf(box))).toEqual(["rutter-mine"]);
});

test("hooks that fire during an upgrade all answer", async () => {
  await using box = new Sandbox({ model: false });
  const prefix = join(box.home, "my tools");
  const args = ["--prefix", prefix, `--version=v${version}`];
  const first = await piped(box, args, { env: { PATH: `${prefix}/bin:${box.env.PATH}` } });
  expect(first).toMatchObject({ code: 0, stderr: expect.not.stringContaining("PATH") });

  const payload = {
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: "git push --force origin main" },
  };
  // However quick an upgrade is, several hooks meet one.
  for (let fired = 0; fired <= 5; ) {
    const before = statSync(join(prefix, "bin/rutter")).ino;
    const upgrade = piped(box, args);
    for (; Bun.peek.status(upgrade) === "pending"; fired++) {
      const { output } = await box.hook(payload, { binary: join(prefix, "bin/rutter-guard") });
      expect(output.hookSpecificOutput.permissionDecision).toMatch(/deny|ask/);
    }
    expect(await upgrade).toMatchObject({ code: 0 });
    expect(statSync(join(prefix, "bin/rutter")).ino).not.toBe(before);
  }
});

test.each([
  ["truncated", (bytes) => bytes.subarray(0, bytes.length >> 1)],
  // The time in gzip's header: this archive would still unpack and run.
  ["tampered", (bytes) => bytes.fill(7, 4, 8)],
])("a %s archive changes nothing", async (_, spoil) => {
  await using box = withOldBinary();
  const url = servedWith({ [archiveName()]: spoil(readFileSync(join(RELEASE, archiveName()))) });
  expect(await piped(box, [], { env: { RUTTER_BASE_URL: url } })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("does not match its checksum"),
  });
  expectUntouched(box);
});

test("a binary that does not run here changes nothing", async () => {
  await using box = withOldBinary();
  const archive = await new Bun.Archive({ rutter: "#!/bin/sh\nexit 126\n" }, { compress: "gzip" }).bytes();
  const url = servedWith({ [archiveName()]: archive, SHA256SUMS: `${sha256(archive)}  ${archiveName()}\n` });
  expect(await piped(box, ["--base-url", url])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("does not run"),
  });
  expectUntouched(box);
});

test.each([
  [["--version", "9.9.9"], 1, "Could not download"],
  [["--base-url", servedWith({ SHA256SUMS: "<html>Sign in</html>" })], 1, "does not list"],
  [["--version", "../x"], 2, "is not a version"],
  [["--prefix"], 2, "needs a value"],
  [["--force"], 2, "is not an option"],
])("it refuses, and says why: case %#", async (args, code, reason) => {
  await using box = withOldBinary();
  expect(await piped(box, args)).toMatchObject({ code, stderr: expect.stringContaining(reason) });
  expectUntouched(box);
});

test("the repository's copy knows no address, and piped it does not build the current folder", async () => {
  await using box = withOldBinary();
  const result = await piped(box, [], { stdin: readFileSync(join(ROOT, "install.sh"), "utf8"), cwd: ROOT });
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("knows no download address") });
});

test("a script that is cut short does nothing", async () => {
  await using box = new Sandbox({ git: false });
  const whole = installer().trimEnd();
  for (const lost of [1, 2, 7, 8, 20, 500, 3000]) await piped(box, [], { stdin: whole.slice(0, -lost) });
  expect(existsSync(binOf(box))).toBe(false);
});

test.each([
  ["Linux", "aarch64", "0", "glibc", archiveName("linux-arm64")],
  ["Darwin", "arm64", "1", "", archiveName("darwin-arm64")],
  ["Darwin", "x86_64", "1", "", archiveName("darwin-arm64")],
  ["Darwin", "x86_64", "0", "", "no build for Intel Macs"],
  ["Linux", "x86_64", "0", "musl libc", "no build for musl"],
  ["FreeBSD", "amd64", "0", "", "no build for FreeBSD"],
])("on %s %s (Apple silicon %s, %s) it says %s", async (system, machine, appleSilicon, libc, said) => {
  await using box = new Sandbox({ git: false });
  const programs = join(box.base, "programs");
  mkdirSync(programs);
  const scripts = {
    uname: `[ "$1" = -s ] && echo ${system} || echo ${machine}`,
    sysctl: `echo ${appleSilicon}`,
    ldd: `echo ${libc}`,
  };
  for (const [name, body] of Object.entries(scripts))
    writeFileSync(join(programs, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const env = { PATH: `${programs}:${box.env.PATH}`, RUTTER_BASE_URL: servedWith({ SHA256SUMS: "\n" }) };
  expect((await piped(box, [], { env })).stderr).toContain(said);
});

test("in a checkout it builds from source", async () => {
  await using box = new Sandbox({ git: false });
  const env = { ...process.env, RUTTER_BYTECODE: "1" };
  expect(await runProcess(["sh", join(ROOT, "install.sh"), "--prefix", "here"], { cwd: box.repo, env })).toMatchObject({
    code: 0,
  });
  expect((await box.run(["--version"], { binary: box.path("here/bin/rutter") })).stdout).toBe(`rutter ${version}\n`);
});
