import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/core/base/digest.ts";
import { compileBinary } from "../binary.ts";
import { pinnedSqlite } from "../mac-sqlite.ts";
import { nativeSources, writeNativeAssets } from "../native-assets.ts";
import { packageDir } from "../packages.ts";
import { PAGE_METAFILE } from "../page.ts";
import { ROOT, run } from "../run.ts";
import { nameOf, type Target } from "../targets.ts";
import { bundledPackages, NOTICES_FILE, renderNotices } from "./notices.ts";

export interface Archive {
  target: Target;
  file: string;
  sha256: string;
  bytes: number;
}

const MOST_BYTES = 70_000_000;

export async function buildArchive(target: Target, version: string, outputDir: string): Promise<Archive> {
  const name = nameOf(target);
  const work = join(ROOT, ".cache/release", name);
  const isMac = target.platform === "darwin";
  rmSync(work, { recursive: true, force: true });

  await writeNativeAssets(join(work, "native-assets.js"), target, isMac ? await pinnedSqlite() : undefined);
  const metafile = join(work, "metafile.json");
  const flags = [
    `--target=bun-${name}`,
    `--compile-executable-path=${await packageDir(target.bunPackage)}/bin/bun`,
    // By this condition, package.json points `#native` at the module above.
    `--conditions=rutter-${name}`,
    `--metafile=${metafile}`,
  ];
  await compileBinary(work, version, { target, flags });

  const natives = await Promise.all(Object.values(nativeSources(target)).map(([each]) => packageDir(each)));
  await Bun.write(
    join(work, NOTICES_FILE),
    await renderNotices(
      [...(await bundledPackages(metafile)), ...(await bundledPackages(PAGE_METAFILE)), ...natives],
      isMac,
    ),
  );
  copyFileSync(join(ROOT, "LICENSE"), join(work, "LICENSE"));

  // Without the variable, Apple's tar adds a file of attributes beside each one.
  const env = { ...process.env, COPYFILE_DISABLE: "1" };
  const tar = await run(["tar", "--numeric-owner", "-cf", "-", "rutter", "LICENSE", NOTICES_FILE], work, env);
  const packed = Bun.gzipSync(tar, { library: "libdeflate", level: 9 });
  const file = `rutter-${version}-${name}.tar.gz`;
  if (packed.length >= MOST_BYTES)
    throw new Error(`${file} is ${packed.length} bytes, and must stay under ${MOST_BYTES}.`);
  await Bun.write(join(outputDir, file), packed);
  return { target, file, sha256: sha256(packed), bytes: packed.length };
}
