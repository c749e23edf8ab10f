import type { Scene } from "./stage.ts";

const CONFIG = `[guardrails.use-pnpm]
check = "ban-commands"
commands = "npm install|i"
message = "Run \`pnpm install\`: npm breaks the workspace."
pass = "pnpm install"
block = "cd web && npm i left-pad"

[breadcrumbs.migrations]
at = "touch"
on = "db/migrations/"
text = "A released migration is never edited. Add a new one."
`;

export const rulesScene: Scene = async (stage) => {
  stage.say("A project adds rules of its own, each with its examples.");
  await stage.write(".rutter/config.toml", CONFIG);
  await stage.write("db/migrations/001.sql", "DROP TABLE orders;\n");
  stage.show(".rutter/config.toml", CONFIG);
  stage.command("rules", "test");
  for (const command of ["bash -c 'npm i left-pad'", "cat db/migrations/001.sql"]) {
    const { context, ms } = stage.hook("before-tool", command);
    stage.show(`Bash: ${command}   (guard: ${ms} ms)`, context);
  }
  stage.command("scan", "db");
};
