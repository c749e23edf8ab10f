// Programs that lay out a project. Most refuse a folder that holds files, until they are forced.

import type { Call } from "../call.ts";
import { kindOf } from "../disk.ts";
import { Options } from "../options.ts";
import { isAmong } from "../table.ts";
import type { Programs } from "./row.ts";

const FORCING = "-f --force --overwrite --overwrite-if-exists --force-overwrite --force-clean";
const FOLDERS = "-o --output --output-dir --directory --dir";

/** `verbs` are those under which the program scaffolds, if it does other things too. */
export const scaffolding =
  (verbs?: string) =>
  (call: Call): undefined => {
    const options = new Options(
      call.args.filter((arg) => arg !== "--"),
      { valued: `${FOLDERS} -t --template` },
    );
    const [verb = "", ...rest] = options.operands;
    if (verbs && !isAmong(verb, verbs)) return;
    const isAnswered = call.input.origin !== "nothing" || call.effects.runs.at(-2)?.program === "yes";
    if (!options.has(FORCING) && !isAnswered) return;
    const operands = verbs ? rest : options.operands;
    // Some are given a template first, and work where they are unless a folder follows it.
    const named = operands.slice(isAmong(call.program, "degit tiged giget cookiecutter copier yo dotnet") ? 1 : 0);
    const isFolder = (operand: string): boolean => kindOf(call.locate(operand).path) === "folder";
    const folder = options.value(FOLDERS) ?? named.findLast(isFolder) ?? named.at(-1) ?? ".";
    // These empty the folder first.
    if (/^create-(?:vite|vue)$/.test(call.program)) call.remove([`${folder}/*`], true);
    call.overlay([folder]);
  };

export const SCAFFOLDS: Programs = {
  "create-* degit tiged giget cookiecutter yo": scaffolding(),
  "rails ng angular nestjs nuxi nuxt sv vue laravel symfony dotnet flutter dart copier nest tauri sam":
    scaffolding("new init create copy recopy"),
  "shadcn shadcn-ui": (call) =>
    new Options(call.args).has("-o --overwrite") ? call.overlay(["components/ui", "src/components/ui"]) : undefined,
  "openapi-generator openapi-generator-cli swagger-codegen": (call) =>
    // A folder that it has filled before is its own.
    call.overlay(
      new Options(call.args, { valued: "-o --output" })
        .values("-o --output")
        .filter((folder) => !kindOf(call.locate(`${folder}/.openapi-generator`).path)),
    ),
  expo: (call) =>
    call.args[0] === "prebuild" && call.args.includes("--clean") ? call.overlay(["ios", "android"]) : undefined,
  vite: (call) => {
    const options = new Options(call.args, { valued: "--outDir" });
    return options.has("--emptyOutDir")
      ? call.remove(
          options.values("--outDir").map((folder) => `${folder}/*`),
          true,
        )
      : undefined;
  },
};
