// Says what a name means at the top of a file: its own definition, an import, or a neighbour's in its package.
import { type Imported, isType } from "../../../../core/syntax/model.ts";
import { folderOf } from "../../../../core/worktree/listing.ts";
import { type Codebase, perFile, type Source, type Target } from "../codebase.ts";
import { definedAmong, definedIn, definitionsNear, isTopLevel, renamedExports } from "../definitions.ts";
import { firstOf, importsAll, type Meaning, moduleOf, some } from "./meaning.ts";
import { Memo } from "./memo.ts";
import type { Modules } from "./modules.ts";

const DEFAULT_EXPORT =
  /\b(?:export default|module\.exports =) (?:(?:async|abstract|function\*?|class|interface|new) |[\w.]+\()*([\w$]+)/;

/** What a script exports under another name, or as its default. */
const localNameOf = (file: Source, name: string): string | undefined =>
  renamedExports(file).find(({ alias }) => alias === name)?.name ??
  (name === "default" ? DEFAULT_EXPORT.exec(file.code)?.[1] : undefined);

const namespaceOf = perFile(
  ({ code }) => /^\s*(?:<\?php\s+)?(?:package|namespace)\s+([\w.\\]+)/m.exec(code)?.[1] ?? "",
);

export class TopLevel {
  /** Names that a change has removed, which are not to be taken for another project's. */
  readonly wasDefined = new Set<string>();
  private readonly memo = new Memo();

  constructor(
    private readonly code: Codebase,
    private readonly modules: Modules,
  ) {}

  /** Every definition of a name in the file's language, the nearest first. */
  near(file: Source, name: string): Target[] {
    const key = `near ${file.language.family} ${folderOf(file.path)} ${name}`;
    return this.memo.of(key, () => definitionsNear(this.code, file, name)) ?? [];
  }

  meaningIn(file: Source, name: string): Meaning | undefined {
    return this.memo.of(`name ${file.path} ${name}`, () => {
      const { family } = file.language;
      const own = definedIn(file, name).filter(
        (one) => isTopLevel(one) || (!importsAll(file.language) && isType(one.definition)),
      );
      // A prototype's body is in another file.
      if (own.some(({ definition }) => family !== "c" || definition.kind !== "declaration")) return some(own);
      const taken = file.imports.find(({ alias }) => alias === name || alias?.startsWith(`${name}.`));
      if (taken) return this.imported(file, taken.alias === name ? taken : { module: name });
      if (family === "rust") return moduleOf(this.modules.filesOf(file, name)) ?? this.starred(file, name);
      if (family === "c") return this.linked(file, name);
      const found = family === "script" ? undefined : (this.beside(file, name) ?? this.starred(file, name));
      return found ?? (this.isBuiltIn(file, name) ? "foreign" : undefined);
    });
  }

  imported(file: Source, { module, name }: Imported): Meaning | undefined {
    const { family } = file.language;
    const paths = this.modules.filesOf(file, module);
    if (!name) return this.assignedExport(paths) ?? moduleOf(paths) ?? (family === "csharp" ? undefined : "foreign");
    const own = this.modules.fileNamed(file, module, name);
    const found =
      family === "java" || family === "php"
        ? some(definedAmong(this.code, [...own, ...paths], name))
        : (this.exportedBy(paths, name) ?? moduleOf(own));
    const isOwn = paths.length > 0 || /^(?:\.|crate\b|super\b|self\b)/.test(module);
    return found ?? (isOwn || this.wasDefined.has(name) ? undefined : "foreign");
  }

  exportedBy(paths: string[], name: string): Meaning | undefined {
    const [path = ""] = paths;
    if (paths.length !== 1 || path.endsWith(".go")) return this.inPackage(paths, name);
    return this.memo.of(`export ${path} ${name}`, () => {
      const file = this.code.source(path);
      if (!file) return undefined;
      const { family } = file.language;
      if (family === "java") return some(definedIn(file, name));
      const own = definedIn(file, name).filter(isTopLevel);
      if (own.some(({ definition }) => definition.isExported)) return some(own);
      const taken = file.imports.findLast(({ alias }) => alias === name);
      if (taken) return this.imported(file, taken);
      const local = localNameOf(file, name);
      if (local) return this.meaningIn(file, local);
      const inside = { python: ".", rust: "self" }[family as string];
      return (
        some(own) ?? this.starred(file, name) ?? moduleOf(inside ? this.modules.fileNamed(file, inside, name) : [])
      );
    });
  }

  private inPackage(paths: string[], name: string): Meaning | undefined {
    return some(definedAmong(this.code, paths, name).filter(isTopLevel));
  }

  /** What `require` gives, where that is one definition. */
  private assignedExport(paths: string[]): Meaning | undefined {
    const isAssigned = paths.length === 1 && this.code.text(paths[0] as string)?.includes("module.exports = ");
    return isAssigned ? this.exportedBy(paths, "default") : undefined;
  }

  /** The files of a package or a namespace need not import each other. */
  private beside(file: Source, name: string): Meaning | undefined {
    const { path, language } = file;
    if (language.family === "python" || language.family === "ruby") return undefined;
    if (language.family === "go") {
      const isSeen = (other: string): boolean => path.endsWith("_test.go") || !other.endsWith("_test.go");
      return this.inPackage(this.code.inFolder(folderOf(path)).filter(isSeen), name);
    }
    const own = namespaceOf(file);
    const isOpen = (namespace: string): boolean =>
      namespace === own ||
      (language.family === "csharp" && own.startsWith(`${namespace}.`)) ||
      file.imports.some((one) => one.name === "*" && one.module === namespace);
    return some(this.near(file, name).filter((one) => isTopLevel(one) && isOpen(namespaceOf(one.file))));
  }

  private starred(file: Source, name: string): Meaning | undefined {
    const stars = file.imports.filter((one) => one.name === "*");
    return firstOf(stars, ({ module }) => this.exportedBy(this.modules.filesOf(file, module), name));
  }

  /** In C, a program has one definition of each name that is not static. */
  private linked(file: Source, name: string): Meaning | undefined {
    const all = this.near(file, name).filter(
      (one) => isTopLevel(one) && (one.definition.isExported || /\.h\w*$/.test(one.file.path)),
    );
    const bodies = new Set(all.filter(({ definition }) => definition.kind !== "declaration").map((one) => one.file));
    return bodies.size <= 1 ? some(all) : undefined;
  }

  private isBuiltIn(file: Source, name: string): boolean {
    const { family } = file.language;
    if (this.wasDefined.has(name)) return false;
    // A script that imports nothing shares its names with the others on a page.
    const isModule = family === "python" || (family === "script" && /\b(?:import|export|require)\b/.test(file.code));
    // A namespace has no definition, but most have a folder.
    return isModule || (this.near(file, name).length === 0 && !this.code.hasFolder(name));
  }
}
