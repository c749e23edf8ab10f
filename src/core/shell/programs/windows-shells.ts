// PowerShell and cmd. Their usual commands on files are put into sh, which the analysis follows.

import type { Call } from "../call.ts";
import { type Stream, UNKNOWN } from "../effects.ts";
import { commandLine } from "../quoting.ts";
import { rowFor, type Table } from "../table.ts";
import type { Programs } from "./row.ts";

interface Cmdlet {
  /** Whether it has this switch, which may be cut short. */
  has(name: string): boolean;
  operands: string[];
  isPiped: boolean;
}

const VALUED = /^-(?:erroraction|ea|encoding|exclude|itemtype|value|depth|method|headers|body)$/i;

const CMDLETS: Table<(cmdlet: Cmdlet) => string[]> = {
  "remove-item ri rm del erase rd rmdir": ({ has, operands, isPiped }) => [
    ...(isPiped && operands.length === 0 ? ["xargs"] : []),
    "rm",
    has("recurse") || has("rf") || has("s") ? "-rf" : "-f",
    ...operands,
  ],
  "get-childitem gci dir ls": ({ has, operands }) => {
    const { names = [], folders = ["."] } = Object.groupBy(operands, (one) =>
      /^[^/]*\*/.test(one) ? "names" : "folders",
    );
    const tests = names.flatMap((name) => ["-name", name]);
    return ["find", ...folders, ...(has("recurse") ? [] : ["-maxdepth", "1"]), ...tests];
  },
  "move-item mi move mv": ({ has, operands }) => ["mv", has("force") || has("y") ? "-f" : "-n", ...operands],
  "copy-item cpi copy cp xcopy": ({ operands }) => ["cp", "-r", ...operands],
  robocopy: ({ has, operands: [from, to = ""] }) => [
    "rsync",
    ...(has("mir") || has("purge") ? ["--delete"] : []),
    `${from}/`,
    to,
  ],
  "clear-content clc": ({ operands }) => ["truncate", "-s", "0", ...operands],
  "set-content add-content out-file": ({ operands }) => ["sponge", ...operands.slice(0, 1)],
  "get-content gc type": ({ operands }) => ["cat", ...operands],
  "set-location sl chdir": ({ operands }) => ["cd", ...operands],
  "write-output write-host": ({ operands }) => ["echo", ...operands],
  "get-process gps": ({ operands }) => ["pgrep", ...operands],
  "stop-process spps": ({ operands, isPiped }) => (isPiped ? ["xargs", "kill"] : ["pkill", ...operands]),
  "invoke-webrequest invoke-restmethod iwr irm": ({ operands }) => ["curl", ...operands.slice(0, 1)],
  "invoke-expression iex": () => ["sh"],
  "expand-archive": ({ has, operands: [archive = "", folder = "."] }) => [
    "unzip",
    has("force") ? "-o" : "-n",
    archive,
    "-d",
    folder,
  ],
  "format-volume clear-disk format": ({ operands }) => ["mkfs", ...operands],
  "stop-computer restart-computer": () => ["shutdown"],
};

function translated([name = "", ...words]: string[], isPiped: boolean, isCmd: boolean): string {
  const cmdlet = rowFor(CMDLETS, name.toLowerCase());
  if (!cmdlet) return commandLine([name, ...words]);
  const isSwitch = (word: string): boolean =>
    word.startsWith("-") || ((isCmd || /copy$/i.test(name)) && /^\/\w{1,5}$/.test(word));
  const switches = words.filter(isSwitch).map((word) => word.slice(1).toLowerCase());
  const operands = words.filter((word, at) => !isSwitch(word) && !VALUED.test(words[at - 1] ?? ""));
  const has = (full: string): boolean => switches.some((given) => full.startsWith(given));
  return switches.includes("whatif") ? "true" : commandLine(cmdlet({ has, operands, isPiped }));
}

const TOKENS = /'[^']*'|"[^"]*"|&&|\|\||\d?>>?(?:&\d)?|[;|&\n{}()]|[^\s;|&,{}()>]+/g;

function follow(call: Call, source: string): Stream {
  const wordOf = (token: string): string =>
    token
      .replace(/^(["'])(.*)\1$/s, "$2")
      .replaceAll("\\", "/")
      .replace(/^(?:~|\$HOME|\$env:(?:USERPROFILE|HOME)|%USERPROFILE%)(?=\/|$)/i, () =>
        call.withHome("~/").slice(0, -1),
      )
      .replace(/^(?:\$env:TE?MP|%TE?MP%)/i, "/tmp")
      .replace(/^\$null$|^nul$/i, "/dev/null")
      .replace(/^\$PWD/i, ".")
      .replace(/^([a-z]):\//i, "/mnt/$1/")
      .replace(/^\$[\w:.]+/, "$UNKNOWN");
  const plain = source
    .replace(/^\s*#.*/gm, "")
    .replace(/\[(?:System\.)?IO\.\w+\]::Delete\(([^,)]*)[^)]*\)/gi, "Remove-Item -Recurse $1");
  let [script, words, isPiped]: [string, string[], boolean] = ["", [], false];
  let redirection = "";
  for (const token of [...(plain.match(TOKENS) ?? []), ";"]) {
    if (/^\d?>/.test(token)) redirection += ` ${token}`;
    else if (redirection.endsWith(">")) redirection += commandLine([wordOf(token)]);
    else if (!/^(?:&&|\|\||[;|&\n{}()])$/.test(token)) words.push(wordOf(token));
    else if (words.length > 0) {
      script += `${translated(words, isPiped, call.program === "cmd")}${redirection}${token === "|" ? "|" : "\n"}`;
      [words, isPiped, redirection] = [[], token === "|", ""];
    }
  }
  return call.shell(script.replaceAll("$UNKNOWN", `'"$UNKNOWN"'`), { masked: true });
}

export const WINDOWS_SHELLS: Programs = {
  "pwsh powershell cmd": (call) => {
    const at = call.args.findIndex((arg) => /^(?:-c(?:ommand)?|\/\/?[ck]|-e(?:nc|c|ncodedcommand)?)$/i.test(arg));
    const rest = call.args.slice(at + 1).join(" ");
    if (/^-e/i.test(call.args[at] ?? "")) return follow(call, Buffer.from(rest, "base64").toString("utf16le"));
    const source = at < 0 && call.input.origin !== "nothing" ? call.input.text : rest;
    return source === UNKNOWN ? undefined : follow(call, source.replaceAll(UNKNOWN, "$UNKNOWN"));
  },
};
