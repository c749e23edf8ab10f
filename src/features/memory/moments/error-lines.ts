const LINES_KEPT = 12;
const END_READ = 100_000;

export const TROUBLE =
  /err|fail|fatal|panic|exception|denied|refused|cannot|can't|could not|unable|invalid|missing|not |timed? ?out|exceeded|abort|killed|^\S+\.\w+:\d+|^[eE]:? |[✗✖×❌]/i;
export const FINE = /^\s*(?:ok\b|PASS|[✓✔]|test \S+ \.\.\. ok|--- PASS|=== RUN|at |File "|Compiling |> Task)|PASSED/;

/** What tools say to a slip of the hand or a mistake just made, in any project. */
export const EVERYDAY = new RegExp(
  [
    "(?:command )?not found$|command not found|no such (?:file or directory|\\w+:)|no \\w+ files in|(?:file|directory|path)\\b.{0,80}(?:does not exist|not found)",
    "(?:unknown|unrecognized|unrecognised|invalid|illegal|unexpected|no such) (?:sub)?(?:command|option|flag|argument|switch|shorthand|token|eof|end of)",
    "is not an? \\w+ command|did you mean|flag provided but not defined|^usage:",
    "missing script|no rule to make target|no makefile found|no tests? (?:files )?(?:found|ran)|did not match any|nothing (?:added )?to commit",
    "not a git repository|syntax ?error(?! at or near)|changes not staged|parse error|invalid input syntax(?: for type)?|unused (?:import|var)|never used|indentationerror",
    "cannot find (?:name|symbol)|undefined: |is not defined|unresolved reference|not assignable to|mismatched types|incompatible types|type mismatch",
  ].join("|"),
  "im",
);

/** Those of a long output's two ends, where a tool says what went wrong. */
export function linesOf(output: string): string[] {
  const ends = output.length > 2 * END_READ ? `${output.slice(0, END_READ)}\n${output.slice(-END_READ)}` : output;
  return Bun.stripANSI(ends)
    .replace(/^Exit code \d+\n?/, "")
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, 400))
    .filter(Boolean);
}

/** The lines that say what went wrong. Of a long log, those that speak of trouble and the line after each. */
export function errorLines(error: string): string[] {
  const lines = linesOf(error);
  if (lines.length <= LINES_KEPT) return lines;
  const isTrouble = (line = ""): boolean => (TROUBLE.test(line) || EVERYDAY.test(line)) && !FINE.test(line);
  const telling = [
    ...new Set(lines.filter((line, at) => isTrouble(line) || (isTrouble(lines[at - 1]) && !FINE.test(line)))),
  ];
  if (telling.length === 0) return lines.slice(-LINES_KEPT);
  return telling.length <= LINES_KEPT ? telling : [...telling.slice(0, LINES_KEPT - 4), ...telling.slice(-4)];
}
