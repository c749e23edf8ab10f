// Bundles the dashboard's page, and writes the module for `#page`, which embeds it.
import { join } from "node:path";
import { writeAtomically } from "../src/core/base/files.ts";
import { ROOT } from "./run.ts";

const SOURCE = join(ROOT, "src/entry/dashboard/page");
const OUTPUT = join(ROOT, ".cache/page");

/** Names what the bundle holds, for the licence notices. */
export const PAGE_METAFILE = join(OUTPUT, "metafile.json");

const ASSETS = {
  "/": [join(SOURCE, "index.html"), "text/html; charset=utf-8"],
  "/icon.svg": [join(SOURCE, "icon.svg"), "image/svg+xml"],
  "/main.js": [join(OUTPUT, "main.js"), "text/javascript; charset=utf-8"],
  "/main.css": [join(OUTPUT, "main.css"), "text/css; charset=utf-8"],
};

/** Each file is put in place whole, since several builds may run at once. */
export async function bundlePage(): Promise<void> {
  const { outputs, metafile } = await Bun.build({
    entrypoints: [join(SOURCE, "main.tsx"), join(SOURCE, "styles/main.css")],
    naming: "[name].[ext]",
    target: "browser",
    minify: true,
    metafile: true,
    jsx: { runtime: "automatic", importSource: "preact", development: false },
  });
  for (const output of outputs) writeAtomically(join(OUTPUT, output.path), await output.text());
  writeAtomically(PAGE_METAFILE, JSON.stringify(metafile));
  const assets = Object.entries(ASSETS);
  const lines = [
    ...assets.map(([, [file]], at) => `import file${at} from ${JSON.stringify(file)} with { type: "file" };`),
    "export const assets = {",
    ...assets.map(([path, [, type]], at) => `  "${path}": { type: "${type}", embeddedAt: file${at} },`),
    "};\n",
  ];
  writeAtomically(join(OUTPUT, "assets.js"), lines.join("\n"));
}
