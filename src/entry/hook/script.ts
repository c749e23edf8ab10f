// Calls a trusted script's default export with the JSON on standard input. Its answer is the last line printed.
import { dirname } from "node:path";
import { type Module, SourceTextModule, SyntheticModule } from "node:vm";
import { messageOf } from "../../core/base/failure.ts";
import { BUILT_INS } from "./built-ins.ts";

async function builtInModule(name: string): Promise<Module> {
  const load = BUILT_INS.modules[name.replace(/^node:/, "")];
  if (!load) throw new Error(`it imports ${name} by a name that is not known until it runs`);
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
async function importBundled(path: string): Promise<{ default?: unknown }> {
  const { outputs, logs } = await Bun.build({ entrypoints: [path], target: "bun", throw: false });
  if (!outputs[0]) throw new Error(logs[0]?.message);
  const [dir, url] = [dirname(path), Bun.pathToFileURL(path).href];
  const meta = { path, filename: path, dir, dirname: dir, url, env: process.env, require: process.getBuiltinModule };
  const script = new SourceTextModule(await outputs[0].text(), {
    identifier: path,
    initializeImportMeta: (own) => void Object.assign(own, meta),
    importModuleDynamically: builtInModule,
  });
  await script.link(builtInModule);
  await script.evaluate();
  return script.namespace;
}

export async function main([path = ""]: string[]): Promise<void> {
  try {
    const check = (await importBundled(path)).default;
    if (typeof check !== "function") throw new Error("its default export is not a function");
    const answer = await check(await Bun.stdin.json());
    await Bun.write(Bun.stdout, `\n${JSON.stringify([answer ?? []].flat())}\n`);
    process.exit(0);
  } catch (error) {
    console.warn(messageOf(error).split("\n", 1)[0]);
    process.exit(1);
  }
}
