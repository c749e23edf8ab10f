// Checks on what a module imports and exports, and on its companion files.
import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { covers, fits } from "../../../core/base/globs.ts";
import { endingOf } from "../../../core/shell/paths.ts";
import { rowFor, type Table } from "../../../core/shell/table.ts";
import { introduced, type Spot } from "../../../core/worktree/introduced.ts";
import type { OptionsOf } from "../format.ts";
import type { Checker, World } from "../model.ts";

const LOADERS: Table<"ts" | "tsx" | "jsx"> = { "ts mts cts": "ts", tsx: "tsx", "js jsx mjs cjs": "jsx" };
const ENDINGS = ["", ".ts", ".tsx", ".js", ".jsx", ".mjs", "/index.ts", "/index.tsx", "/index.js"];

/** Undefined for another language, and for code that is half written. Types are not seen, since they do not run. */
function scanned(text: string, path: string): { imports: string[]; exports: string[] } | undefined {
  const loader = rowFor(LOADERS, endingOf(path));
  if (!loader) return undefined;
  try {
    const transpiler = new Bun.Transpiler({ loader });
    const code = text.replace(/^#!.*/, "");
    const imports = transpiler.scanImports(code).map((found) => found.path);
    // JSX makes it report imports of its own.
    return { imports: imports.filter((name) => text.includes(name)), exports: transpiler.scan(code).exports };
  } catch {
    return undefined;
  }
}

function aliased(specifier: string, world: World): string[] {
  const { baseUrl, paths = {} } = Object(Object(Bun.JSONC.parse(world.read("tsconfig.json") ?? "{}")).compilerOptions);
  const targets = Object.entries(paths as Record<string, string[]>).flatMap(([alias, own]) => {
    const [start = "", end] = alias.split("*");
    const isMatch = end === undefined ? specifier === alias : specifier.startsWith(start) && specifier.endsWith(end);
    return isMatch
      ? own.map((target) => target.replace("*", specifier.slice(start.length, specifier.length - (end?.length ?? 0))))
      : [];
  });
  return [...targets, ...(baseUrl ? [specifier] : [])].map((target) => posix.join(baseUrl ?? ".", target));
}

/** The project's file that an import means, or else the package's name. */
function resolved(specifier: string, from: string, world: World): string {
  const isRelative = specifier.startsWith(".");
  const bases = isRelative ? [posix.join(posix.dirname(from), specifier)] : aliased(specifier, world);
  const candidates = bases.flatMap((base) =>
    ENDINGS.flatMap((ending) => [base + ending, base.replace(/\.jsx?$/, "") + ending]),
  );
  const file = candidates.find((path) => posix.extname(path) !== "" && world.exists(path));
  return file ?? (bases[0] && !bases[0].endsWith(specifier) ? bases[0] : specifier);
}

/** `fs` and `node:fs` are one module. */
const isAny = (target: string, globs: string[]): boolean =>
  (isBuiltin(target) ? ["", "node:"].map((scheme) => scheme + target.replace("node:", "")) : [target]).some((name) =>
    fits(name, globs),
  );

export const imports: Checker<OptionsOf<"imports">> = (rule, own, { world }) =>
  introduced(own, (text, path): Spot[] => {
    const { forbid, only, require: needed } = rule.options;
    const targets = scanned(text, path)?.imports.map((specifier) => ({
      specifier,
      target: resolved(specifier, path, world),
    }));
    if (!targets) return [];
    const isOwnLayer = (target: string): boolean => rule.on.length > 0 && covers(rule, target) && target.includes("/");
    const spots: Spot[] = targets
      .filter(({ target }) => isAny(target, forbid) || (only.length > 0 && !isAny(target, only) && !isOwnLayer(target)))
      .map(({ specifier, target }) => ({
        key: target,
        line:
          text.split("\n").findIndex((line) => line.includes(`"${specifier}"`) || line.includes(`'${specifier}'`)) +
            1 || undefined,
        detail: `imports ${target}`,
      }));
    const lacks = needed.length > 0 && !targets.some(({ target }) => isAny(target, needed));
    return lacks ? [...spots, { key: "", detail: `does not import ${needed[0]?.replace("**/", "")}` }] : spots;
  });

function siblingsOf(path: string, templates: string[]): string[] {
  const { dir, name, base, ext } = posix.parse(path);
  const parts: Record<string, string> = { dir: dir || ".", name, base, ext: ext.slice(1), path };
  return templates.map((template) =>
    posix.normalize(template.replace(/\{(dir|name|base|ext|path)\}/g, (_, part) => parts[part] ?? "")),
  );
}

/** Only for a file that is new, so that an old one without a companion can still be edited. */
export const siblingExists: Checker<OptionsOf<"sibling-exists">> = ({ options }, own, { world }) =>
  own.flatMap(({ path, existed, exists }) => {
    const siblings = siblingsOf(path, options.sibling);
    return existed || !exists || siblings.some(world.exists) ? [] : { path, detail: `has no ${siblings.join(" or ")}` };
  });

export const symbolsInSibling: Checker<OptionsOf<"symbols-in-sibling">> = ({ options }, own, { world }) =>
  introduced(own, (text, path) => {
    const siblings = siblingsOf(path, options.sibling);
    const named = new Set(siblings.flatMap((sibling) => world.read(sibling)?.match(/[\p{L}\d_$]+/gu) ?? []));
    return (scanned(text, path)?.exports ?? [])
      .filter((name) => name !== "default" && !named.has(name))
      .map((name) => ({
        key: name,
        detail: `exports ${name}, which ${siblings.find(world.exists) ?? siblings[0]} does not name`,
      }));
  });
