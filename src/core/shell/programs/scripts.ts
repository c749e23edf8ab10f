// What a sed or awk script writes, besides what it prints.
import { UNKNOWN } from "../effects.ts";

export interface ScriptOutputs {
  files: { name: string; append: boolean }[];
  /** It runs a command, writes to a file that it does not spell out, or could not be read to its end. */
  isUnsure: boolean;
}

export function sedOutputs(script: string): ScriptOutputs {
  const files: ScriptOutputs["files"] = [];
  let at = 0;
  const take = (sticky: RegExp): string => {
    sticky.lastIndex = at;
    const text = sticky.exec(script)?.[0] ?? "";
    at += text.length;
    return text;
  };
  const skipPast = (delimiter: string | undefined, isPattern: boolean): void => {
    while (at < script.length && script[at] !== delimiter) {
      // Between brackets a delimiter is a character like any other.
      if (isPattern && script[at] === "[") take(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]?/y);
      else at += script[at] === "\\" ? 2 : 1;
    }
    at++;
  };
  while (at < script.length) {
    const command = script[at++] as string;
    if (command === "/" || command === "\\") skipPast(command === "/" ? "/" : script[at++], true);
    else if (command === "s" || command === "y") {
      const delimiter = script[at++];
      skipPast(delimiter, command === "s");
      skipPast(delimiter, false);
      // The flags `w` and `e` are left, to be read as the commands of those names.
      take(/[gpiImM\d]*/y);
    } else if ("wW".includes(command)) files.push({ name: take(/.*/y).trim(), append: false });
    else if ("aic".includes(command)) take(/(?:\\[\s\S]|.)*/y);
    else if ("rR#".includes(command)) take(/.*/y);
    else if (":btT".includes(command)) take(/[ \t]*[^;\s]*/y);
    else if (!/[\s\d;{}!,$~+=IMdDgGhHlnNpPqQxzF]/.test(command)) return { files, isUnsure: true };
  }
  return { files, isUnsure: at > script.length || script.includes(UNKNOWN) };
}

/** A slash opens a pattern only where no value has just ended. A line goes on after a backslash or an operator. */
const AWK_TOKENS =
  /"(?:\\.|[^"\\])*"?|\/(?<=(?:^|[(,~!&|{};\n=])[ \t]*\/)(?:\\.|[^/\\\n])*\/?|#.*|\w+|>>|(?:\|\||&&|[,\\?:])\s*|\S|\n/g;

/** `assignments` are those of `-v`, which may name a file. */
export function awkOutputs(script: string, assignments: string[]): ScriptOutputs {
  const outputs: ScriptOutputs = { files: [], isUnsure: script.includes(UNKNOWN) };
  const tokens = script.match(AWK_TOKENS) ?? [];
  const endsStatement = (token = ";"): boolean => ";}\n".includes(token);
  // Only in a print statement, outside its parentheses, is `>` no comparison.
  let depthInPrint: number | undefined;
  for (const [at, token] of tokens.entries()) {
    if (token === "system" || token === "|" || token === "@") outputs.isUnsure = true;
    else if (token === "print" || token === "printf") depthInPrint = 0;
    else if (depthInPrint === undefined || endsStatement(token)) depthInPrint = undefined;
    else if (token === "(" || token === ")") depthInPrint += token === "(" ? 1 : -1;
    else if (depthInPrint === 0 && token.startsWith(">")) {
      const target = tokens[at + 1] ?? "";
      const name = target.startsWith('"')
        ? target.slice(1, -1)
        : assignments.findLast((one) => one.startsWith(`${target}=`))?.slice(target.length + 1);
      if (name && endsStatement(tokens[at + 2])) outputs.files.push({ name, append: token === ">>" });
      else outputs.isUnsure = true;
    }
  }
  return outputs;
}
