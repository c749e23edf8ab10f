// Each folder in --data is a repository. One in Go or TypeScript is held against its compiler.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { accuracyOf, graphOf } from "./accuracy.ts";
import { goUses, typeScriptUses } from "./compilers.ts";
import { parserSpeed, speedAtScale } from "./speed.ts";

export async function structureBench(dataDir, only) {
  const [accuracy, speeds] = [{}, {}];
  const names = only?.split(",") ?? readdirSync(dataDir);
  for (const name of names) {
    const root = join(dataDir, name);
    const graph = await graphOf(root);
    const paths = [...graph.code.paths];
    speeds[name] = parserSpeed(graph.code);
    const truth = paths.includes("go.mod")
      ? goUses(root)
      : paths.some((path) => path.endsWith(".ts")) && typeScriptUses(root, paths);
    if (!truth) continue;
    accuracy[name] = accuracyOf(graph, truth, false);
    accuracy[`${name}, fields`] = accuracyOf(graph, truth, true);
  }
  console.table(accuracy);
  console.table(speeds);
  console.table(await speedAtScale());
}
