// What an inline script prints of the environment, by the look of its text.
import type { Run } from "../../../core/shell/effects.ts";

const ENVIRONMENT = String.raw`(?:\b(?:os\.)?environ\b|\b(?:process|Bun|Deno)\.env\b|[$%]_?ENV\b|\bENVIRON\b|\bsettings(?=\.[A-Z])|\bdotenv_values\(\)|dotenv["']\)\.config\(\)|\bENV\b|\b(?:os\.)?getenv\b)`;
/** The group is the variable's name, where one is picked. */
const ACCESS = String.raw`${ENVIRONMENT}(?:(?:\.(?:get|fetch))?\s*[[({]\s*["']?(\w+)[^\])}]*[\])}]|\.([A-Z_][A-Z\d_]*)\b)?`;
const PRINT = /\b(?:p?print(?:f|ln|_r)?|console\.\w+|puts|pp?|say|echo|var_dump|stdout\.write)\b[ (]([^\n;]*)/g;
const TESTED_BEFORE =
  /(?:(?:bool|len|Boolean|keys|sorted|list|defined|exists|length|isset|empty)[ (]\s*|!|\benv ?[=:] ?|\b(?:in|if|not|typeof) +)$/;
const TESTED_AFTER =
  /^\)?\s*(?:\??\.(?:length|size|keys|key\?|nil\?|starts[wW]ith|(?:slice|substring)\(0, ?[1-8]\)|slice\(-[1-8]\))|\[(?:0?:[1-8]|-[1-8]:)\]|is\b|[!=]=|\?[^?.]|&&|and\b)/;

/** The names of the variables that it prints, with `*` for all. */
export function variablesPrintedBy({ args, input }: Run): string[] {
  const code = [...args, input].join("\n").slice(0, 50_000);
  const printed = [...code.matchAll(PRINT)].map(([, text = ""]) => text);
  if (args.some((arg) => /^(?:-pe?|--print)$/.test(arg))) printed.push(args.at(-1) ?? "");
  const usesIn = (text: string, pattern: string): RegExpExecArray[] =>
    [...text.matchAll(new RegExp(pattern, "g"))].filter(
      ({ 0: whole, index }) =>
        !TESTED_BEFORE.test(text.slice(Math.max(0, index - 12), index)) &&
        !TESTED_AFTER.test(text.slice(index + whole.length)),
    );
  // Words in a text are no variables, unless they stand in its braces.
  const bare = printed.map((text) => text.replace(/(["'])(?:(?!\1)[^{])*\1/g, ""));
  const isPrinted = (name = ""): boolean =>
    bare.some((text) => usesIn(text, String.raw`(?<![\w.])${name}\b`).length > 0);
  const direct = printed.flatMap((text) => usesIn(text, ACCESS)).filter((use) => use[0] !== "ENV" || isPrinted("ENV"));
  const assigned = [...code.matchAll(new RegExp(String.raw`\b(\w+)\s*=\s*${ACCESS}`, "g"))]
    .filter(([, alias, name, member]) => (name ?? member) && isPrinted(alias))
    .map((match) => match.slice(1));
  const loopValue = /\b\w+, ?(\w+)(?:\)? in (?:sorted\()?os\.environ\.items|\] of Object\.entries\(process\.env)/.exec(
    code,
  )?.[1];
  const walksAll =
    /\bfor\b[^\n]{1,20} in (?:ENVIRON|process\.env|os\.environ)\b/.test(code) &&
    printed.some((text) => /env(?:iron)?\[\w+\]/i.test(text));
  return [
    ...[...direct, ...assigned].map(([, name, member]) => name ?? member ?? "*"),
    ...(walksAll || (loopValue && isPrinted(loopValue)) ? ["*"] : []),
  ];
}
