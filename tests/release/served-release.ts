// A real release, built once for all test files and served on loopback.

import { expect } from "bun:test";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { sha256 } from "../../src/core/base/digest.ts";
import { ROOT, runProcess } from "../support/sandbox.ts";
import { sharedBuild } from "../support/shared-build.ts";

export const HOST = `${process.platform}-${process.arch}`;
export const archiveName = (target = HOST) => `rutter-${version}-${target}.tar.gz`;

const output = join(ROOT, ".cache/release/test");
export const RELEASE = join(output, `v${version}`);

/** Each test file has a server of its own, whose address takes the place of this one in the installer. */
export const BUILT_FOR = "https://releases.invalid/rutter";
export const installer = () => readFileSync(join(RELEASE, "install.sh"), "utf8").replaceAll(BUILT_FOR, BASE_URL);

/** Under /NAME/ the same release is served, with the files in `altered.get(NAME)` replaced. */
const altered = new Map();

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const [, variant, folder, name] = new URL(request.url).pathname.split("/");
    if (name === "install.sh") return new Response(installer());
    const file = Bun.file(join(output, folder, name));
    const body = altered.get(variant)?.[name] ?? ((await file.exists()) ? file : undefined);
    return body ? new Response(body) : new Response("", { status: 404 });
  },
});
server.unref();

export const BASE_URL = `${server.url}intact`;

export function servedWith(files) {
  const variant = crypto.randomUUID();
  altered.set(variant, files);
  return `${server.url}${variant}`;
}

/** The same files in a gzip that only stores them, for tests that install again and again. */
export function servedUncompressed() {
  const archive = Bun.gzipSync(inflated(HOST), { level: 0 });
  return servedWith({ [archiveName()]: archive, SHA256SUMS: `${sha256(archive)}  ${archiveName()}\n` });
}

const inflated = (target) =>
  Bun.gunzipSync(readFileSync(join(RELEASE, archiveName(target))), { library: "libdeflate" });

/** All three targets where the macOS build's SQLite can be fetched, and otherwise those that need none. */
export const TARGET_NAMES = [
  "linux-x64",
  "linux-arm64",
  ...(Bun.which("micromamba") || HOST === "darwin-arm64" ? ["darwin-arm64"] : []),
];

export function builtRelease() {
  const flags = ["--output", output, "--base-url", BUILT_FOR, ...TARGET_NAMES.map((name) => `--target=${name}`)];
  return sharedBuild(output, ["build/release/main.ts", ...flags]);
}

export async function unpackInto(dir, target = HOST) {
  mkdirSync(dir, { recursive: true });
  const result = await runProcess(["tar", "-xf", "-", "-C", dir], { stdin: inflated(target) });
  expect(result).toMatchObject({ code: 0 });
  return join(dir, "rutter");
}
