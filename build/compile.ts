// Builds the binary and its links: `compile.ts [OUTPUT_FOLDER [VERSION]]`.
import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import manifest from "../package.json";
import { sha256 } from "../src/base/digest.ts";
import { ROLES } from "../src/roles.ts";
import { writeNativeAssets } from "./native-assets.ts";

const root = resolve(import.meta.dir, "..");
const [outputDir = join(root, "dist"), version = manifest.version] = process.argv.slice(2);

function sourceDigest(): string {
  const files = [...new Bun.Glob("src/**").scanSync(root), "package-lock.json"].sort();
  return sha256(Buffer.concat(files.map((file) => readFileSync(join(root, file))))).slice(0, 12);
}

await writeNativeAssets(root);
mkdirSync(outputDir, { recursive: true });

// Built aside and renamed, so that a hook which fires meanwhile never meets half a binary.
const unfinished = join(outputDir, `.rutter-${process.pid}`);
const build = Bun.spawnSync(
  [
    process.execPath,
    "build",
    "src/main.ts",
    "--compile",
    "--bytecode",
    // Leaves out the parts of Bun that are never called: a third of the file.
    "--trim",
    "--format=esm",
    "--splitting",
    "--minify",
    // The folder that the binary runs in must not be able to reconfigure it.
    "--no-compile-autoload-bunfig",
    "--no-compile-autoload-dotenv",
    `--define=RUTTER_VERSION=${JSON.stringify(version)}`,
    `--define=RUTTER_SOURCE_DIGEST=${JSON.stringify(sourceDigest())}`,
    `--outfile=${unfinished}`,
  ],
  { cwd: root, stdout: "ignore", stderr: "inherit" },
);
if (!build.success) process.exit(1);
renameSync(unfinished, join(outputDir, "rutter"));

for (const role of Object.keys(ROLES)) {
  const link = join(outputDir, `rutter-${role}`);
  rmSync(link, { force: true });
  symlinkSync("rutter", link);
}
console.error(`Built ${join(outputDir, "rutter")} ${version}`);
