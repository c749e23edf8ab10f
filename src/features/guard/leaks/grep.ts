// Which lines of which files grep and its kin would print.
import { type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { gitCommand } from "../../../core/shell/git-command.ts";
import { Options } from "../../../core/shell/options.ts";
import { isAmong } from "../../../core/shell/table.ts";

export interface Grep {
  family: "grep" | "rg" | "git";
  options: Options;
  cwd: string;
  patterns: string[];
  /** The files and folders that it is given. */
  roots: string[];
  isBasic: boolean;
}

const VALUED =
  "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count --context --after-context --before-context";
const RG_VALUED = `${VALUED} -g -t -T -r -j -M --glob --iglob --type --type-not --replace --max-depth --sort --color`;

export function grepOf({ program, args, cwd }: Pick<Run, "program" | "args" | "cwd">): Grep | undefined {
  const git = program === "git" ? gitCommand(args, cwd) : undefined;
  if (git ? git.verb !== "grep" : !isAmong(program, "grep egrep fgrep ggrep rg ag ack")) return undefined;
  const family = git ? "git" : program.endsWith("grep") ? "grep" : "rg";
  const given = git?.args ?? (program === "fgrep" ? ["-F", ...args] : args);
  const options = new Options(given, { valued: family === "rg" ? RG_VALUED : VALUED });
  const hasOwn = options.has("-e --regexp -f --file");
  return {
    family,
    options,
    cwd: git?.cwd ?? cwd,
    patterns: options.has("-f --file")
      ? [UNKNOWN]
      : hasOwn
        ? options.values("-e --regexp")
        : options.operands.slice(0, 1),
    roots: options.operands.slice(hasOwn ? 0 : 1),
    isBasic: family !== "rg" && program !== "egrep" && !options.has("-E -P --extended-regexp --perl-regexp"),
  };
}

export const printsNoLines = ({ options, family }: Grep): boolean =>
  options.has("-l -q -c --files --files-with-matches --files-without-match --name-only --quiet --count") ||
  (family !== "rg" && options.has("-L"));

const CLASSES: Record<string, string> = {
  alpha: "A-Za-z",
  alnum: "A-Za-z\\d",
  upper: "A-Z",
  lower: "a-z",
  digit: "\\d",
  space: "\\s",
  blank: " \\t",
};

function regexOf({ patterns, options, isBasic }: Grep): RegExp | undefined {
  const sourceOf = (pattern: string): string => {
    if (options.has("-F --fixed-strings")) return RegExp.escape(pattern);
    // In a basic expression these have their meaning only after a backslash.
    const extended = isBasic ? pattern.replace(/\\?[|(){}+?]/g, (sign) => sign[1] ?? `\\${sign}`) : pattern;
    return extended.replace(/\[:(\w+):\]/g, (_, name) => CLASSES[name] ?? "\\S").replace(/\\[<>]|^\(\?i\)/g, "");
  };
  const source = patterns.flatMap((pattern) => pattern.split("\n").map(sourceOf)).join("|");
  // A repeated group that itself repeats can take for ever to fail.
  if (source.includes(UNKNOWN) || /[*+]\)[*+]/.test(source)) return undefined;
  const ignoresCase = options.has("-i -S --ignore-case --smart-case") || patterns[0]?.startsWith("(?i)");
  try {
    return new RegExp(options.has("-w --word-regexp") ? `\\b(?:${source})\\b` : source, ignoresCase ? "gi" : "g");
  } catch {
    return undefined;
  }
}

/** What it would print of these lines. Undefined where its pattern cannot be followed. */
export function printedOf(grep: Grep, lines: string[]): string[] | undefined {
  const [regex, { options }] = [regexOf(grep), grep];
  if (!regex) return undefined;
  if (options.has("-o --only-matching")) return lines.flatMap((line) => line.match(regex) ?? []);
  const isInverted = options.has("-v --invert-match");
  const hits = lines.map((line) => line.slice(0, 1000).search(regex) >= 0 !== isInverted);
  const span = (names: string): number => Number(options.value(`${names} -C --context`)) || 0;
  const [before, after] = [span("-B --before-context"), span("-A --after-context")];
  return lines.filter((_, at) => hits.slice(Math.max(0, at - after), at + before + 1).includes(true));
}
