// Whether a runner's closing words are still in view after the programs that its output was piped through.
import type { Run } from "../../../core/shell/effects.ts";
import { Options } from "../../../core/shell/options.ts";
import { isAmong } from "../../../core/shell/table.ts";

/** A harness drops blank lines at the end, so what `head` left may look a little shorter than it was. */
const HEAD_MARGIN = 2;

function linesWanted(args: string[]): number | undefined {
  const options = new Options(
    args.map((arg) => arg.replace(/^-(?=\d)/, "-n")),
    { valued: "-n --lines" },
  );
  const count = options.value("-n --lines") ?? "10";
  return options.hasOnly("-n --lines") && options.operands.length === 0 && /^\+?\d+$/.test(count)
    ? Number(count)
    : undefined;
}

/** It passes on some of the lines that are piped to it, and reads no file. */
export const onlyTrims = ({ program, args }: Run): boolean =>
  isAmong(program, "head tail") && linesWanted(args) !== undefined;

/** In a basic pattern these are operators only behind a backslash. */
const asExtended = (basic: string): string =>
  basic.replace(/\\?[|(){}+?]|\\./g, (piece) =>
    /^\\[|(){}+?]/.test(piece) ? piece.slice(1) : piece.length === 1 ? `\\${piece}` : piece,
  );

function grepKeeps({ program, args }: Run, lines: string[]): boolean {
  const options = new Options(args, { valued: "-e -A -B -C" });
  const patterns = options.has("-e") ? options.values("-e") : options.operands.slice(0, 1);
  const hasFiles = options.operands.length > Number(!options.has("-e"));
  if (hasFiles || !options.hasOnly("-e -A -B -C -E -F -P -i -v -a --color --line-buffered")) return false;
  const isExtended = program === "rg" || program === "egrep" || options.has("-E -P");
  const sources = patterns.map((pattern) =>
    options.has("-F") ? RegExp.escape(pattern) : isExtended ? pattern : asExtended(pattern),
  );
  try {
    const pattern = new RegExp(sources.join("|").replaceAll("[[:space:]]", "\\s"), options.has("-i") ? "i" : "");
    return !sources.join().includes("[[:") && lines.every((line) => pattern.test(line) !== options.has("-v"));
  } catch {
    return false;
  }
}

/** `lines` are those by which a failure would be told, and `shown` is how many lines came out in the end. */
export function keepsEnd(filters: Run[], lines: string[], shown: number): boolean {
  return filters.every((filter, at) => {
    const { program, args } = filter;
    if (program === "tee" || (program === "cat" && args.length === 0)) return true;
    if (program === "tail") return linesWanted(args) !== undefined;
    // A later filter would hide how much it had let through.
    if (program === "head") return at === filters.length - 1 && shown + HEAD_MARGIN < (linesWanted(args) ?? 0);
    return isAmong(program, "grep egrep rg") && grepKeeps(filter, lines);
  });
}
