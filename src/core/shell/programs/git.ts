import type { Call, Program } from "../call.ts";
import { printed, type Stream, UNKNOWN } from "../effects.ts";
import { gitCommand } from "../git-command.ts";
import { Options } from "../options.ts";
import { absolute } from "../paths.ts";
import type { Table } from "../table.ts";
import { patchedFiles } from "./writers.ts";

function git(call: Call): Stream | undefined {
  const { verb, args, cwd } = gitCommand(call.args, call.scope.cwd);
  const options = new Options(args, { valued: "-e -p -x --exec --directory" });
  const at = (paths: string[]): string[] => paths.map((path) => absolute(path, cwd));
  switch (verb) {
    case "rev-parse":
      return options.has("--show-toplevel") ? printed(`${call.scope.trace.surroundings.root}\n`) : undefined;
    case "ls-files":
    case "grep":
    case "diff": {
      if (verb === "diff" && options.has("--no-index")) call.read(at(options.operands));
      if (verb !== "ls-files" && !options.has("-l --name-only")) return undefined;
      const paths = options.operands.slice(options.beforeDashes ?? (verb === "ls-files" ? 0 : options.operands.length));
      // In a pathspec a star crosses folders.
      return printed(
        `${(paths.length > 0 ? paths : [`*${UNKNOWN}`]).map((path) => (path.startsWith("*") ? `./**/${path}` : path)).join("\n")}\n`,
      );
    }
    case "add":
      // Only force adds an ignored file, which is the first step to sending it.
      return options.has("-f --force") ? void call.read(at(options.operands)) : undefined;
    case "rm":
    case "mv":
      // Git itself refuses to lose changes, so for the rules these files only go away.
      return options.has("--cached")
        ? undefined
        : call.remove(at(options.operands.slice(0, verb === "mv" ? -1 : undefined)), true, true);
    case "show":
      call.read(
        at(
          options.operands
            .filter((object) => object.includes(":"))
            .map((object) => object.slice(object.indexOf(":") + 1)),
        ),
      );
      return { ...printed(), origin: "file" };
    case "apply": {
      if (options.has("--check --stat --numstat --summary --cached --help") && !options.has("--apply"))
        return undefined;
      const diff = options.operands.length > 0 ? call.read(options.operands) : call.input;
      return call.write(at(patchedFiles(diff.text)), "in-place");
    }
    case "submodule": {
      const { operands } = new Options(args.slice(args.indexOf("foreach") + 1), { inOrder: true });
      return args.includes("foreach") ? call.shell(operands.join(" "), { cwd: `${cwd}/*` }) : undefined;
    }
    case "rebase":
      for (const source of options.values("-x --exec")) call.shell(source, { cwd });
      return undefined;
    case "bisect":
      return args[0] === "run" ? call.run(args.slice(1), { cwd }) : undefined;
    default:
      return undefined;
  }
}

export const GIT: Table<Program> = { git };
