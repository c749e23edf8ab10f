// Decision records in the styles of Nygard, MADR and log4brains, and what teams have made of them.
import { basename, dirname } from "node:path";
import { startOf } from "../../../../core/base/words.ts";
import { redact } from "../../../../core/secrets/redaction.ts";
import { firstSentence, hasWords, joined, paragraphsOf, plainLine } from "./gist.ts";
import { labeller, type Note, type Page, partOf, type Section, textField, textOf, without } from "./page.ts";
import { type Standing, SUPERSEDED_BY, standingOf } from "./status.ts";

export interface DecisionRecord extends Note {
  number: number | undefined;
  date: string | undefined;
  standing: Standing;
  /** Its status in its own words. */
  status: string;
  /** The Markdown that names what replaced it, and what it replaces. */
  successor: string;
  predecessors: string;
}

const named = (names: string): RegExp => new RegExp(`^[^\\p{L}]*(?:${names})[^\\p{L}]*$`, "iu");
const STATUS = named("(?:current |decision )?status|state|statut|estado|stato|статус|ステータス|状態|状态");
const DECISION = named(
  "(?:the |our |final )?decisions?(?: outcome| made| and \\w+)?|outcome|entscheidung|décision|decisión|decisão|decisione|решение|決定(?:事項)?|决策|决定",
);
const CONTEXT = named(
  "(?:context|contexte|contexto|contesto|kontext|контекст|背景|コンテキスト).*|consequences|rationale|considered options",
);
const DATE = named("(?:decision )?date|datum|fecha|data|дата|日付|日期");
const SUCCESSOR = named("(?:super[sc]e[ed]+|replaced)[ _-]?by");
const PREDECESSORS = named("super[sc]edes|replaces");

