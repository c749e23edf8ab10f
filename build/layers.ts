// Checks that imports point down the layers, and that a feature uses another only through its index.
import { readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";

const FEATURES = ["memory", "knowledge", "guard", "evidence", "tasks"];

/** From the top down. Folders on one line may use each other. */
const LAYERS = [
  ["main.ts", "roles.ts"],
  ["cli"],
  ["demo", "dashboard"],
  ["status"],
  ["hook", "mcp", "service", "setup"],
  ["backup"],
  ["registry"],
  ["harness"],
  FEATURES,
  ["operation"],
  ["changes"],
  ["retrieval", "shell", "secrets"],
  ["store"],
  ["project"],
  ["base"],
];

function problemWith(file: string, target: string): string | undefined {
  const [from = "", to = ""] = [file, target].map((path) => path.split("/")[0]);
  const [fromLayer = -1, toLayer = -1] = [from, to].map((folder) =>
    LAYERS.findIndex((layer) => layer.includes(folder)),
  );
  if (fromLayer < 0 || toLayer < 0) return "is outside the layers";
  if (toLayer < fromLayer) return "points up the layers";
  if (from === "harness" && FEATURES.includes(to)) return "ties a harness to a feature";
  const passesIndex = from !== to && FEATURES.includes(from) && FEATURES.includes(to) && target !== `${to}/index.ts`;
  return passesIndex ? "goes past the feature's index" : undefined;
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
