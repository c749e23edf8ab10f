// Notes as people and agents keep them: a file for each with front matter, or sections in one file.
import * as v from "valibot";
import { anchored } from "../../../../core/base/globs.ts";
import { ProjectPathSchema } from "../../record.ts";
import { gistOf, hasWords, paragraphsOf, plainLine } from "./gist.ts";
import { labeller, type Note, type Page, textField, textOf } from "./page.ts";

const DEEPEST_SECTION = 3;
const GLOB_LIMIT = 50;

/** A line of an index, such as Claude Code's MEMORY.md, which only points at a note. */
const POINTER = /^[ \t]*[-*] \[[^\]\n]*\]\([^)\n]*\.md\).*\n?/gm;

export function lessonsIn(page: Page, isIndex: boolean): Note[] {
  const whole = textOf(page);
  const [description, title] = [plainLine(textField(page, "description")), plainLine(textField(page, "title"))];
  if (description || title) {
    const gist = description || gistOf(title, whole);
    return [{ label: "", gist, content: whole || gist }];
  }
  const sections = [
    { at: 0, from: 0, title: "", level: 0 },
    ...page.sections.filter(({ level }) => level <= DEEPEST_SECTION),
  ];
  const labelFor = labeller();
  return sections.flatMap(({ from, title: heading, level }, index) => {
    const next = sections[index + 1];
    const label = labelFor(heading);
    const own = textOf(page, from, next?.at);
    const content = isIndex ? own.replace(POINTER, "").trim() : own;
    if (paragraphsOf(content).length > 0) return { label, gist: gistOf(heading, content), content };
    // A heading with nothing under it can be the whole note.
    const standsAlone = !isIndex && heading.split(" ").length > 2 && (next?.level ?? 0) <= level;
    return standsAlone ? { label, gist: heading, content: heading } : [];
  });
}

/** The files that a rule is for, as Cursor, Claude Code and Copilot name them. A glob for all files says nothing. */
export function globsIn(page: Page): string[] {
  const given = ["globs", "paths", "applyto"].map((name) => textField(page, name)).join();
  return (given.match(/(?:\{[^{}]*\}|[^\s,"'])+/g) ?? [])
    .map((glob) => glob.replace(/^\[(?![^\]]*\].)|(?<!\[.*)\]$/g, ""))
    .filter((glob) => hasWords(glob) && /[*/.]/.test(glob) && !glob.startsWith("!"))
    .map((glob) => anchored(glob, glob.includes("*") ? "any-depth" : "root"))
    .filter((glob) => v.is(ProjectPathSchema, glob))
    .slice(0, GLOB_LIMIT);
}