const RECORD_FOLDER = /(?:^|[\W_])(?:adrs?|decisions|decision[ _-]?(?:records?|log))$/i;
const ADR_NUMBER = /\badr[\s_:#-]*(?:[a-z]+-){0,2}(\d+)/i;
const TITLE_NUMBER =
  /^\[?(?:(?:\w+-)?adr(?:[\s_#-]*(?:[a-z]+-){0,2}\d+\]?\s*[\s.:—–-]|\s*[:—–-]\s)|\d+\]?\s*[.:)—–-]\s|0\d+\s)\s*/i;
/** `Status: x`, as a line, an item or a table's row, with or without emphasis. */
const LABELLED =
  /^[\s>|*_+#-]{0,12}(\p{L}[\p{L} _-]{0,24}?)[\s*_]{0,80}[:：|][\s|]*(?:[*_]{1,2}(?![^\s|]))?[\s|]*(.*)/u;
const NEW_WORDS = 3;

export const isRecordFolder = (path: string): boolean => RECORD_FOLDER.test(basename(path));

/** An index, or a template that is not a decision about templates. */
export const isFurniture = (path: string): boolean =>
  /^(?:readme|_?index|toc|summary|contributing|(?:(?:\w+-)?m?adr|decision|record|[\dxn]+|[\W_])*template(?:[_-](?:bare|minimal|short|long|full))*)\.\w+$/i.test(
    basename(path),
  );

const cellsOf = (row = ""): string[] => (row.includes("|") ? row.replace(/^\s*\|/, "").split("|") : []);

/** From the front matter, or else the first heading, labelled line or column of that name. */
function stated(page: Page, name: RegExp, end = page.lines.length): string {
  const field = page.fields.keys().find((key) => name.test(key));
  if (field) return textField(page, field);
  const section = page.sections.find(({ title }) => name.test(title));
  for (const [at, line] of page.prose.slice(0, end).entries()) {
    if (section?.at === at) return textOf(page, section.from, section.to);
    const isHeader = /^[\s|:]*-[\s|:-]*$/.test(page.prose[at + 1] ?? "") && cellsOf(line).length > 0;
    const column = isHeader ? cellsOf(line).findIndex((cell) => name.test(cell)) : -1;
    const [, label = "", value = ""] = LABELLED.exec(line) ?? [];
    // A table of names and values may have its first pair for a header.
    const isPair = name.test(label) && (column < 0 || standingOf(value)[0] !== "unknown");
    if (isPair) return value.replace(/\s*\|.*/, "") || (cellsOf(line).length > 0 ? "" : listAfter(page, at));
    if (column >= 0) return cellsOf(page.prose[at + 2])[column] ?? "";
  }
  return "";
}

/** What stands under a label that has nothing beside it, unless that is the next label. */
function listAfter({ prose }: Page, at: number): string {
  const next = prose.slice(at + 1, at + 3).find(hasWords) ?? "";
  return LABELLED.test(next) || next.startsWith("#") ? "" : next;
}

/** The first heading, unless the record starts with one of its parts. */
function headingOf({ sections: [first] }: Page): Section | undefined {
  return first && ![STATUS, DECISION, CONTEXT].some((part) => part.test(first.title)) ? first : undefined;
}

/** Further down, a status is that of an option, a ticket or a request. */
function statusOf(page: Page): string {
  const own = page.sections.find(({ title }) => STATUS.test(title));
  const firstPart = page.sections.find(({ title }) => CONTEXT.test(title) || DECISION.test(title));
  const atTop = stated(page, STATUS, firstPart?.at);
  return atTop || (own && own.level <= (firstPart?.level ?? 6) ? textOf(page, own.from, own.to) : "");
}

/** Many titles only name a topic, so what was decided joins them. */
function gistOf(title: string, decided: string): string {
  const sentence = firstSentence(decided)
    .replace(/^chosen option: */i, "")
    .replace(/,? because (?:it )?comes out best.*/, "");
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];
  const fresh = wordsOf(sentence).filter((word) => !wordsOf(title).includes(word));
  return fresh.length >= NEW_WORDS || title.split(" ").length < 4 ? joined(title, sentence) : title;
}

function dateOf(page: Page, path: string): string | undefined {
  const day = /\d{4}-\d\d-\d\d/.exec(stated(page, DATE))?.[0];
  const date = day ?? /^(20\d\d)-?(\d\d)-?(\d\d)\D/.exec(basename(path))?.slice(1).join("-");
  return date && Date.parse(date) > 0 && Date.parse(date) <= Date.now() ? date : undefined;
}

const linesOpening = ({ prose }: Page, words: string): string[] => {
  const opening = new RegExp(`^[\\s>*_+-]*(?:this \\w+ (?:is |was |has been )?)?(?:${words})\\b`, "i");
  return prose.filter((line) => opening.test(line));
};

function recordOf(page: Page, path: string, label: string): DecisionRecord {
  const heading = headingOf(page);
  const name = label ? "" : basename(path).replace(/\.\w+$/, "");
  const fromName = name.replace(/^[\d_-]+/, "").replace(/[_-]/g, " ");
  const given = plainLine(textField(page, "title")) || heading?.title || fromName;
  const title = given.replace(TITLE_NUMBER, "") || given || name;
  const number =
    /^\d{1,5}(?!\d|-\d\d-)/.exec(name)?.[0] ?? ADR_NUMBER.exec(`${name} ${given}`)?.[1] ?? /^\d+/.exec(given)?.[0];

  const own = statusOf(page);
  const replacedBy = [stated(page, SUCCESSOR), ...linesOpening(page, "super[sc]eded by")].filter(
    (text) => /\d|\]\(|\.md\b/.test(text) && !/[<{]|\b(?:ADR-)?[NX]{3}/i.test(text),
  );
  const fullStatus = [own, ...replacedBy.map((text) => `Superseded by ${text}`)].join("\n");
  const [standing, said] = standingOf(redact(fullStatus));
  const status = startOf(said, 200);
  const mark = standing === "partly superseded" ? standing : standing === "unknown" && `status: ${startOf(said, 40)}`;

  const outcome = page.sections.find((one) => DECISION.test(one.title) || one.title === "What");
  const decided = outcome ? textOf(page, outcome.from, outcome.to) : stated(page, DECISION);
  const gist = gistOf(title, decided);
  const body = heading ? [textOf(page, 0, heading.at), textOf(page, heading.from)] : [textOf(page)];
  return {
    label,
    gist: mark ? `(${mark}) ${gist}` : gist,
    content: body.filter(Boolean).join("\n\n") || gist,
    number: number === undefined ? undefined : Number(number),
    date: dateOf(page, path),
    standing,
    status,
    successor: fullStatus.slice(Math.max(0, fullStatus.search(SUPERSEDED_BY))),
    predecessors: [
      stated(page, PREDECESSORS),
      ...linesOpening(page, "super[sc]edes"),
      ...(own.match(/(?:\w+ )?super[sc]edes\b.*/gi) ?? []),
    ].join("\n"),
  };
}

/** By its parts alone. Plans and tickets have a status too, so that is not enough. */
function hasShape(page: Page): boolean {
  const hasStatus = paragraphsOf(statusOf(page)).length > 0;
  const has = (part: RegExp): boolean => page.sections.some(({ title }) => part.test(title));
  if (hasStatus)
    return has(DECISION) || hasWords(stated(page, named("decision"))) || ADR_NUMBER.test(headingOf(page)?.title ?? "");
  return headingOf(page) !== undefined && has(DECISION) && has(CONTEXT);
}

/** The sections of a log such as DECISIONS.md that are a record each. */
function entriesOf(page: Page): Section[] {
  const isEntry = (section: Section): boolean =>
    /^\[?adr[\s-]*\d/i.test(section.title) || hasShape(partOf(page, section));
  const levels = [1, 2, 3].map((level) => page.sections.filter((one) => one.level === level && isEntry(one)));
  return levels.find((entries) => entries.length > 1) ?? [];
}

/** The file as one record, or as a log of several, and what is left of the page beside them. */
export function decisionsIn(page: Page, path: string): [DecisionRecord[], rest?: Page] {
  const name = basename(path);
  const isInPlace = isRecordFolder(dirname(path));
  const isNumbered = ADR_NUMBER.test(name) || (isInPlace && /^\d/.test(name));
  const entries = isNumbered ? [] : entriesOf(page);
  if (entries.length > 0) {
    const labelFor = labeller();
    return [entries.map((one) => recordOf(partOf(page, one), path, labelFor(one.title))), without(page, entries)];
  }
  const isRecord = hasWords(textOf(page)) && (isNumbered || (isInPlace && hasWords(statusOf(page))) || hasShape(page));
  return isRecord ? [[recordOf(page, path, "")]] : [[], page];
}
