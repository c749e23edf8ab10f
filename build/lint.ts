import { layerProblems } from "./layers.ts";

function passes(...command: string[]): boolean {
  return Bun.spawnSync([process.execPath, "--bun", ...command], { stdout: "inherit", stderr: "inherit" }).success;
}

const problems = layerProblems("src");
for (const problem of problems) console.error(problem);
const results = [
  problems.length === 0,
  passes("biome", "ci", "--error-on-warnings"),
  passes("tsc"),
  passes("tsc", "--project", "src/entry/dashboard/page"),
];
process.exit(results.every(Boolean) ? 0 : 1);
