// Notes as people and agents keep them: a file for each with front matter, or sections in one file.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { Failure, messageOf } from "../../base/failure.ts";
import { readText } from "../../base/files.ts";
import { frontMatterOf } from "../../base/front-matter.ts";
import { outlineMarkdown } from "../../knowledge/index.ts";
import type { Foreign } from "./foreign.ts";

const FILE_LIMIT = 5000;
const GIST_WORDS = 30;

export const isMarkdown = (path: string): boolean => /\.(?:md|markdown|mdc)$/i.test(path);

/** As in Claude Code's MEMORY.md, whose lines only point at the notes. */
const isPointer = (line: string): boolean => /^\s*[-*] \[[^\]]*\]\([^)]*\.md\)/.test(line);

interface Note {
  label: string;
  gist: string;
  content: string;
}

/** A heading such as "Testing" is no gist by itself, so the first sentence joins it. */
function gistOf(heading: string, content: string): string {
  if (heading.split(" ").length >= 5) return heading;
  const opening = content
    .replace(/^(?:```|~~~).*/gm, "")
    .trim()
    .replace(/^(?:[-*>]|\d+\.) /, "")
    .replaceAll("**", "");
  const [sentence = ""] = opening.split(/(?<=[.!?])\s|\n\s*(?:\n|[-*] )/, 1);
  return [heading, sentence.split(/\s+/).slice(0, GIST_WORDS).join(" ")].filter(Boolean).join(": ");
}

async function notesIn(text: string): Promise<Note[]> {
  const lines = text.split(/\r*\n/);
  const { fields, lineCount } = frontMatterOf(lines);
  // An agent often leaves a colon unquoted, which is no YAML.
  const stated =
    fields?.description ?? /^description: *(.+)/im.exec(lines.slice(0, lineCount).join("\n"))?.[1] ?? fields?.title;
  const bodyOf = (from: number, to?: number): string =>
    lines
      .slice(from, to)
      .filter((line) => !isPointer(line))
      .join("\n")
      .trim();
  if (typeof stated === "string" && stated.trim())
    return [{ label: "", gist: stated, content: bodyOf(lineCount) || stated }];

  const headings = [...(await outlineMarkdown(lines)).headings].filter(([, { level }]) => level <= 3);
  const sections = [
    { at: lineCount, from: lineCount, title: "" },
    ...headings.map(([at, { title, lines: own }]) => ({ at, from: at + own, title })),
  ];
  return sections.flatMap(({ from, title }, index) => {
    const content = bodyOf(from, sections[index + 1]?.at);
    const repeats = sections.slice(0, index).filter((other) => other.title === title).length;
    return /[\p{L}\p{N}]/u.test(content)
      ? { label: title && `#${title}${repeats ? ` ${repeats + 1}` : ""}`, gist: gistOf(title, content), content }
      : [];
  });
}

function filesUnder(folder: string, prefix = ""): string[] {
  return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
    if (entry.isDirectory())
      return /^\.|^node_modules$/.test(entry.name) ? [] : filesUnder(folder, `${prefix}${entry.name}/`);
    return entry.isFile() && isMarkdown(entry.name) ? prefix + entry.name : [];
  });
}

export async function readMarkdown(given: string): Promise<Foreign> {
  const path = realpathSync(given);
  const isFolder = statSync(path).isDirectory();
  const names = isFolder ? filesUnder(path).sort() : [basename(path)];
  if (names.length === 0) throw new Failure("bad_import", `${given} holds neither a Zikaron store nor Markdown files.`);
  if (names.length > FILE_LIMIT)
    throw new Failure("too_large", `${given} holds over 5,000 Markdown files. Make it a knowledge base instead.`);
  const found: Foreign = { records: [], corpora: [], skipped: [] };
  for (const name of names) {
    const file = isFolder ? join(path, name) : path;
    try {
      const created_at = statSync(file).mtime.toISOString();
      for (const { label, gist, content } of await notesIn(readText(file, { limit: 200_000 }) ?? "")) {
        const key = (basename(name) + label).slice(0, 250).toWellFormed();
        found.records.push({
          place: `${name}${label}: `,
          origin: file + label,
          fields: { key, gist, content, created_at },
        });
      }
    } catch (error) {
      if (!isFolder) throw error;
      found.skipped.push(messageOf(error));
    }
  }
  return found;
}
