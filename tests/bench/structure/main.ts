// Each folder in --repos is a repository. One in Go or TypeScript is held against its compiler.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { accuracyOf, graphOf } from "./accuracy.ts";
import { goUses, typeScriptUses } from "./compilers.ts";
import { parserSpeed, speedAtScale } from "./speed.ts";

export async function structureBench(folder, only) {
  const [accuracy, speeds] = [{}, {}];
  const names = folder ? (only?.split(",") ?? readdirSync(folder)) : [];
  for (const name of names) {
    const root = resolve(folder, name);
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
  if (!only) console.table(await speedAtScale());
}
