import { basename, join } from "node:path";
import go from "@ast-grep/lang-go";
import python from "@ast-grep/lang-python";
import rust from "@ast-grep/lang-rust";
import { getLoadablePath } from "sqlite-vec";
import { sha256 } from "../src/base/digest.ts";

const ONNX_RUNTIME = process.platform === "darwin" ? "libonnxruntime.1.dylib" : "libonnxruntime.so.1";

/** Writes the module behind `#native`, which embeds this platform's libraries and names their digests. */
export async function writeNativeAssets(root: string): Promise<void> {
  const libraries = {
    onnxRuntime: join(root, "node_modules/onnxruntime-node/bin/napi-v6", process.platform, process.arch, ONNX_RUNTIME),
    sqliteVec: getLoadablePath(),
    astGrep: Bun.resolveSync(
      `@ast-grep/napi-${process.platform}-${process.arch}${process.platform === "linux" ? "-gnu" : ""}`,
      root,
    ),
    pythonGrammar: python.libraryPath,
    goGrammar: go.libraryPath,
    rustGrammar: rust.libraryPath,
  };
  const lines: string[] = [];
  for (const [name, path] of Object.entries(libraries)) {
    const facts = JSON.stringify({ name: basename(path), sha256: sha256(await Bun.file(path).bytes()) });
    lines.push(
      `import ${name}Path from ${JSON.stringify(path)} with { type: "file" };`,
      `export const ${name} = { ...${facts}, embeddedAt: ${name}Path };`,
    );
  }
  await Bun.write(join(root, ".cache/native-assets.js"), `${lines.join("\n")}\n`);
}
