import { basename, join } from "node:path";
import { sha256 } from "../src/core/base/digest.ts";
import { writeAtomically } from "../src/core/base/files.ts";
import { packageDir } from "./packages.ts";
import { nameOf, type Target } from "./targets.ts";

/** A library's file, in the npm package that holds it. */
type Source = [packageName: string, file: string];

export function nativeSources(target: Target): Record<string, Source> {
  const isMac = target.platform === "darwin";
  const name = nameOf(target);
  const napi = isMac ? name : `${name}-gnu`;
  const grammar = `prebuilds/prebuild-${isMac ? "macOS" : "Linux"}-${target.arch.toUpperCase()}/parser.so`;
  const onnxRuntime = isMac ? "libonnxruntime.1.dylib" : "libonnxruntime.so.1";
  return {
    onnxRuntime: ["onnxruntime-node", `bin/napi-v6/${target.platform}/${target.arch}/${onnxRuntime}`],
    sqliteVec: [`sqlite-vec-${name}`, isMac ? "vec0.dylib" : "vec0.so"],
    astGrep: [`@ast-grep/napi-${napi}`, `ast-grep-napi.${napi}.node`],
    pythonGrammar: ["@ast-grep/lang-python", grammar],
    goGrammar: ["@ast-grep/lang-go", grammar],
    rustGrammar: ["@ast-grep/lang-rust", grammar],
  };
}

async function embed(name: string, path: string): Promise<string> {
  const facts = JSON.stringify({ name: basename(path), sha256: sha256(await Bun.file(path).bytes()) });
  return `import ${name}Path from ${JSON.stringify(path)} with { type: "file" };
export const ${name} = { ...${facts}, embeddedAt: ${name}Path };`;
}

/** Writes a module for `#native`, which embeds one platform's libraries and names their digests. */
export async function writeNativeAssets(module: string, target: Target, sqlite: string | undefined): Promise<void> {
  const lines = [sqlite ? await embed("sqlite", sqlite) : "export const sqlite = undefined;"];
  for (const [name, [packageName, file]] of Object.entries(nativeSources(target))) {
    lines.push(await embed(name, join(await packageDir(packageName), file)));
  }
  // In place whole, since another build or a test may be reading it.
  writeAtomically(module, `${lines.join("\n")}\n`);
}
