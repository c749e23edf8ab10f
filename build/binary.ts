import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../src/core/base/digest.ts";
import { writeLiterals } from "./literals.ts";
import { bundlePage } from "./page.ts";
import { ROOT, run } from "./run.ts";
import { hostTarget, nameOf, type Target } from "./targets.ts";

function sourceDigest(): string {
  const files = ["src/**", "package*.json"].flatMap((glob) => [...new Bun.Glob(glob).scanSync(ROOT)]).sort();
  return sha256(Buffer.concat(files.map((file) => readFileSync(join(ROOT, file))))).slice(0, 12);
}

/**
 * Machine code runs a command a quarter quicker than bytecode does, in less memory. Bun makes it only for the
 * machine that it runs on, and Rutter's tests have run that way on Linux x64 alone.
 */
function codeFlags(target: Target): string[] {
  return target === hostTarget() && nameOf(target) === "linux-x64" && !process.env.RUTTER_BYTECODE
    ? ["--aot", "--no-compile-function-source"]
    : ["--bytecode", "--format=esm", "--splitting"];
}

/** Compiles `rutter` into the folder, and returns its path. */
export async function compileBinary(
  outputDir: string,
  version: string,
  {
    target = hostTarget(),
    flags = [],
    entry = "src/main.ts",
  }: { target?: Target; flags?: string[]; entry?: string } = {},
): Promise<string> {
  mkdirSync(outputDir, { recursive: true });
  writeLiterals();
  await bundlePage();
  // Built aside and renamed, so that a hook which fires meanwhile never meets half a binary.
  const compiled = join(outputDir, `.rutter-${process.pid}`);
  await run([
    process.execPath,
    "build",
    entry,
    "--compile",
    ...codeFlags(target),
    // Leaves out the parts of Bun that are never called.
    "--trim",
    // Every message is in English, and the other locales would be 5 MB of each archive.
    "--trim-locales=en",
    "--minify",
    // The folder that the binary runs in must not be able to reconfigure it.
    "--no-compile-autoload-bunfig",
    "--no-compile-autoload-dotenv",
    `--define=RUTTER_VERSION=${JSON.stringify(version)}`,
    `--define=RUTTER_SOURCE_DIGEST=${JSON.stringify(sourceDigest())}`,
    `--outfile=${compiled}`,
    ...flags,
  ]);
  const binary = join(outputDir, "rutter");
  // Bun writes it in small pieces, and Linux caches it so. A copy, as an install makes, starts 1.5 ms sooner.
  copyFileSync(compiled, `${compiled}.whole`);
  rmSync(compiled);
  renameSync(`${compiled}.whole`, binary);
  return binary;
}
