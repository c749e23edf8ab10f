// Checks that imports point down the layers, and that a feature is used only through its index, with no cycles.
import { readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";

const under = (folder: string, ...names: string[]): string[] => names.map((name) => `${folder}/${name}`);

/** From the top down. Folders on one line may use each other. */
const LAYERS = [
  ["main.ts", "entry/roles.ts"],
  under("entry", "cli"),
  under("entry", "demo", "dashboard"),
  under("entry", "status"),
  under("entry", "hook", "mcp", "service", "setup"),
  under("entry", "backup"),
  under("entry", "registry"),
  ["harness"],
  under("features", "tasks"),
  under("features", "evidence"),
  under("features", "rules"),
  under("features", "undo"),
  under("features", "memory"),
  under("features", "knowledge"),
  under("features", "guard"),
  under("features", "scan"),
  under("core", "operation", "call", "decision", "journal", "erase"),
  under("core", "runners"),
  under("core", "worktree"),
  under("core", "retrieval", "shell", "syntax"),
  under("core", "store"),
  under("core", "secrets"),
  under("core", "project"),
  under("core", "base"),
];

const partOf = (path: string): string => path.split("/", path.startsWith("harness/") ? 1 : 2).join("/");

function problemWith(file: string, target: string): string | undefined {
  const [from, to] = [partOf(file), partOf(target)];
  const [fromLayer = -1, toLayer = -1] = [from, to].map((part) => LAYERS.findIndex((layer) => layer.includes(part)));
  if (fromLayer < 0 || toLayer < 0) return "is outside the layers";
  if (toLayer < fromLayer) return "points up the layers";
  if (from === to || !to.startsWith("features/")) return undefined;
  if (from === "harness" || from === "entry/hook") return `ties ${from} to a feature`;
  return target === `${to}/index.ts` ? undefined : "goes past the feature's index";
}

export function layerProblems(sourceDir: string): string[] {
  return [...new Bun.Glob("**/*.{ts,tsx}").scanSync(sourceDir)].flatMap((file) =>
    // Not the transpiler's scan, which leaves out imports of types.
    [...readFileSync(join(sourceDir, file), "utf8").matchAll(/(?:from |import\(?|require\()\s*"(\.[^"]+)"/g)].flatMap(
      ([, specifier = ""]) => {
        const problem = problemWith(file, normalize(join(dirname(file), specifier)));
        return problem ? `src/${file}: the import of ${specifier} ${problem}` : [];
      },
    ),
  );
}
