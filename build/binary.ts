import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../src/core/base/digest.ts";
import { bundlePage } from "./page.ts";
import { ROOT, run } from "./run.ts";

function sourceDigest(): string {
  const files = ["src/**", "package*.json"].flatMap((glob) => [...new Bun.Glob(glob).scanSync(ROOT)]).sort();
  return sha256(Buffer.concat(files.map((file) => readFileSync(join(ROOT, file))))).slice(0, 12);
}

/** Compiles `rutter` into the folder, and returns its path. */
export async function compileBinary(
  outputDir: string,
  version: string,
  moreFlags: string[] = [],
  entry = "src/main.ts",
): Promise<string> {
  mkdirSync(outputDir, { recursive: true });
  await bundlePage();
  // Built aside and renamed, so that a hook which fires meanwhile never meets half a binary.
  const unfinished = join(outputDir, `.rutter-${process.pid}`);
  await run([
    process.execPath,
    "build",
    entry,
    "--compile",
    "--bytecode",
    // Leaves out the parts of Bun that are never called: a third of the file.
    "--trim",
    // Every message is in English, and the other locales would be 5 MB of each archive.
    "--trim-locales=en",
    "--format=esm",
    "--splitting",
    "--minify",
    // The folder that the binary runs in must not be able to reconfigure it.
    "--no-compile-autoload-bunfig",
    "--no-compile-autoload-dotenv",
    `--define=RUTTER_VERSION=${JSON.stringify(version)}`,
    `--define=RUTTER_SOURCE_DIGEST=${JSON.stringify(sourceDigest())}`,
    `--outfile=${unfinished}`,
    ...moreFlags,
  ]);
  const binary = join(outputDir, "rutter");
  renameSync(unfinished, binary);
  return binary;
}
