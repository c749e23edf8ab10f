import type { Scene } from "./stage.ts";

const runbook = (hours: number): string =>
  `# Runbook\n\nFor whoever is on call.\n\n## Backups\n\nA snapshot of the database is taken every ${hours} hours.\n`;

export const knowledgeScene: Scene = async (stage) => {
  stage.say("A folder of documents becomes a knowledge base.");
  await stage.write("docs/runbook.md", runbook(6));
  stage.command("knowledge", "add", "docs", "--path", "docs", "--description", "How we run the shop", "--wait");
  stage.command("knowledge", "search", "--limit", "1", "how often is the database backed up");

  stage.say("Someone edits the file. Nobody refreshes anything.");
  await stage.write("docs/runbook.md", runbook(2));
  stage.command("knowledge", "search", "--limit", "1", "how often is the database backed up");
};
