// Prints an outline. Whatever a path, a command or an intent holds stays text.
import { columns, printable } from "../../../core/base/words.ts";
import type { Cell, Outline } from "./outline.ts";

const oneLine = (text: string): string => printable(text.replace(/\s+/g, " ")).slice(0, 1000).toWellFormed();

const textOf = (cell: Cell): string => oneLine(typeof cell === "string" ? cell : cell.code);

export function asText({ title: first, summary, tables, closing }: Outline): string {
  const parts = tables.map(({ title, rows }) =>
    [`${title}:`, ...columns(rows.slice(1).map((row) => ["", ...row.map(textOf)]))].join("\n"),
  );
  return [[first, ...summary].map(oneLine).join("\n"), ...parts, closing].filter(Boolean).join("\n\n");
}

/** A zero-width space keeps a mention, an issue number or an address from becoming a link. */
const escaped = (text: string): string =>
  oneLine(text)
    .replace(/[\\`*_[\]|~$]/g, "\\$&")
    .replace(/[&<>]/g, (char) => Bun.escapeHTML(char))
    .replace(/@|#(?=\d)|:(?=\/\/)|www(?=\.)/g, "$&\u200b");

/** Nothing can be escaped between backticks, so text that needs it goes without them. */
const markdownOf = (cell: Cell): string =>
  typeof cell === "string" || /^\s*$|[`|\\]/.test(cell.code) ? escaped(textOf(cell)) : `\`${textOf(cell)}\``;

export function asMarkdown({ title, summary, tables, closing }: Outline): string {
  const line = (cells: Cell[]): string => `| ${cells.map(markdownOf).join(" | ")} |`;
  const parts = tables.map(({ title: own, rows: [heading = [], ...rows], isFolded }) => {
    const table = [heading, heading.map(() => "---"), ...rows].map(line).join("\n");
    return isFolded ? `<details><summary>${own}</summary>\n\n${table}\n\n</details>` : `#### ${own}\n\n${table}`;
  });
  return `${[`### ${escaped(title)}`, ...summary.map(escaped), ...parts, closing && `<sub>${closing}</sub>`].filter(Boolean).join("\n\n")}\n`;
}

const STYLE = `:root{color-scheme:light dark}body{font:15px/1.5 system-ui,sans-serif;max-width:64rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse;width:100%}th,td{text-align:left;vertical-align:top;padding:.35rem .6rem;border-bottom:1px solid #8884;overflow-wrap:anywhere}
td:first-child{font-weight:600;white-space:nowrap}td:nth-child(2){font-family:ui-monospace,monospace}footer{margin-top:2rem;opacity:.75}
.good{color:light-dark(#116329,#56d364)}.bad{color:light-dark(#a40e26,#ff7b72)}.unsure{color:light-dark(#7d4e00,#e3b341)}`;

function toneOf(state: string): string {
  if (/^(?:verified|passed|validated)$/.test(state)) return "good";
  return /^(?:failed|contradicted)$/.test(state)
    ? "bad"
    : /^(?:stale|dark|unobserved|unsettled|weakened|never failed|scope drift)$/.test(state)
      ? "unsure"
      : "";
}

export function asHtml({ title, summary, tables, closing }: Outline): string {
  const text = (value: Cell): string => Bun.escapeHTML(textOf(value));
  const parts = tables.map(({ title: own, rows: [heading = [], ...rows] }) => {
    const body = rows.map(
      ([first = "", ...rest]) =>
        `<tr><td class="${toneOf(textOf(first))}">${text(first)}</td>${rest.map((cell) => `<td>${text(cell)}</td>`).join("")}</tr>`,
    );
    return `<h2>${text(own)}</h2>\n<table>\n<tr>${heading.map((cell) => `<th scope="col">${text(cell)}</th>`).join("")}</tr>\n${body.join("\n")}\n</table>`;
  });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${text(title)}</title>
<style>${STYLE}</style>
<h1>${text(title)}</h1>
${[...summary.map((line) => `<p>${text(line)}</p>`), ...parts].join("\n")}
<footer>${text(closing)}</footer>
</html>
`;
}
