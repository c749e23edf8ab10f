// Builds this machine's binary and its links: `compile.ts [OUTPUT_FOLDER [VERSION]]`.
import { rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import manifest from "../package.json";
import { ROLES } from "../src/entry/roles.ts";
import { compileBinary } from "./binary.ts";
import { localSqlite } from "./mac-sqlite.ts";
import { writeNativeAssets } from "./native-assets.ts";
import { ROOT } from "./run.ts";
import { hostTarget } from "./targets.ts";

const [outputDir = join(ROOT, "dist"), version = manifest.version] = process.argv.slice(2);

const target = hostTarget();
const sqlite = target.platform === "darwin" ? await localSqlite() : undefined;
await writeNativeAssets(join(ROOT, ".cache/native-assets.js"), target, sqlite);
const binary = await compileBinary(resolve(outputDir), version);

for (const role of Object.keys(ROLES)) {
  const link = `${binary}-${role}`;
  rmSync(link, { force: true });
  symlinkSync("rutter", link);
}
console.error(`Built ${binary} ${version}`);
