import type { Scene } from "./stage.ts";

export const tasksScene: Scene = async (stage) => {
  stage.say("A claimed task's files are its owner's, whichever tool another agent tries.");
  stage.command("task", "create", "menu", "Price the new menu", "--scope", "prices/");
  stage.run("task", "claim", "menu", "--owner", "ann");
  const command = "cp /dev/null prices/menu.txt";
  stage.show(`Another agent runs: ${command}`, stage.hook("before-tool", command).context);
};
