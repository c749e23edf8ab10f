import { beforeAll, expect, test } from "bun:test";
import { cpSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pinnedSqlite } from "../../build/mac-sqlite.ts";
import { nativeSources } from "../../build/native-assets.ts";
import { packageDir } from "../../build/packages.ts";
import { checkedUrl } from "../../build/release/stamp.ts";
import { targetNamed } from "../../build/targets.ts";
import { version } from "../../package.json";
import { sha256 } from "../../src/core/base/digest.ts";
import { ROOT, runProcess, Sandbox } from "../support/sandbox.ts";
import { signatureProblem } from "./mach-o.ts";
import { doesMainJob } from "./main-job.ts";
import { archiveName, BUILT_FOR, builtRelease, RELEASE, TARGET_NAMES, unpackInto } from "./served-release.ts";

beforeAll(builtRelease, 300_000);

async function librariesOf(name) {
  const { platform, arch } = targetNamed(name);
  const addon = ["onnxruntime-node", `bin/napi-v6/${platform}/${arch}/onnxruntime_binding.node`];
  const sources = [...Object.values(nativeSources(targetNamed(name))), addon];
  const paths = await Promise.all(sources.map(async ([owner, file]) => join(await packageDir(owner), file)));
  return platform === "darwin" ? [...paths, await pinnedSqlite()] : paths;
}

test.each(TARGET_NAMES)(
  "the %s archive is listed, small, has notices, and holds only its own libraries",
  async (name) => {
    await using box = new Sandbox({ git: false });
    const archive = join(RELEASE, archiveName(name));
    const digest = sha256(readFileSync(archive));
    expect(box.read(join(RELEASE, "SHA256SUMS"))).toContain(`${digest}  ${archiveName(name)}\n`);
    expect(box.read(join(RELEASE, "rutter.rb"))).toContain(
      `url "${BUILT_FOR}/v${version}/${archiveName(name)}"\n      sha256 "${digest}"`,
    );
    expect(statSync(archive).size).toBeLessThan(70e6);

    const binary = readFileSync(await unpackInto(box.repo, name));
    for (const part of [
      "JavaScriptCore",
      "onnxruntime-node",
      `sqlite-vec-${name}`,
      "valibot",
      "preact",
      "Eigen",
      "protobuf",
      "Permission is hereby granted",
    ]) {
      expect(box.read("THIRD-PARTY-NOTICES.txt")).toContain(part);
    }
    for (const owner of TARGET_NAMES) {
      for (const path of await librariesOf(owner)) {
        const isHeld = binary.includes(readFileSync(path).subarray(0, 8192));
        expect({ path, isHeld }).toEqual({ path, isHeld: owner === name });
      }
    }
  },
);

test("the notices name each crate that ast-grep's library names", async () => {
  await using box = new Sandbox({ git: false });
  await unpackInto(box.repo, "linux-x64");
  const [owner, file] = nativeSources(targetNamed("linux-x64")).astGrep;
  const library = readFileSync(join(await packageDir(owner), file), "latin1");
  const paths = library.matchAll(/registry\/src\/[\w.-]+\/([\w-]+?)-\d+\.\d+\.\d+\//g);
  const [crates, notices] = [new Set(paths.map(([, name]) => name)), box.read("THIRD-PARTY-NOTICES.txt")];
  expect(crates).toContain("tree-sitter");
  expect([...crates].filter((name) => !notices.includes(`\n${name} `))).toEqual([]);
});

test.skipIf(!TARGET_NAMES.includes("darwin-arm64"))(
  "the macOS binary and its libraries are soundly signed",
  async () => {
    await using box = new Sandbox({ git: false });
    const binary = await unpackInto(box.repo, "darwin-arm64");
    for (const path of [binary, ...(await librariesOf("darwin-arm64"))])
      expect({ path, problem: signatureProblem(readFileSync(path)) }).toEqual({ path, problem: undefined });
    const damaged = readFileSync(binary);
    damaged[damaged.length >> 1] ^= 1;
    expect(signatureProblem(damaged)).toMatch(/page \d+ differs/);
  },
);

test.skipIf(!Bun.which("ruby"))("the formula is valid Ruby", async () => {
  expect(await runProcess(["ruby", "-wc", join(RELEASE, "rutter.rb")], {})).toMatchObject({ code: 0, stderr: "" });
});

test("an address that a shell or Ruby would interpret is refused", () => {
  for (const url of ["https://host.test/it's", 'https://host.test/#{x}"', "host.test"])
    expect(() => checkedUrl(url)).toThrow();
});

test("hooks keep working when Homebrew moves the binary", async () => {
  await using box = new Sandbox();
  const keg = (release) => join(box.base, "brew/Cellar/rutter", release);
  const opt = join(box.base, "brew/opt/rutter");
  const binary = await unpackInto(join(keg("1.0.0"), "bin"));
  mkdirSync(join(opt, ".."));
  symlinkSync(keg("1.0.0"), opt);
  const { command, pushes } = await doesMainJob(box, binary);
  expect(command).not.toContain("Cellar");

  cpSync(keg("1.0.0"), keg("1.1.0"), { recursive: true });
  rmSync(opt);
  symlinkSync(keg("1.1.0"), opt);
  rmSync(keg("1.0.0"), { recursive: true });
  await pushes();
});

test.skipIf(process.platform !== "linux" || !TARGET_NAMES.includes("darwin-arm64"))(
  "the macOS branch unpacks its SQLite before the first connection",
  async () => {
    await using box = new Sandbox({ git: false, model: false });
    const entry = box.write("entry.ts", `import { Database } from "${ROOT}/src/core/store/sqlite.ts"; new Database();`);
    const flags = ["--compile", "--bytecode", "--format=esm", "--splitting", "--conditions=rutter-darwin-arm64"];
    await box.run(["build", entry, ...flags, '--define=process.platform="darwin"', "--outfile=as-mac"], {
      binary: process.execPath,
    });
    expect(await box.run([], { binary: box.path("as-mac") })).toMatchObject({ code: 0 });
    const [unpacked] = new Bun.Glob("**/libsqlite3*").scanSync({ cwd: box.home, dot: true, absolute: true });
    expect(sha256(readFileSync(unpacked))).toBe(sha256(readFileSync(await pinnedSqlite())));
  },
);
