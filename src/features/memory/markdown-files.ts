import { readdirSync } from "node:fs";
import { join } from "node:path";

export const isMarkdown = (path: string): boolean => /\.(?:md|markdown|mdc)$/i.test(path);

/** Also the rule files of Cursor, Windsurf and Cline, which are Markdown without its ending. */
export const isNoteFile = (path: string): boolean =>
  isMarkdown(path) || /\.(?:mdx|cursorrules|windsurfrules|clinerules)$/i.test(path);

/** Their paths from the folder. No link to a folder is followed. */
export function markdownFilesUnder(folder: string, isWanted = isMarkdown, prefix = ""): string[] {
  return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
    if (!entry.isDirectory()) return isWanted(entry.name) ? prefix + entry.name : [];
    return /^\.|^node_modules$/.test(entry.name) ? [] : markdownFilesUnder(folder, isWanted, `${prefix}${entry.name}/`);
  });
}
