// A build that several test files need is made by the first of them, and kept until its sources change.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { tryLock } from "../../src/core/store/lock.ts";

const ROOT = resolve(import.meta.dir, "../..");
const SOURCES = ["src/**", "build/**", "{package*.json,bunfig.toml,tsconfig.json,install.sh,LICENSE}"];

function digestOf(args) {
  const hasher = new Bun.CryptoHasher("sha256").update(JSON.stringify([Bun.revision, args]));
  for (const file of SOURCES.flatMap((glob) => [...new Bun.Glob(glob).scanSync(ROOT)]).sort())
    hasher.update(`\0${file}\0`).update(readFileSync(join(ROOT, file)));
  return hasher.digest("hex");
}

async function lock(path) {
  for (mkdirSync(dirname(path), { recursive: true }); ; await Bun.sleep(100)) {
    const held = tryLock(path, 0);
    if (held) return held;
  }
}

/** Runs Bun with these arguments, which must fill the folder, unless it holds their result already. */
export async function sharedBuild(folder, args, env = {}) {
  using _turn = await lock(`${folder}.lock`);
  const [stamp, digest] = [join(folder, "built-from"), digestOf(args)];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  rmSync(folder, { recursive: true, force: true });
  const child = Bun.spawn([process.execPath, ...args], {
    cwd: ROOT,
    env: { ...process.env, ...env },
    stdout: "ignore",
    stderr: "pipe",
  });
  const [complaint, code] = await Promise.all([child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`${args[0]} exited ${code}: ${complaint}`);
  writeFileSync(stamp, digest);
}
