// Builds a release: `main.ts [--base-url URL] [--homepage URL] [--target NAME]... [--output FOLDER]`.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { version } from "../../package.json";
import { ROOT } from "../run.ts";
import { TARGETS, targetNamed } from "../targets.ts";
import { type Archive, buildArchive } from "./archive.ts";
import { renderFormula } from "./formula.ts";
import { checkedUrl, stampInstaller } from "./stamp.ts";

async function release(): Promise<void> {
  const { values } = parseArgs({
    options: {
      "base-url": { type: "string" },
      homepage: { type: "string" },
      target: { type: "string", multiple: true },
      output: { type: "string", default: join(ROOT, "dist/release") },
    },
  });
  // With no address given, the release installs from where it lies.
  const baseUrl = checkedUrl(values["base-url"] ?? Bun.pathToFileURL(resolve(values.output)).href);
  const homepage = values.homepage && checkedUrl(values.homepage);
  const targets = values.target ? [...new Set(values.target)].map(targetNamed) : TARGETS;
  const dir = resolve(values.output, `v${version}`);
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });

  const archives: Archive[] = [];
  for (const target of targets) {
    const archive = await buildArchive(target, version, dir);
    console.error(`Built ${archive.file}, ${(archive.bytes / 1e6).toFixed(1)} MB`);
    archives.push(archive);
  }
  const installer = stampInstaller(readFileSync(join(ROOT, "install.sh"), "utf8"), baseUrl, version);
  writeFileSync(join(dir, "install.sh"), installer, { mode: 0o755 });
  writeFileSync(join(dir, "rutter.rb"), renderFormula(version, `${baseUrl}/v${version}`, archives, homepage));
  writeFileSync(join(dir, "SHA256SUMS"), archives.map(({ sha256, file }) => `${sha256}  ${file}\n`).join(""));
  console.error(`The release is in ${dir}, to be served at ${baseUrl}/v${version}/`);
}

await release().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
