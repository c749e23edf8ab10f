// The npm packages of ONNX Runtime and ast-grep say nothing of the code that is linked inside their libraries. Their
// makers' packages for Python and Rust do.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { devDependencies } from "../../package.json";
import { writeAtomically } from "../../src/core/base/files.ts";
import { ROOT, run } from "../run.ts";
import { noticeOf, type Work } from "./notice.ts";

interface Crate {
  name: string;
  version: string;
  license: string | null;
  authors: string[];
  repository: string | null;
  source: string | null;
  manifest_path: string;
}

const ONNX_NOTICES = "onnxruntime/ThirdPartyNotices.txt";

/** `make` is given a folder to work in. */
async function cached(name: string, make: (folder: string) => Promise<string>): Promise<string> {
  const folder = join(ROOT, ".cache/release/notices", name);
  const path = join(folder, "notices.txt");
  mkdirSync(folder, { recursive: true });
  if (!existsSync(path)) writeAtomically(path, await make(folder));
  return readFileSync(path, "utf8");
}

function insideOnnxRuntime(version: string): Promise<string> {
  return cached(`onnxruntime-${version}`, async (folder) => {
    const anyWheel = ["--only-binary=:all:", "--python-version=3.12", "--platform=manylinux_2_28_x86_64"];
    await run(
      ["python3", "-m", "pip", "download", "--quiet", "--no-deps", ...anyWheel, `onnxruntime==${version}`],
      folder,
    );
    const wheel = readdirSync(folder).find((name) => name.endsWith(".whl")) ?? "";
    const files = unzipSync(readFileSync(join(folder, wheel)), { filter: ({ name }) => name === ONNX_NOTICES });
    if (!files[ONNX_NOTICES]) throw new Error(`${wheel} holds no ${ONNX_NOTICES}.`);
    return `Linked inside ONNX Runtime ${version}\n\n${strFromU8(files[ONNX_NOTICES]).trim()}`;
  });
}

const workOf = ({ name, version, license, authors, repository, manifest_path }: Crate): Work => ({
  name,
  version,
  license: license ?? undefined,
  author: authors.join(", "),
  source: repository ?? undefined,
  folder: dirname(manifest_path),
});

/** The addon's own crate is not published, so this takes those that it is made of, at the same minor version. */
function insideAstGrep(version: string): Promise<string> {
  const minor = version.replace(/\.\d+$/, "");
  const manifest = `
    package = { name = "addon", version = "0.0.0" }
    lib = { path = "lib.rs" }
    workspace = {}
    [dependencies]
    ast-grep-config = "${minor}"
    ast-grep-dynamic = "${minor}"
    ast-grep-language = { version = "${minor}", default-features = false, features = ["napi-lang"] }
    napi = { version = "3", features = ["serde-json", "error_anyhow"] }`;
  return cached(`ast-grep-${version}`, async (folder) => {
    writeFileSync(join(folder, "Cargo.toml"), manifest);
    const flags = ["--quiet", "--format-version=1", "--filter-platform=x86_64-unknown-linux-gnu"];
    const { packages }: { packages: Crate[] } = JSON.parse(String(await run(["cargo", "metadata", ...flags], folder)));
    const notices = packages.flatMap((crate) => (crate.source ? noticeOf(workOf(crate)) : []));
    const opening = `Linked inside ast-grep ${version}, or used to build it. The versions that it links may be slightly older.`;
    return [opening, ...notices].join("\n\n* * *\n\n");
  });
}

export const linkedNotices = (): Promise<string[]> =>
  Promise.all([
    insideOnnxRuntime(devDependencies["onnxruntime-node"]),
    insideAstGrep(devDependencies["@ast-grep/napi"]),
  ]);
