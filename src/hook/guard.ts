import { main as hook } from "./main.ts";

export const main = (args: string[]): Promise<void> => hook(args, "guards");
