import type { Scene } from "./stage.ts";

export const evidenceScene: Scene = async (stage) => {
  stage.say("Evidence is tied to the files that a check ran on, so a later edit makes it stale.");
  await stage.write("prices/check.sh", "! grep -n -e - prices/list.txt\n");
  await stage.write("prices/list.txt", "tea 3\n");
  await stage.write(".rutter/config.toml", '[checks.prices]\nrun = "sh prices/check.sh"\ninputs = "prices/"\n');
  stage.run("trust");
  stage.command("check");
  await stage.write("prices/list.txt", "tea -3\n");
  stage.gate("check", "status");
  stage.gate("check", "--changed");
};
