import { scanCommand } from "./command.ts";

export const operations = [scanCommand];
