// Shells and language runtimes: finds the code that they would run, and follows it.

import type { Call } from "../call.ts";
import type { Language } from "../code/tokens.ts";
import { kindOf, readStart } from "../disk.ts";
import { LIMITS, NOTHING, PastLimit, printed, type Stream, UNKNOWN } from "../effects.ts";
import { type OptionSyntax, Options } from "../options.ts";
import { isScratch, nameOf } from "../paths.ts";
import { isAmong } from "../table.ts";
import { type Programs, starting } from "./row.ts";
import { afterVerb } from "./wrappers.ts";

/** A script's text, if the command wrote it or it is a scratch file. The project's own scripts are trusted, and read only for `onScript`. */
function scriptAt(call: Call, operand: string, needsShebang = false): string | undefined {
  const { trace } = call.scope;
  const { path, remote } = call.locate(operand);
  if (operand === "-" || operand === "/dev/stdin") return call.input.text;
  const staged = trace.staged.get(path)?.text;
  const { onScript } = trace.surroundings;
  if (staged !== undefined || remote || !(onScript || isScratch(path, trace.surroundings))) return staged;

  const start = readStart(path);
  if (!start || start.includes(0) || (needsShebang && start.toString("latin1", 0, 2) !== "#!")) return undefined;
  if (start.length > LIMITS.scriptBytes) throw new PastLimit(`the script ${path} is over 256 KiB`);
  if (++trace.scriptsRead > LIMITS.scripts) throw new PastLimit("it runs too many scratch scripts");
  trace.staged.set(path, { text: start.toString(), origin: "file" });
  onScript?.(start.toString());
  return start.toString();
}

function shell(call: Call): Stream | undefined {
  const options = new Options(call.args, { valued: "-o -O --rcfile", inOrder: true });
  if (options.has("-n --version")) return undefined;
  const { operands } = options;
  if (options.has("-c"))
    return call.shell(operands[0] ?? "", { parameters: operands.length > 1 ? operands.slice(1) : ["sh"] });
  const fromInput = options.has("-s") || operands.length === 0;
  const source = fromInput ? call.input.text : scriptAt(call, operands[0] ?? "");
  if (source === undefined) return undefined;
  return call.shell(
    source,
    { parameters: fromInput ? ["sh", ...operands] : operands },
    fromInput ? NOTHING : call.input,
  );
}

function source(call: Call): Stream | undefined {
  const [file = ""] = call.args;
  const text = scriptAt(call, file);
  call.read([file]);
  call.mayWrite = text?.includes(UNKNOWN) === true;
  return text === undefined || call.runsDownload(text) ? NOTHING : call.machine.shell(text, call.scope, call.input);
}

function follow(call: Call, language: Language, code: string | undefined, args: string[]): void {
  if (!code || code === UNKNOWN || call.runsDownload(code)) return;
  (require("../code/evaluate.ts") as typeof import("../code/evaluate.ts")).followCode(call, language, code, args);
}

/** `inline` names the options that hold code. */
function interpret(call: Call, language: Language, inline: string, syntax: OptionSyntax, args = call.args): Stream {
  const options = new Options(args, { ...syntax, valued: `${inline} ${syntax.valued ?? ""}`, inOrder: true });
  const { operands } = options;
  const isInline = options.has(inline);
  const rest = isInline ? operands : operands.slice(1);
  follow(call, language, isInline ? options.values(inline).join("\n") : scriptAt(call, operands[0] ?? "-"), rest);
  if (language !== "perl" && language !== "ruby") return printed();
  if (options.has("-i")) call.write(rest.length > 0 ? rest : [UNKNOWN], "in-place");
  else if (options.has("-n -p"))
    return { text: UNKNOWN, origin: (rest.length > 0 ? call.read(rest) : call.input).origin };
  return printed();
}

function python(call: Call): Stream | undefined {
  const moduleAt = call.args.indexOf("-m");
  const isModule =
    moduleAt >= 0 && call.args.slice(0, moduleAt).every((arg) => arg.startsWith("-") && arg !== "-c" && arg !== "-");
  return isModule
    ? call.run(call.args.slice(moduleAt + 1)) && undefined
    : interpret(call, "python", "-c", { valued: "-W -X" });
}

const node = (call: Call, args = call.args): Stream =>
  interpret(
    call,
    "js",
    "-e -p -pe --eval --print",
    { valued: "-r --require --import --loader --input-type --env-file" },
    args,
  );

export function runExecutable(call: Call, path: string): Stream | undefined {
  const text = scriptAt(call, path, true);
  if (text === undefined) return undefined;
  const shebang = text.startsWith("#!") ? (text.slice(2).split("\n", 1)[0] ?? "").trim().split(/\s+/) : ["sh"];
  return call.run([nameOf(shebang[0] ?? "sh"), ...shebang.slice(1), path, ...call.args]);
}

export const INTERPRETERS: Programs = {
  "python pypy": python,
  "bash sh zsh dash ksh ash fish": starting(shell),
  "source .": starting(source),
  "node nodejs tsx ts-node": (call) =>
    call.args[0]?.includes("node_modules/.bin/") ? call.run(call.args) : node(call),
  bun: afterVerb("x", (call) => {
    if (call.args[0] === "exec") return call.shell(call.args.slice(1).join(" "));
    const args = call.args.slice(call.args[0] === "run" ? 1 : 0);
    // It also runs an installed program by its bare name.
    const isInstalled =
      call.args[0] !== "run" &&
      /^[\w-]+$/.test(args[0] ?? "") &&
      kindOf(`${call.scope.cwd}/node_modules/.bin/${args[0]}`);
    return isInstalled ? call.run(args) : node(call, args);
  }),
  deno: (call) =>
    call.args.some((arg) => arg.startsWith("npm:")) && isAmong(call.args[0] ?? "", "run x")
      ? call.run(call.args.slice(call.args.findIndex((arg) => arg.startsWith("npm:"))))
      : node(call, call.args[0] === "eval" ? ["-e", ...new Options(call.args.slice(1)).operands] : call.args.slice(1)),
  // The digits after -0 and -l are no options, and do no harm when read as some.
  perl: (call) => interpret(call, "perl", "-e -E", { valued: "-I", attached: "iMmFxCdD" }),
  ruby: (call) => interpret(call, "ruby", "-e", { valued: "-I -r -C -E", attached: "iFx" }),
  php: (call) => interpret(call, "php", "-r", { valued: "-d" }),
};
