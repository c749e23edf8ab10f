import { ageOf, counted } from "../../core/base/words.ts";
import { type Context, spelled } from "../../core/operation/context.ts";
import { fenced } from "../../core/operation/frame.ts";
import { renderPast } from "./history/wording.ts";
import type { Result } from "./results.ts";
import type { Answer } from "./search.ts";
import type { Condition, Status } from "./status.ts";

const SOURCE_NOTES = {
  fresh: "which is unchanged",
  changed: "which HAS CHANGED since",
  missing: "which IS GONE",
  unverifiable: "which cannot be checked",
};

export const NONE_YET = "There are no knowledge bases. `rutter knowledge add` makes one from a folder.";

/** Of one result. */
export const USES_SHOWN = 3;

const oneLine = (text: string): string => text.replaceAll("\n", "\\n");

function placeOf({ file, page, cell, start_line, end_line, uses }: Result): string {
  if (page) return `${file} page ${page}`;
  if (uses?.[0]) return `${file}:${uses[0].line}`;
  return `${file}:${start_line === end_line ? start_line : `${start_line}-${end_line}`}${cell ? ` cell ${cell}` : ""}`;
}

function renderResult(result: Result, at: number): string {
  if (result.open) return renderPast(result, at);
  const { source, uses, cell, text } = result;
  const notes = [
    result.stale && "STALE: the file has changed since",
    !cell && (text !== undefined ? "tags removed" : result.truncated && "part of a long line"),
    result.redacted && "credentials blacked out",
    source && `describes ${source.path}, ${SOURCE_NOTES[source.state]}`,
  ].filter(Boolean);
  const heading = uses ? result.heading?.split(" > ").at(-1) : result.heading;
  const parts = [
    `${at + 1}. ${placeOf(result)}`,
    `[${result.knowledge_base}]`,
    heading,
    notes.length > 0 && `(${notes.join("; ")})`,
  ];
  const head = oneLine(parts.filter(Boolean).join(" "));
  if (!uses) return `${head}\n${fenced(result.excerpt ?? text ?? result.snippet)}`;
  const [first, ...others] = uses.slice(0, USES_SHOWN);
  return [first ? `${head}: ${first.text}` : head, ...others.map((use) => `   ${use.line}: ${use.text}`)].join("\n");
}

/** A file is named once for each run of its lines. */
function renderOtherUses({ results, other_uses }: Answer, context: Context): string[] {
  const { uses = [], left_out = 0, is_complete = true } = other_uses ?? {};
  const count = left_out + results.flatMap((result) => result.uses?.slice(USES_SHOWN) ?? []).length;
  const lines = uses.map(
    ({ file, line, text }, at) => `${file === uses[at - 1]?.file ? "   " : `${oneLine(file)}:`}${line}: ${text}`,
  );
  const more = is_complete ? counted(count, "more use") : "More uses";
  return count > 0 || !is_complete ? [...lines, `${more}: see ${spelled(context, "structure")}.`] : lines;
}

const isShortened = ({ excerpt, uses, text, snippet }: Result): boolean =>
  uses !== undefined || (excerpt !== undefined && excerpt !== (text ?? snippet));

function caveatOf({ name, state, files_remaining, problem, unit }: Condition): string | undefined {
  if (problem) return `${name} is ${state === "reindex_required" ? "out of date" : "not searched"}: ${problem}`;
  if (files_remaining === 0)
    return state === "ok" ? undefined : `${name} is still being embedded: parts match by words alone.`;
  return `${name} is still being read${files_remaining ? `: ${counted(files_remaining, unit ?? "file")} to go` : ""}.`;
}

export function renderAnswer(answer: Answer, context: Context): string {
  const { results, knowledge_bases, ranked_by, more_in } = answer;
  if (knowledge_bases.length === 0) return NONE_YET;
  const nothing = `Nothing matches.${ranked_by === "text" ? " Only words were compared; try others." : ""}`;
  const caveats = knowledge_bases.flatMap((condition) => caveatOf(condition) ?? []).join("\n");
  const more = more_in?.length && `There is more in ${more_in.join(" and ")}: search there by name.`;
  const whole = results.some(isShortened)
    ? [`For whole passages, pass ${context.surface === "cli" ? "--full" : "full=true"}.`]
    : [];
  const found = [...results.map(renderResult), ...renderOtherUses(answer, context), ...whole];
  return [caveats, found.join("\n") || nothing, more].filter(Boolean).join("\n\n");
}

function progressOf({ files_remaining, chunks_without_vectors, text_only, problem, unit }: Status): string | undefined {
  if (problem) return problem;
  if (files_remaining) return `${counted(files_remaining, unit ?? "file")} to read.`;
  if (files_remaining === null) return unit ? "Being read." : "Finding its files.";
  if (text_only) return `Searchable by words alone. ${text_only}`;
  return chunks_without_vectors > 0 ? `Searchable; ${counted(chunks_without_vectors, "chunk")} to embed.` : undefined;
}

function skipsOf({ skipped, skipped_examples }: Status): string[] {
  return Object.entries(skipped_examples).map(([reason, examples]) => {
    const count = skipped[reason as keyof typeof skipped];
    return `  Skipped, ${reason}: ${count} (${examples.join(", ")}${count > examples.length ? ", ..." : ""})`;
  });
}

export function renderLine(status: Status): string {
  const { name, state, files_indexed, path, description, unit } = status;
  const line = `${name} (${state}, ${counted(files_indexed, unit ?? "file")} in ${path})${description && `: ${description}`}`;
  const progress = progressOf(status);
  return progress ? `${line}\n  ${progress}` : line;
}

/** An empty corpus is most likely a mistake, which its skips explain. */
export const renderBuilt = (status: Status): string =>
  [renderLine(status), ...(status.files_indexed === 0 && status.state === "ok" ? skipsOf(status) : [])].join("\n");

export function renderStatus(status: Status): string {
  const { git_mode, git_mode_effective: effective, include, exclude, max_file_bytes, indexed_at, lock } = status;
  const filters = [
    `git mode ${git_mode}${effective && effective !== git_mode ? ` (${effective} in effect: git does not cover this folder)` : ""}`,
    include.length > 0 && `include ${include.join(" ")}`,
    exclude.length > 0 && `exclude ${exclude.join(" ")}`,
    max_file_bytes && `files up to ${counted(max_file_bytes, "byte")}`,
  ];
  const size = `${counted(status.chunks, "chunk")} from ${Math.ceil(status.bytes_indexed / 1000).toLocaleString("en")} kB`;
  return [
    renderLine(status),
    `  ${status.root_path}, ${status.declared ? "declared in the config" : "private"}; ${status.unit ? "searched by words" : filters.filter(Boolean).join("; ")}`,
    `  ${size}${indexed_at ? `, last changed ${ageOf(indexed_at)}` : ""}${lock ? `; process ${lock.pid} is indexing` : ""}`,
    `  ${counted(status.searches, "search", "searches")}, ${status.searches_empty} with no result here; ` +
      `${counted(status.results_returned, "result")}, ${status.results_stale} stale`,
    ...skipsOf(status),
  ].join("\n");
}
