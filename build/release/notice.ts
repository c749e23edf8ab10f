import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A package or a crate. */
export interface Work {
  name: string;
  version: string;
  license?: string;
  author?: string;
  source?: string;
  folder: string;
}

export const read = (...path: string[]): string => readFileSync(join(...path), "utf8").trim();

export function noticeOf({ name, version, license, author, source, folder }: Work): string {
  const texts = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name),
  );
  if (!license && texts.length === 0) throw new Error(`${name} names no licence, so it cannot be shipped.`);
  return [
    `${name} ${version}`,
    license && `Licence: ${license}`,
    author && `Author: ${author}`,
    source && `Source: ${source}`,
    texts.length === 0 && "The package holds no licence text. Its copyright notice is with its source.",
    ...texts.map((file) => `\n${read(folder, file.name)}`),
  ]
    .filter(Boolean)
    .join("\n");
}
