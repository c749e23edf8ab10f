import { demo } from "../demo/command.ts";
import type { Operation } from "../operation/operation.ts";
import { loadFeatures } from "../registry/components.ts";
import { SERVICE_COMMANDS } from "../service/commands.ts";
import { SETUP_COMMANDS } from "../setup/commands.ts";

/** What each noun is for, in the help. */
export const NOUNS: Record<string, string> = {
  memory: "Record, find and tend the project's lessons.",
  service: "The background process that holds the model.",
};

export async function allCommands(): Promise<Operation[]> {
  const features = (await loadFeatures()).flatMap((feature) => feature.operations);
  return [...SETUP_COMMANDS, ...features, ...SERVICE_COMMANDS, demo].filter(({ tier }) => tier !== "internal");
}

export const wordsOf = (operation: Operation): string[] => operation.name.split("_");
