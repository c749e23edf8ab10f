import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { realPath } from "../../core/base/real-path.ts";
import { git } from "../../core/project/git.ts";
import { findProject } from "../../core/project/project.ts";
import { DEFAULT_HARNESS } from "../../harness/index.ts";
import { releaseProject } from "../service/control.ts";
import { placeAt } from "../setup/fire.ts";
import { evidenceScene } from "./evidence-scene.ts";
import { guardScene } from "./guard-scene.ts";
import { knowledgeScene } from "./knowledge-scene.ts";
import { memoryScene } from "./memory-scene.ts";
import { rulesScene } from "./rules-scene.ts";
import { type Scene, Stage } from "./stage.ts";
import { tasksScene } from "./tasks-scene.ts";

const SCENES: Scene[] = [memoryScene, knowledgeScene, guardScene, rulesScene, evidenceScene, tasksScene];

export async function play(): Promise<string[]> {
  const root = realPath(mkdtempSync(join(tmpdir(), "rutter-demo-")));
  // Inherited from a git hook, these would point git at the person's own repository.
  for (const name of Object.keys(process.env)) if (name.startsWith("GIT_")) delete process.env[name];
  try {
    if (Bun.which("git")) git(root, ["init", "--quiet"]);
    else mkdirSync(join(root, ".rutter"));
    // The person's own agent settings stay out of it. Only the model's cache is shared.
    const place = placeAt(root, { CLAUDE_CONFIG_DIR: join(root, "home"), RUTTER_NO_UPKEEP: "1" });
    const stage = new Stage(place, await DEFAULT_HARNESS.installer());
    for (const scene of SCENES) await scene(stage);
    stage.say("That was the real binary, in a repository that is now deleted. In your own, run `rutter install`.");
    return stage.transcript;
  } finally {
    await releaseProject(findProject(root));
    rmSync(root, { recursive: true, force: true });
  }
}
