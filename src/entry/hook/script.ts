// Calls a trusted script's default export with the JSON on standard input. Its answer is the last line printed.
import { dirname } from "node:path";
import { type Module, SourceTextModule, SyntheticModule } from "node:vm";
import { messageOf } from "../../core/base/failure.ts";
import { BUILT_INS } from "./built-ins.ts";

/** `from` is the address of the file that imports it. */
function moduleNamed(name: string, from: string): Promise<Module> {
  const load = BUILT_INS.modules[name.replace(/^node:/, "")];
  return load ? builtInModule(load) : bundledModule(Bun.fileURLToPath(new URL(name, from)));
}

async function builtInModule(load: () => Promise<object>): Promise<Module> {
  const exports = Object.entries(await load());
  const module: SyntheticModule = new SyntheticModule(
    exports.map(([key]) => key),
    () => {
      for (const [key, value] of exports) module.setExport(key, value);
    },
  );
  await module.evaluate();
  return module;
}

/** A binary that could import from the disk would read the `package.json` and `tsconfig.json` of every folder that it starts in. */
async function bundledModule(path: string): Promise<Module> {
  const { outputs, logs } = await Bun.build({ entrypoints: [path], target: "bun", throw: false });
  if (!outputs[0]) throw new Error(logs[0]?.message);
  const [dir, url] = [dirname(path), Bun.pathToFileURL(path).href];
  const meta = { path, filename: path, dir, dirname: dir, url, env: process.env, require: process.getBuiltinModule };
  const script = new SourceTextModule(await outputs[0].text(), {
    identifier: path,
    initializeImportMeta: (own) => void Object.assign(own, meta),
    importModuleDynamically: (name) => moduleNamed(name, url),
  });
  await script.link((name) => moduleNamed(name, url));
  await script.evaluate();
  return script;
}

export async function main([path = ""]: string[]): Promise<void> {
  try {
    const check: unknown = Object((await bundledModule(path)).namespace).default;
    if (typeof check !== "function") throw new Error("its default export is not a function");
    const answer = await check(await Bun.stdin.json());
    await Bun.write(Bun.stdout, `\n${JSON.stringify([answer ?? []].flat())}\n`);
    process.exit(0);
  } catch (error) {
    console.warn(messageOf(error).split("\n", 1)[0]);
    process.exit(1);
  }
}
