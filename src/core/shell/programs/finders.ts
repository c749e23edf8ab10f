// Programs that pick files and hand them on. What they would pick is a glob.

import type { Call } from "../call.ts";
import { joined, NOTHING, printed, type Stream, UNKNOWN } from "../effects.ts";
import { Options } from "../options.ts";
import { asGlob, hasWildcard } from "../paths.ts";
import { listing, type Programs, reading, starting } from "./row.ts";

const isNegation = (arg: string | undefined): boolean => arg === "!" || arg === "-not";

/** The names that an expression picks. One that is only pruned, on the way to another branch, picks nothing. */
function namesIn(expression: string[]): string[] {
  const pruneEnd = expression.findLastIndex((arg, at) => arg === "-o" && expression[at - 1] === "-prune");
  return expression.slice(pruneEnd + 1).flatMap((arg, at, rest) => {
    const pattern = rest[at + 1];
    if (pattern === undefined || isNegation(rest[at - 1])) return [];
    if (arg === "-name") return pattern;
    if (arg === "-iname") return [...new Set([pattern, pattern.toLowerCase()])];
    return arg === "-path" && !rest.includes("-name") ? pattern.replace(/^(\.|\*)\//, "") : [];
  });
}

function find(call: Call): Stream {
  const args = call.args.slice(call.args.findIndex((arg) => !["-L", "-H", "-P", "-E"].includes(arg)));
  const firstTest = args.findIndex((arg) => arg.startsWith("-") || arg === "(" || arg === "!");
  const roots = firstTest < 0 ? args : args.slice(0, firstTest);
  const expression: string[] = [];
  const commands: string[][] = [];
  for (let at = roots.length; at < args.length; at++) {
    if (["-exec", "-execdir", "-ok", "-okdir"].includes(args[at] as string)) {
      const command: string[] = [];
      while (++at < args.length && args[at] !== ";" && !(args[at] === "+" && command.at(-1) === "{}"))
        command.push(args[at] as string);
      commands.push(command);
    } else expression.push(args[at] as string);
  }

  const names = namesIn(expression);
  const between = expression.join(" ").includes("-maxdepth 1") ? "/" : "/**/";
  // Empty files and broken links hold nothing, so nothing is picked that matters.
  const settingOf = (test: string): string =>
    expression.includes(test) ? (expression[expression.indexOf(test) + 1] ?? "") : "";
  const picksNothing =
    expression.includes("-empty") || settingOf("-xtype") === "l" || /^(0c?|-1[ckMG]?)$/.test(settingOf("-size"));
  // Tests of age, size or owner pick some files, and there is no telling which.
  const anyName = expression.some((arg) =>
    /^-([amc](time|min)|newer|size|inum|(no)?(user|group)|perm|i?regex)/.test(arg),
  )
    ? UNKNOWN
    : "*";
  const found = picksNothing
    ? []
    : (roots.length > 0 ? roots : ["."]).flatMap((root) =>
        (names.length > 0 ? names : [anyName]).map((name) => root + between + name),
      );
  const lists = expression.filter((_, at) => /^-f(?:print[0f]?|ls)$/.test(expression[at - 1] ?? ""));
  call.pour(lists, printed(), false);
  // An unknown word could be an action, unless it is a test's value.
  call.mayWrite ||=
    (picksNothing && (commands.length > 0 || expression.includes("-delete"))) ||
    args.some(
      (arg, at) => arg.startsWith(UNKNOWN) && !/^-(?:i?(?:name|path|regex)|newer\w*)$/.test(args[at - 1] ?? ""),
    );
  if (expression.includes("-delete")) call.remove(found, names.length === 0 && settingOf("-type") !== "f");
  let output = commands.length > 0 ? NOTHING : printed(found.map((path) => `${path}\n`).join(""));
  for (const command of commands) output = joined(output, runForEach(call, command, found, "{}"));
  return output;
}

function fd(call: Call): Stream {
  const execAt = call.args.findIndex((arg) => ["-x", "-X", "--exec", "--exec-batch"].includes(arg));
  const options = new Options(execAt < 0 ? call.args : call.args.slice(0, execAt), {
    valued: "-e -t -d -E --extension --type --exclude",
  });
  // In a cluster, or with its command attached, it is not followed.
  call.doubt(options, "-x -X --exec --exec-batch");
  const [pattern = ".", ...roots] = options.operands;
  const stem = pattern === "." ? "*" : options.has("-g --glob") ? pattern : `*${pattern.replace(/[\\^$]/g, "")}*`;
  const endings = options.values("-e --extension").map((extension) => `.${extension}`);
  const found = (roots.length > 0 ? roots : ["."]).flatMap((root) =>
    (endings.length > 0 ? endings : [""]).map((ending) => `${root}/**/${stem}${ending}`),
  );
  return execAt < 0 ? printed(`${found.join("\n")}\n`) : handOn(call, call.args.slice(execAt + 1), found, "{}");
}

function handOn(call: Call, command: string[], items: string[], placeholder: string | undefined): Stream {
  if (!placeholder || !command.some((arg) => arg.includes(placeholder)))
    return call.run([...command, ...items], undefined, NOTHING);
  return runForEach(call, command, new Set(items), placeholder);
}

function runForEach(call: Call, command: string[], items: Iterable<string>, placeholder: string): Stream {
  let output = NOTHING;
  for (const item of items) {
    output = joined(
      output,
      call.run(
        command.map((arg) => arg.replaceAll(placeholder, () => item)),
        undefined,
        NOTHING,
      ),
    );
  }
  return output;
}

/** Words that were typed are split as xargs splits them. A glob that stands for found files is one item. */
function itemsOf({ text, origin }: Stream): string[] {
  if (origin === "nothing") return [UNKNOWN];
  const lines = text.split("\n").filter(Boolean);
  return lines.flatMap((line) => (hasWildcard(asGlob(line)) || origin !== "typed" ? line : line.trim().split(/\s+/)));
}

function xargs(call: Call): Stream {
  const options = new Options(call.args, {
    valued: "-I -J -n -P -L -d -s -E -a --max-args --max-procs",
    attached: "i",
    inOrder: true,
  });
  const list = options.value("-a");
  const items = itemsOf(list ? call.read([list]) : call.input);
  if (items.length === 0) return NOTHING;
  const placeholder = options.has("-I -J -i --replace") ? options.value("-I -J -i --replace") || "{}" : undefined;
  return handOn(call, options.operands.length > 0 ? options.operands : ["echo"], items, placeholder);
}

export const FINDERS: Programs = {
  "find gfind": { ...listing(find), picksFiles: true },
  "fd fdfind": { ...reading(fd), picksFiles: true },
  xargs: { ...starting(xargs), picksFiles: true },
  parallel: (call) => {
    const { operands } = new Options(call.args, { valued: "-j -n -N -P --jobs", inOrder: true });
    const listAt = operands.includes(":::") ? operands.indexOf(":::") : operands.length;
    const source = operands.slice(0, listAt).join(" ");
    for (const item of listAt < operands.length ? operands.slice(listAt + 1) : itemsOf(call.input)) {
      call.shell(
        source.includes("{}") ? source.replaceAll("{}", '"$1"') : `${source} "$1"`,
        { parameters: ["sh", item] },
        NOTHING,
      );
    }
    return printed();
  },
};
