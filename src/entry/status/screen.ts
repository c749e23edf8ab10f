import { counted, printable } from "../../core/base/words.ts";
import { weekInWords } from "../../core/operation/overview.ts";
import type { Status } from "./gather.ts";

const [ROWS, COLUMNS] = [24, 80];
/** For the shell's prompt. */
const SPARE_ROWS = 1;
const ROWS_A_NEED = 2;
const CAVEAT_ROWS = 4;

/** One row, whatever the stored text in it holds. */
function fitted(line: string): string {
  const plain = printable(line.replace(/[\t\n\r\u2028\u2029]+/g, " "));
  return Bun.stringWidth(plain) > COLUMNS ? `${Bun.sliceAnsi(plain, 0, COLUMNS - 2)}…` : plain;
}

function needRows(needs: Status["needs"], room: number): string[] {
  if (needs.length === 0) return ["Nothing needs you."];
  const shown = needs.slice(0, Math.max(1, Math.floor((room - 1) / ROWS_A_NEED)));
  const rest = needs.length - shown.length;
  return [
    `${counted(needs.length, "thing needs", "things need")} you${rest > 0 ? ` (${shown.length} shown; --json gives all)` : ""}:`,
    ...shown.flatMap(({ text, command, isUrgent }) => [`${isUrgent ? "!" : "-"} ${text}`, `    ${command}`]),
  ];
}

const wrapped = (text: string, width: number): string[] => Bun.wrapAnsi(text, width).split("\n", CAVEAT_ROWS);

function weekRows(parts: Status["parts"]): string[] {
  const week = weekInWords(parts);
  return week ? [...wrapped(week, COLUMNS), ""] : [];
}

/** The terms that a part's summary uses. */
const termsOf = ({ figures = [] }: Status["parts"][number]): string[] =>
  figures.flatMap(({ label, value, meaning }) => (meaning && value > 0 ? `(${label}: ${meaning})` : []));

export function screenOf({ project, needs, parts }: Status): string {
  const width = Math.max(...parts.map(({ name }) => name.length)) + 2;
  const top = [`${project.name}${project.branch ? ` on ${project.branch}` : ""}`, "", ...weekRows(parts)];
  const bottom = [
    "",
    ...parts.flatMap((part) => {
      const { name, summary, begin, caveat } = part;
      const notes = [...termsOf(part), ...(caveat ? wrapped(caveat, COLUMNS - width) : [])];
      return [
        `${name.padEnd(width)}${summary}${begin ? ` Begin with \`${begin}\`.` : ""}`,
        ...notes.map((row) => " ".repeat(width) + row),
      ];
    }),
    "",
    "`rutter dashboard --open` shows more, and `rutter --help` lists the commands.",
  ];
  const room = ROWS - SPARE_ROWS - top.length - bottom.length;
  return [...top, ...needRows(needs, room), ...bottom].map(fitted).join("\n");
}
