import type { Call, Program } from "../call.ts";
import type { Stream } from "../effects.ts";
import { rowFor, type Table } from "../table.ts";
import { BUILTINS } from "./builtins.ts";
import { READERS } from "./readers.ts";

/** Each loads only once the ones before it have not known the program. */
const TABLES: (() => Table<Program>)[] = [
  () => BUILTINS,
  () => READERS,
  () => (require("./others.ts") as typeof import("./others.ts")).OTHERS,
];

/** `python3.12` is python, and `gsed` is sed. */
function familyOf(program: string): string {
  let end = program.length;
  while (end > 0 && "0123456789.".includes(program[end - 1] as string)) end--;
  const stem = program.slice(0, end);
  return stem === "python" || stem === "pypy" || stem === "perl" || stem === "ruby" || stem === "php" ? stem : program;
}

/** Records what the program does. `typedAs` is its name as written, which for a script is its path. */
export function describe(call: Call, typedAs: string): Stream | undefined {
  const family = familyOf(call.program);
  for (const table of TABLES) {
    const program = rowFor(table(), family);
    if (program) return program(call);
  }
  if (!typedAs.includes("/")) return undefined;
  return (require("./interpreters.ts") as typeof import("./interpreters.ts")).runExecutable(call, typedAs);
}
