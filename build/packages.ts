// npm installs only this machine's builds of a package. A release needs those of the other platforms too.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT, run } from "./run.ts";

/** The folder of a package: the installed one, or else a copy that is checked against the lockfile. */
export async function packageDir(name: string): Promise<string> {
  const installed = join(ROOT, "node_modules", name);
  if (existsSync(installed)) return installed;

  const locked = (await Bun.file(join(ROOT, "package-lock.json")).json()).packages[`node_modules/${name}`];
  if (!locked) throw new Error(`${name} is not in package-lock.json.`);
  const dir = join(ROOT, ".cache/release/packages", `${name}@${locked.version}`);
  if (existsSync(dir)) return dir;

  mkdirSync(dirname(dir), { recursive: true });
  const work = mkdtempSync(`${dir}-`);
  try {
    const packed = await run(["npm", "pack", "--loglevel=error", `${name}@${locked.version}`], work);
    const tarball = join(work, packed.toString().trim());
    const integrity = `sha512-${Bun.CryptoHasher.hash("sha512", await Bun.file(tarball).bytes(), "base64")}`;
    if (integrity !== locked.integrity) throw new Error(`${name} does not match its digest in package-lock.json.`);
    await run(["tar", "-xzf", tarball], work);
    renameSync(join(work, "package"), dir);
    return dir;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
