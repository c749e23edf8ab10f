import { readdirSync } from "node:fs";
import { join } from "node:path";

export const isMarkdown = (path: string): boolean => /\.(?:md|markdown|mdc)$/i.test(path);

/** Their paths from the folder. No link to a folder is followed. */
export function markdownFilesUnder(folder: string, prefix = ""): string[] {
  return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
    if (!entry.isDirectory()) return isMarkdown(entry.name) ? prefix + entry.name : [];
    return /^\.|^node_modules$/.test(entry.name) ? [] : markdownFilesUnder(folder, `${prefix}${entry.name}/`);
  });
}
