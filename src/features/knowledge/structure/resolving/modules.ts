// From what an import names to the project's files. None means that it is another project's.
import { posix } from "node:path";
import * as v from "valibot";
import { once } from "../../../../core/base/once.ts";
import type { Imported, Language } from "../../../../core/syntax/model.ts";
import { folderOf } from "../../../../core/worktree/listing.ts";
import { type Codebase, nearestFirst, perFile, type Source } from "../codebase.ts";
import { aliasesOf } from "./tsconfig-paths.ts";

const SCRIPT_ENDINGS = [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"];
const SCRIPT_FILES = [...SCRIPT_ENDINGS, ...SCRIPT_ENDINGS.map((ending) => `/index${ending}`)];
const PYTHON_FILES = [".py", "/__init__.py", ".pyi"];
const RUST_FILES = [".rs", "/mod.rs", "/lib.rs", "/main.rs"];

const PackageSchema = v.pipe(v.string(), v.parseJson(), v.object({ name: v.string(), main: v.optional(v.string()) }));

const joined = (...parts: string[]): string => posix.join(...parts).replace(/^\.$|\/$/, "");
const withoutEnding = (path: string): string => path.replace(/\.[cm]?[jt]sx?$/, "");

export class Modules {
  private readonly known = new Map<string, string[]>();

  constructor(private readonly code: Codebase) {}

  filesOf({ path, language }: Source, module: string): string[] {
    return this.known.getOrInsertComputed(`${path}\0${module}`, () => this.finders[language.family](module, path));
  }

  /** The file that an import's name is by itself, or else its module's. */
  filesImported(file: Source, { module, name }: Imported): string[] {
    const own = name && name !== "*" ? this.fileNamed(file, module, name) : [];
    return own.length > 0 ? own : this.filesOf(file, module);
  }

  readonly importedBy = perFile((file) => new Set(file.imports.flatMap((one) => this.filesImported(file, one))));

  private at(stem: string, endings: string[]): string[] {
    const paths = endings.map((ending) => `${stem}${ending}`.replace(/^\//, ""));
    return paths.filter((path) => this.code.paths.has(path)).slice(0, 1);
  }

  /** Search paths are set by build files of many kinds, so the nearest file that ends so stands for them. */
  private near(tail: string, endings: string[], from: string): string[] {
    const paths = endings.flatMap((ending) => this.code.endingIn(tail + ending));
    return nearestFirst(paths, from).slice(0, 1);
  }

  /** The folders that a manifest names, the longest name first. */
  private manifests(file: string, nameIn: (text: string) => string | undefined): () => [string, string][] {
    return once(() =>
      this.code
        .endingIn(file)
        .flatMap((path): [string, string][] => {
          const name = nameIn(this.code.text(path) ?? "");
          return name ? [[name, folderOf(path)]] : [];
        })
        .sort(([a], [b]) => b.length - a.length),
    );
  }

  private readonly aliases = once(() => aliasesOf(this.code));
  private readonly goModules = this.manifests("go.mod", (text) => /^module\s+"?([^\s"]+)/m.exec(text)?.[1]);
  private readonly packages = this.manifests("package.json", (text) => packageIn(text)?.name);
  private readonly crates = this.manifests("Cargo.toml", (text) =>
    /^name\s*=\s*"([^"]+)/m.exec(text)?.[1]?.replaceAll("-", "_"),
  );

  private script(module: string, from: string): string[] {
    const stem = withoutEnding(module);
    if (module.startsWith(".")) return this.at(joined(folderOf(from), stem), SCRIPT_FILES);
    const aliases = this.aliases();
    for (const config of nearestFirst([...aliases.keys()], from)) {
      if (!from.startsWith(config.replace(/[^/]+$/, ""))) continue;
      const places = aliases.get(config)?.(module) ?? [];
      const found = places.flatMap((place) => this.at(withoutEnding(joined(place)), SCRIPT_FILES));
      if (found.length > 0) return found.slice(0, 1);
    }
    for (const [name, folder] of this.packages()) {
      if (module !== name && !module.startsWith(`${name}/`)) continue;
      const main = packageIn(this.code.text(joined(folder, "package.json")) ?? "")?.main ?? "index";
      const inside = stem.slice(name.length + 1) || withoutEnding(main).replace(/^(?:\.\/)?(?:dist|lib|build)\//, "");
      const places = [`src/${inside}`, inside, `lib/${inside}`, ...(module === name ? ["src/index"] : [])];
      const found = places.flatMap((place) => this.at(joined(folder, place), SCRIPT_FILES));
      if (found.length > 0) return found.slice(0, 1);
    }
    // An alias that only a bundler knows, such as `@/lib/x`.
    const tail = stem.replace(/^[@~#$][\w-]*\//, "");
    return tail.includes("/") || /^[@~#$]\//.test(stem) ? this.near(tail, SCRIPT_FILES, from) : [];
  }

  private python(module: string, from: string): string[] {
    const dots = /^\.*/.exec(module)?.[0].length ?? 0;
    const tail = module.slice(dots).replaceAll(".", "/");
    if (dots > 0) return this.at(joined(folderOf(from), "../".repeat(dots - 1), tail), PYTHON_FILES);
    // Inside a package, `json.py` is not what `import json` means.
    const isTop = (path: string): boolean =>
      !this.code.paths.has(`${path.slice(0, path.lastIndexOf(tail))}__init__.py`);
    const paths = PYTHON_FILES.flatMap((ending) => this.code.endingIn(tail + ending));
    return nearestFirst(paths.filter(isTop), from).slice(0, 1);
  }

  private go(module: string): string[] {
    const [name, folder] = this.goModules().find(([one]) => `${module}/`.startsWith(`${one}/`)) ?? [];
    const own = folder === undefined ? `vendor/${module}` : joined(folder, `.${module.slice(name?.length)}`);
    return this.code.inFolder(own).filter((path) => path.endsWith(".go") && !path.endsWith("_test.go"));
  }

  private rust(module: string, from: string): string[] {
    const [first = "", ...rest] = module.split("::");
    const own = from.replace(/(?:\/(?:mod|lib|main))?\.rs$/, "");
    const crate = this.crates().find(([name]) => name === first)?.[1];
    const steps = (parts: string[]): string[] => parts.map((part) => ({ super: "..", self: "." })[part] ?? part);
    if (first === "crate") {
      const roots = nearestFirst([...this.code.endingIn("lib.rs"), ...this.code.endingIn("main.rs")], from);
      return this.at(joined(folderOf(roots[0] ?? ""), ...rest), RUST_FILES);
    }
    const inside = this.at(joined(own, ...steps([first, ...rest])), RUST_FILES);
    return inside.length > 0 || crate === undefined ? inside : this.at(joined(crate, "src", ...rest), RUST_FILES);
  }

  /** A namespace's first parts often stand for a folder of another name. */
  private php(module: string, from: string): string[] {
    const parts = module.split("\\").filter(Boolean);
    const tails = parts.slice(0, 3).map((_, at) => parts.slice(at).join("/"));
    return tails.flatMap((tail) => this.near(tail, [".php"], from)).slice(0, 1);
  }

  private readonly finders: Record<Language["family"], (module: string, from: string) => string[]> = {
    script: (module, from) => this.script(module, from),
    python: (module, from) => this.python(module, from),
    go: (module) => this.go(module),
    rust: (module, from) => this.rust(module, from),
    php: (module, from) => this.php(module, from),
    java: (module, from) => this.near(module.replaceAll(".", "/"), [".java"], from),
    c: (module, from) => this.near(module.replace(/^(?:\.\.?\/)+/, ""), [""], from),
    ruby: (module, from) =>
      module.startsWith(".")
        ? this.at(joined(folderOf(from), module), [".rb", ""])
        : this.near(`lib/${module}`, [".rb"], from),
    // A namespace is no file.
    csharp: () => [],
  };

  /** The file that an import's name may be by itself: a submodule, or a class. */
  fileNamed(file: Source, module: string, name: string): string[] {
    const separator = { python: ".", java: ".", rust: "::", php: "\\" }[file.language.family as string];
    if (!separator) return [];
    return this.filesOf(file, !module || module.endsWith(".") ? module + name : module + separator + name);
  }
}

function packageIn(text: string): v.InferOutput<typeof PackageSchema> | undefined {
  const parsed = v.safeParse(PackageSchema, text);
  return parsed.success ? parsed.output : undefined;
}
