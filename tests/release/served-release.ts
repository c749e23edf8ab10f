// A real release, built once for a test run and served on loopback.

import { expect } from "bun:test";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "../../package.json";
import { ROOT, runProcess } from "../support/sandbox.ts";

export const HOST = `${process.platform}-${process.arch}`;
export const archiveName = (target = HOST) => `rutter-${version}-${target}.tar.gz`;

const output = join(ROOT, ".cache/release/test");
export const RELEASE = join(output, `v${version}`);

/** Under /NAME/ the same release is served, with the files in `altered.get(NAME)` replaced. */
const altered = new Map();

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const [, variant, folder, name] = new URL(request.url).pathname.split("/");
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

let building: Promise<void> | undefined;

/** All three targets where the macOS build's SQLite can be fetched, and otherwise those that need none. */
export const TARGET_NAMES = [
  "linux-x64",
  "linux-arm64",
  ...(Bun.which("micromamba") || HOST === "darwin-arm64" ? ["darwin-arm64"] : []),
];

export function builtRelease() {
  const flags = ["--output", output, "--base-url", BASE_URL, ...TARGET_NAMES.map((name) => `--target=${name}`)];
  building ??= runProcess([process.execPath, "build/release/main.ts", ...flags], { cwd: ROOT }).then((result) => {
    if (result.code !== 0) throw new Error(result.stderr);
  });
  return building;
}

export async function unpackInto(dir, target = HOST) {
  mkdirSync(dir, { recursive: true });
  const result = await runProcess(["tar", "-xzf", join(RELEASE, archiveName(target)), "-C", dir], {});
  expect(result).toMatchObject({ code: 0 });
  return join(dir, "rutter");
}
