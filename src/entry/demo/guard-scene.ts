import type { Scene } from "./stage.ts";

const COMMANDS = [
  "grep -rn 'rm -rf /' docs",
  "sed -i 's/3000/8080/' server.ts",
  "bash -c 'git push origin +main'",
  "rm notes.txt",
];

export const guardScene: Scene = async (stage) => {
  stage.say("Guards judge each command by what it would do. These are only judged, never run.");
  stage.run("install", "--components", "guards");
  await stage.write("notes.txt", "An hour of thinking, not committed yet.\n");
  for (const command of COMMANDS) {
    const { context, ms } = stage.hook("before-tool", command);
    stage.show(
      `Bash: ${command}   (guard: ${ms} ms)`,
      Bun.wrapAnsi(context, 110) || "(harmless, so the guard says nothing)",
    );
  }
};
