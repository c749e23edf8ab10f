import { basename, dirname, join } from "node:path";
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
    javaGrammar: ["@ast-grep/lang-java", grammar],
    cGrammar: ["@ast-grep/lang-c", grammar],
    cppGrammar: ["@ast-grep/lang-cpp", grammar],
    csharpGrammar: ["@ast-grep/lang-csharp", grammar],
    rubyGrammar: ["@ast-grep/lang-ruby", grammar],
    phpGrammar: ["@ast-grep/lang-php", grammar],
  };
}

async function embed(name: string, source: string, folder: string): Promise<string> {
  const bytes = await Bun.file(source).bytes();
  const facts = JSON.stringify({ name: basename(source), sha256: sha256(bytes) });
  // Outside a bundle, as in a test, Bun refuses to import a `.node` even as a file.
  const path = source.endsWith(".node") ? join(folder, `${name}.addon`) : source;
  if (path !== source) writeAtomically(path, bytes);
  return `import ${name}Path from ${JSON.stringify(path)} with { type: "file" };
export const ${name} = { ...${facts}, embeddedAt: ${name}Path };`;
}

/** Writes a module for `#native`, which embeds one platform's libraries and names their digests. */
export async function writeNativeAssets(module: string, target: Target, sqlite: string | undefined): Promise<void> {
  const lines = [sqlite ? await embed("sqlite", sqlite, dirname(module)) : "export const sqlite = undefined;"];
  for (const [name, [packageName, file]] of Object.entries(nativeSources(target))) {
    lines.push(await embed(name, join(await packageDir(packageName), file), dirname(module)));
  }
  // In place whole, since another build or a test may be reading it.
  writeAtomically(module, `${lines.join("\n")}\n`);
}
