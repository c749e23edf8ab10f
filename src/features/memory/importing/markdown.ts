// Notes as people and agents keep them: a file for each with front matter, or sections in one file.

import { realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { Failure, messageOf } from "../../../core/base/failure.ts";
import { readText } from "../../../core/base/files.ts";
import { frontMatterOf } from "../../../core/base/front-matter.ts";
import { load as loadKnowledge } from "../../knowledge/index.ts";
import { markdownFilesUnder } from "../markdown-files.ts";
import type { Foreign } from "./foreign.ts";

const FILE_LIMIT = 5000;
const GIST_WORDS = 30;

/** Claude Code's MEMORY.md is an index, whose lines only point at the notes. */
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

async function notesIn(text: string, isIndex: boolean): Promise<Note[]> {
  const lines = text.split(/\r*\n/).filter((line) => !(isIndex && isPointer(line)));
  const { fields, lineCount } = frontMatterOf(lines);
  // An agent often leaves a colon or a # unquoted, which YAML refuses or takes for a comment.
  const unquoted = /^description: *([^\s"'|>].*)$(?!\n\s)/im.exec(lines.slice(0, lineCount).join("\n"))?.[1];
  const stated = unquoted ?? fields?.description ?? fields?.title;
  const bodyOf = (from: number, to?: number): string => lines.slice(from, to).join("\n").trim();
  if (typeof stated === "string" && stated.trim())
    return [{ label: "", gist: stated, content: bodyOf(lineCount) || stated }];

  const headings = [...(await (await loadKnowledge()).outlineMarkdown(lines)).headings].filter(
    ([, { level }]) => level <= 3,
  );
  const sections = [
    { at: lineCount, from: lineCount, title: "", level: 0 },
    ...headings.map(([at, { title, level, lines: own }]) => ({ at, from: at + own, title, level })),
  ];
  const seen = new Map<string, number>();
  return sections.flatMap(({ from, title, level }, index) => {
    const next = sections[index + 1];
    const body = bodyOf(from, next?.at);
    seen.set(title, (seen.get(title) ?? 0) + 1);
    const label = title && `#${title}${seen.get(title) === 1 ? "" : ` ${seen.get(title)}`}`;
    if (/[\p{L}\p{N}]/u.test(body)) return { label, gist: gistOf(title, body), content: body };
    // A heading with nothing under it can be the whole note.
    return !isIndex && title.split(" ").length > 2 && (next?.level ?? 0) <= level
      ? { label, gist: title, content: title }
      : [];
  });
}

export async function readMarkdown(given: string): Promise<Foreign> {
  const path = realpathSync(given);
  const isFolder = statSync(path).isDirectory();
  const names = isFolder ? markdownFilesUnder(path).sort() : [basename(path)];
  if (names.length === 0) throw new Failure("bad_import", `${given} holds neither a Zikaron store nor Markdown files.`);
  if (names.length > FILE_LIMIT)
    throw new Failure("too_large", `${given} holds over 5,000 Markdown files. Make it a knowledge base instead.`);
  const found: Foreign = { records: [], owns: ["gist", "content"], corpora: [], skipped: [] };
  for (const name of names) {
    const file = isFolder ? join(path, name) : path;
    try {
      const created_at = statSync(file).mtime.toISOString();
      for (const { label, gist, content } of await notesIn(
        readText(file, { limit: 200_000 }) ?? "",
        basename(name) === "MEMORY.md",
      )) {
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
