// Shell builtins, and small programs whose output the analysis can tell.

import type { Call } from "../call.ts";
import { NOTHING, printed, type Stream, typed, UNKNOWN } from "../effects.ts";
import { Options } from "../options.ts";
import { absolute, nameOf } from "../paths.ts";
import { listing, type Programs, reading, starting, unless } from "./row.ts";

const operandsOf = (call: Call, valued?: string): string[] => new Options(call.args, { valued }).operands;

const unescaped = (text: string): string =>
  text.includes("\\")
    ? text.replace(/\\([nt0\\])/g, (_, code) => (code === "t" ? "\t" : code === "\\" ? "\\" : "\n"))
    : text;

function moveTo({ scope }: Call, folder: string | undefined): Stream {
  const target = absolute(folder ?? UNKNOWN, scope.cwd);
  scope.variables.set("OLDPWD", [scope.cwd]);
  scope.cwd = target;
  return NOTHING;
}

function echo({ args }: Call): Stream {
  let first = 0;
  while (["-n", "-e", "-E", "-ne", "-en"].includes(args[first] ?? "")) first++;
  const text = args.slice(first).join(" ");
  return typed(`${args.slice(0, first).join("").includes("e") ? unescaped(text) : text}\n`);
}

function printf(call: Call): Stream {
  const options = new Options(call.args, { valued: "-v", inOrder: true });
  const [format = "", ...values] = options.operands;
  let text = "";
  let used = 0;
  // The format is used again for as long as it takes up values.
  for (let before = -1; used > before && (before < 0 || used < values.length); ) {
    before = used;
    text += call.scope.trace.spend(unescaped(format).replace(/%[-\d.]*[a-z]/g, () => values[used++] ?? ""));
  }
  const variable = options.value("-v");
  if (variable) call.scope.variables.set(variable, [text]);
  return variable ? NOTHING : typed(text);
}

function mktemp(call: Call): Stream {
  const options = new Options(call.args, { valued: "-p --suffix" });
  const [template] = options.operands;
  const inTemp = template === undefined || options.has("-t --tmpdir");
  const folder = options.value("-p --tmpdir") || (inTemp ? call.scope.lookUp("TMPDIR").join("") : call.scope.cwd);
  const path = absolute(template ?? `tmp.${call.effects.runs.length}`, absolute(folder, call.scope.cwd));
  call.scope.trace.madeFolders.add(path);
  call.mayWrite = !options.has("-d --directory") && (!inTemp || options.has("-p --tmpdir"));
  return printed(`${path}\n`);
}

export const BUILTINS: Programs = {
  cd: listing((call) => {
    const folder = call.args.length === 1 ? call.args[0] : operandsOf(call)[0];
    return moveTo(call, folder === "-" ? call.scope.lookUp("OLDPWD")[0] : (folder ?? call.scope.lookUp("HOME")[0]));
  }),
  echo: listing(echo),
  printf: listing(printf),
  pushd: reading((call) => {
    call.scope.folderStack = [...call.scope.folderStack, call.scope.cwd];
    return moveTo(call, operandsOf(call)[0]);
  }),
  popd: reading((call) => {
    const { folderStack } = call.scope;
    call.scope.folderStack = folderStack.slice(0, -1);
    return moveTo(call, folderStack.at(-1) ?? call.scope.cwd);
  }),
  "true false test [ sleep": listing(() => NOTHING),
  ": export local declare typeset readonly unset exit return": reading(() => NOTHING),
  touch: { follow: () => NOTHING, rewrites: true },
  "break continue shopt umask ulimit hash jobs kill rmdir": reading(),
  "wc stat du df date seq yes alias type id groups whoami uname hostname cal md5sum sha256sum": listing(),
  "ps pstree top free uptime lsof ping dig": listing(),
  "cmp md5 shasum sha1sum sha512sum cksum expr bc printenv uuidgen nproc who pgrep whereis locale": reading(),
  tree: listing(unless("-R", "-o")),
  file: listing(unless("-C --compile")),
  history: listing(unless("-a -w")),
  man: listing(unless("-P -H -C --pager --html --config-file")),
  ss: listing(unless("", "-D --diag")),
  wait: reading(({ args, effects }) => {
    if (args.length === 0) effects.leavesRunning = false;
    return NOTHING;
  }),
  set: reading((call) => {
    const options = new Options(call.args, { valued: "-o", inOrder: true });
    if (options.has("-e") || options.values("-o").includes("errexit")) call.scope.variables.set("-e", []);
    if (call.args.includes("pipefail")) call.scope.variables.set("-o pipefail", []);
    if (call.args.some((arg) => arg.startsWith("+")))
      for (const name of ["-e", "-o pipefail"]) call.scope.variables.delete(name);
    if (options.beforeDashes !== undefined) call.scope.parameters = ["bash", ...options.operands];
    return NOTHING;
  }),
  shift: reading(({ scope }) => {
    scope.parameters = ["bash", ...scope.parameters.slice(2)];
    return NOTHING;
  }),
  read: reading((call) => {
    const names = operandsOf(call, "-d -p -t -n -N -u");
    const line = call.input.text.split("\n")[0] || UNKNOWN;
    for (const name of names) call.scope.variables.set(name, [names.length === 1 ? line : UNKNOWN]);
    const values = names.slice(names.length > 1 && call.scope.lookUp("IFS")[0] === "=" ? 1 : 0);
    for (const name of names) call.scope.trace.assignedFrom.set(name, (values.includes(name) && call.input.from) || []);
    return NOTHING;
  }),
  "mapfile readarray": reading((call) => {
    call.scope.variables.set(operandsOf(call, "-d -n -s")[0] ?? "MAPFILE", call.input.text.trimEnd().split("\n"));
    return NOTHING;
  }),
  eval: starting((call) => {
    const source = call.args.join(" ");
    call.mayWrite = source.includes(UNKNOWN);
    return call.runsDownload(source) ? NOTHING : call.machine.shell(source, call.scope, call.input);
  }),
  trap: starting((call) => call.shell(operandsOf(call)[0] ?? "") && NOTHING),
  mkdir: listing((call) => {
    for (const folder of operandsOf(call, "-m")) call.scope.trace.madeFolders.add(absolute(folder, call.scope.cwd));
    return NOTHING;
  }),
  mktemp: reading(mktemp),
  pwd: listing(({ scope }) => printed(`${scope.cwd}\n`)),
  which: listing((call) => printed(`${operandsOf(call)[0]}\n`)),
  basename: listing((call) => printed(`${nameOf(operandsOf(call, "-s")[0] ?? UNKNOWN)}\n`)),
  dirname: listing((call) => printed(`${absolute(`${operandsOf(call)[0] ?? UNKNOWN}/..`, call.scope.cwd)}\n`)),
  "realpath readlink": listing((call) => printed(`${absolute(operandsOf(call)[0] ?? UNKNOWN, call.scope.cwd)}\n`)),
  ls: listing((call) => {
    const listed = operandsOf(call, "-I -w");
    return printed(listed.length > 0 ? `${listed.join("\n")}\n` : "*\n");
  }),
};
