import { runHook } from "./run.ts";

export const main = (args: string[]): Promise<void> => runHook(args, "guards");
