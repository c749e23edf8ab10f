// What makes two command lines the same attempt: `cd api && FOO=1 npm test -- -u 2>&1` is `npm test`.
import { nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";

const LOOKING =
  "cd pushd export source . set echo printf true false test [ sleep ls cat head tail grep rg egrep find wc sed awk sort diff cmp which type tee jq less stat pwd done fi";
const LEADING = "sudo time env timeout nice nohup then do";

function keyOf(simple: string): string | undefined {
  const words = simple
    .replace(/\d?[<>]+&?\s*\S+|["'()]/g, " ")
    .trim()
    .split(/\s+/);
  const start = words.findIndex((word) => !isAmong(word, LEADING) && !/^\w+=|^\d+[smh]?$|^-/.test(word));
  const [program = "", ...args] = start < 0 ? [] : words.slice(start);
  if (!/^[\w./~-]+$/.test(program) || isAmong(nameOf(program), LOOKING)) return undefined;
  const onlyAsks = args.some((arg) => isAmong(arg, "--help -h --version --dry-run --list --collect-only"));
  if (onlyAsks || (program === "git" && isAmong(args[0] ?? "", "status diff log show branch"))) return undefined;
  // Only the words before any option, since the fix is often an option and its value.
  const operands = args.filter((arg) => arg !== "run" && arg !== "exec" && arg !== "-m");
  const end = operands.findIndex((arg) => arg.startsWith("-"));
  return [nameOf(program), ...operands.slice(0, end < 0 ? 2 : Math.min(2, end))].join(" ").slice(0, 120);
}

/** Here-documents and quoted scripts are data. */
const withoutData = (command: string): string =>
  command
    .slice(0, 4000)
    .replace(/<<.*/s, "")
    .replace(/"[^"]*[;|&\n][^"]*"|'[^']*[;|&\n][^']*'/g, "-");

/** The last command in the line that does more than look, which is taken for the one that failed. */
export function failedKey(command: string): string | undefined {
  return withoutData(command)
    .split(/&&|\|\|?|[;\n]/)
    .map(keyOf)
    .findLast(Boolean);
}

/** The commands that must have passed for the line to pass. What is piped or followed by `;` may have failed unseen. */
export function passedKeys(command: string): string[] {
  const plain = withoutData(command).trim();
  const last = plain.split(plain.includes("pipefail") ? /\|\||[;\n]/ : /\|\|?|[;\n]/).at(-1) ?? "";
  return last.endsWith("&") || plain.includes("||") ? [] : last.split(/&&|\|/).flatMap((simple) => keyOf(simple) ?? []);
}
